package redisstore

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// replicaWait is how long replicas get to confirm. It is within stepTimeout.
	replicaWait = 1500 * time.Millisecond
	// followServer stands for a min_replicas that a direct URL leaves unset: one
	// while the server has a replica, and otherwise none.
	followServer = -1
	// lookEvery is how long the server's word on that is good for.
	lookEvery = time.Second
	// stillPrimary is how long a confirmation shows that the server has not been
	// replaced. It must be less than Sentinel's down-after-milliseconds.
	stillPrimary = 500 * time.Millisecond
)

var errUnconfirmed = errors.New("too few replicas confirmed a change")

// replication is what a Backend knows of the server's replicas.
type replication struct {
	confirmed atomic.Pointer[confirmation]
	seen      atomic.Pointer[sighting]
}

// confirmation says that the replicas have every commit up to one.
type confirmation struct {
	commit uint64
	asked  time.Time
}

type sighting struct {
	at     time.Time
	online int
}

// replicasNeeded is how many replicas must have a commit before it counts.
func (b *Backend) replicasNeeded(ctx context.Context) (int, error) {
	if b.minReplicas != followServer {
		return b.minReplicas, nil
	}
	last := b.seen.Load()
	if last == nil || time.Since(last.at) > lookEvery {
		online, err := b.replicasOnline(ctx)
		// A server that never allows INFO is taken to have none, and Warnings says so.
		// Any other error may pass, and says nothing of its replicas.
		if err != nil && !redis.HasErrorPrefix(err, "NOPERM") && !redis.HasErrorPrefix(err, "unknown command") {
			return 0, err
		}
		last = &sighting{time.Now(), online}
		b.seen.Store(last)
	}
	return min(last.online, 1), nil
}

func (b *Backend) replicasOnline(ctx context.Context) (int, error) {
	var info *redis.StringCmd
	if err := b.reads.send(ctx, func(pipe redis.Pipeliner) { info = pipe.Info(ctx, "replication") }); err != nil {
		return 0, err
	}
	return strings.Count(info.Val(), "state=online"), nil
}

// confirm runs the commands that queue adds, and returns once enough replicas
// have all that those wrote or saw.
//
// WAIT speaks only for what its own connection has sent to the replicas, which
// a read or a replayed commit has not. PUBLISH is sent to them, and unlike a
// write it needs neither disk nor memory. One pipeline keeps all on one
// connection, and so on one server, even when it is sent again.
func (b *Backend) confirm(ctx context.Context, needed int, queue func(redis.Pipeliner)) error {
	pipe, asked := b.client.Pipeline(), time.Now()
	queue(pipe)
	last := pipe.HMGet(ctx, b.keys.meta, "commit")
	pipe.Publish(ctx, b.keys.barrier, "")
	wait := pipe.Do(ctx, "wait", needed, replicaWait.Milliseconds())
	if _, err := pipe.Exec(ctx); err != nil {
		return err
	}
	if got, _ := wait.Int(); got < needed {
		return fmt.Errorf("%w: %d of %d within %s", errUnconfirmed, got, needed, replicaWait)
	}
	var meta struct {
		Commit uint64 `redis:"commit"`
	}
	err := last.Scan(&meta)
	b.confirmed.Store(&confirmation{meta.Commit, asked}) // it may go back, as the count does when a store is replaced
	return err
}

// readConfirmed returns only what a failover would keep. Otherwise a waiter, or
// a repeated call, could act on a decision that its own commit never
// acknowledged. read makes its commands through exec, and returns the newest
// version that it saw.
//
// Under Sentinel it believes no server that a replica has not confirmed lately. A
// primary that was replaced goes on answering, and lacks what the new one has acknowledged.
func (b *Backend) readConfirmed(ctx context.Context, read func(exec executor) (newest uint64, err error)) error {
	confirmed := b.confirmed.Load() // first: later, it could speak of another primary's commits
	newest, err := read(func(queue func(redis.Pipeliner)) error { return b.reads.send(ctx, queue) })
	if err != nil || confirmed != nil && newest <= confirmed.commit && (!b.sentinel || time.Since(confirmed.asked) < stillPrimary) {
		return err
	}
	needed, err := b.replicasNeeded(ctx)
	if err != nil || needed == 0 {
		return err
	}
	_, err = read(func(queue func(redis.Pipeliner)) error { return b.confirm(ctx, needed, queue) })
	return err
}

// An executor sends the commands that queue adds, in one pipeline.
type executor func(queue func(redis.Pipeliner)) error

// replicaWarning says how the replicas and min_replicas disagree, if they do.
func (b *Backend) replicaWarning(ctx context.Context) string {
	online, err := b.replicasOnline(ctx)
	switch {
	case err != nil && b.minReplicas == followServer:
		return fmt.Sprintf("cannot tell whether %s has replicas; if it has, add min_replicas=1 to COORD_REDIS_URL, or a failover can lose the latest decisions", b.name)
	case online > 0 && b.minReplicas == followServer:
		return fmt.Sprintf("%s has replicas, but is believed alone if it is cut off from them; add min_replicas=1 to COORD_REDIS_URL", b.name)
	case online > 0 && b.minReplicas == 0:
		return fmt.Sprintf("%s has replicas that commits do not wait for, so a failover can lose the latest decisions; set min_replicas=1 in COORD_REDIS_URL", b.name)
	case err == nil && online < b.minReplicas:
		return fmt.Sprintf("%s has %d of the %d replicas that a commit waits for, so nothing can be changed; %s", b.name, online, b.minReplicas, fixReplicas)
	}
	return ""
}
