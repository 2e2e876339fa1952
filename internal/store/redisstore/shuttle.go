package redisstore

import (
	"context"
	"sync"

	"github.com/redis/go-redis/v9"
)

// lanes is how many pipelines a shuttle has under way at once: enough that Redis has
// work while a reply is read, and that one dead connection does not hold up the rest.
const lanes = 3

// shuttle sends, as one pipeline, the commands of all the calls that came while its
// lanes were busy. Under load that spares both ends most of their system calls. A lone
// call waits for no company, and for no other goroutine to be scheduled.
type shuttle struct {
	client *redis.Client
	busy   chan struct{} // a token for each lane in use

	mu       sync.Mutex
	boarding *trip
}

type trip struct {
	pipe     redis.Pipeliner
	commands []redis.Cmder // with their replies, once done
	done     chan struct{}
}

func newShuttle(client *redis.Client) *shuttle {
	return &shuttle{client: client, busy: make(chan struct{}, lanes)}
}

// send runs the commands that queue adds, and returns the first error among them.
// If ctx ends first they may still run, and their replies must not be read. A lone call
// that has been sent heeds only the deadline of ctx.
func (s *shuttle) send(ctx context.Context, queue func(redis.Pipeliner)) error {
	s.mu.Lock()
	if s.boarding == nil && len(s.busy) == 0 {
		s.busy <- struct{}{} // at once, since only a boarding trip could want it too
		s.mu.Unlock()
		defer func() { <-s.busy }()
		pipe := s.client.Pipeline()
		queue(pipe)
		commands, _ := pipe.Exec(ctx) // each command has its own error
		return firstError(commands)
	}
	if s.boarding == nil {
		s.boarding = &trip{pipe: s.client.Pipeline(), done: make(chan struct{})}
		go s.run(s.boarding)
	}
	t, from := s.boarding, s.boarding.pipe.Len()
	queue(t.pipe)
	to := t.pipe.Len()
	s.mu.Unlock()

	select {
	case <-t.done:
		return firstError(t.commands[from:to])
	case <-ctx.Done():
		return ctx.Err()
	}
}

func firstError(commands []redis.Cmder) error {
	for _, command := range commands {
		if err := command.Err(); err != nil {
			return err
		}
	}
	return nil
}

// run has no longer than the call that began the trip, so that a commit is not
// sent long after its caller gave up.
func (s *shuttle) run(t *trip) {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	s.busy <- struct{}{}
	s.mu.Lock()
	s.boarding = nil
	s.mu.Unlock()
	t.commands, _ = t.pipe.Exec(ctx) // each command has its own error
	<-s.busy
	close(t.done)
}
