//go:build chaos

package chaos

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/chaos/cluster"
	"github.com/coordigent/coordigent/e2e/chaos/history"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/standin"
)

// stream sends numbered messages to an agent, which picks them up. They all go on
// the thread of a request that stays pending: by the API from the agent's owner,
// or in chat as replies to the card.
type stream struct {
	*history.Stream
	*ticket

	burst int // how many are sent before the sender waits for them to arrive
	send  func(ctx context.Context, text string) error
	due   chan struct{}
	seen  map[string]bool // message ids
}

func (r *run) openStreams(t *testing.T) (streams []*stream) {
	for i, on := range []*platform{nil, r.team.slack, nil, r.team.telegram} {
		s := &stream{Stream: &history.Stream{Name: fmt.Sprint("api-", i)}, burst: 3, due: make(chan struct{}, 1), seen: map[string]bool{}}
		writer := r.team.members[teamSize-1]
		if s.send = s.sendByAPI; on != nil {
			s.Name, writer = fmt.Sprint(on.Platform(), "-", i), on.members[len(on.members)-1]
		}
		s.ticket = rig.Must(r.ask(rig.Context(t), r.newAgent(t, s.Name), fmt.Sprint("stream", i), plan{approvers: []*person{writer}}))(t)
		if on != nil {
			from, rng := writer.accounts[0], dice("stream", i)
			card := rig.Must(r.screens.awaitCard(rig.Context(t), s.ticket, from))(t)
			s.send = func(_ context.Context, text string) error {
				r.act(on, rng.IntN(3) == 0, func() { on.Say(standin.Say{User: from.id, Chat: from.id, Text: text, ReplyTo: &card}) })
				return nil
			}
		}
		if on == r.team.slack {
			s.burst = 1 // Slack does not keep events in order
		}
		r.record(func(h *history.History) { h.Streams = append(h.Streams, s.Stream) })
		streams = append(streams, s)
	}
	return streams
}

func (s *stream) sendByAPI(ctx context.Context, text string) error {
	_, err := change(ctx, s.run.api, s.run.admin, func(ctx context.Context, c *client.Client) (client.Sent, error) {
		return c.Send(ctx, client.NewMessage{To: s.agent.id, ThreadID: s.thread, Text: text})
	})
	return err
}

// prompt asks for a burst now and then, unless one is due already.
func (s *stream) prompt(turn int) {
	if turn%(2*s.burst) == 0 {
		select {
		case s.due <- struct{}{}:
		default:
		}
	}
}

func (s *stream) flow(ctx context.Context) {
	for range s.due {
		if err := s.exchange(ctx); err != nil {
			s.run.trouble("%s, after %d messages: %v", s.Name, len(s.Sent), err)
			break
		}
	}
}

func (s *stream) exchange(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var text string
	for range s.burst {
		text = fmt.Sprint("For the record, item ", len(s.Sent))
		if err := s.send(ctx, text); err != nil {
			return err
		}
		s.Sent = append(s.Sent, text)
	}
	if waited := cluster.Until(ctx, func() bool { err = s.pickUp(ctx); return err != nil || slices.Contains(s.Received, text) }); waited != nil {
		return waited
	}
	return err
}

// pickUp takes what waits in the agent's inbox.
func (s *stream) pickUp(ctx context.Context) error {
	inbox, err := retry(ctx, s.run.api, s.agent.token, func(ctx context.Context, c *client.Client) (client.Inbox, error) {
		return c.Inbox(ctx, "me", true, client.Page{})
	})
	if err != nil || len(inbox.Messages) == 0 {
		return err
	}
	var ids []string
	for _, stub := range inbox.Messages {
		if ids = append(ids, stub.MessageID); s.seen[stub.MessageID] {
			continue
		}
		m, err := retry(ctx, s.run.api, s.agent.token, func(ctx context.Context, c *client.Client) (client.Message, error) {
			return c.Message(ctx, stub.MessageID)
		})
		if err != nil {
			return fmt.Errorf("reading a message that was in the inbox: %w", err)
		}
		s.seen[m.MessageID], s.Received = true, append(s.Received, m.Text)
	}
	_, err = retry(ctx, s.run.api, s.agent.token, func(ctx context.Context, c *client.Client) (client.Delivered, error) {
		return c.MarkDelivered(ctx, "me", ids...)
	})
	return err
}

// end withdraws the stream's request, and reads its thread.
func (s *stream) end(ctx context.Context) error {
	s.withdraw(ctx)
	return eachPage(ctx, s.run.api, s.agent.token, func(ctx context.Context, c *client.Client, page client.Page) (string, error) {
		thread, err := c.Thread(ctx, s.thread, page)
		var earlier []string
		for _, m := range thread.Messages {
			if m.Kind == "text" {
				earlier = append(earlier, m.Text)
			}
		}
		if err == nil {
			s.Stored = append(earlier, s.Stored...)
		}
		return thread.Next, err
	})
}
