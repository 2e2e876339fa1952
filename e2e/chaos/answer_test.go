//go:build chaos

package chaos

import (
	"context"
	"strings"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/chaos/history"
	"github.com/coordigent/coordigent/internal/standin"
)

// tapAgain is how long a person on Slack looks at a card before tapping again.
const tapAgain = 3 * time.Second

func (t *ticket) answerByAPI(ctx context.Context, a answer) {
	op, tries := history.Op{Kind: history.Decide, Call: t.run.now(), Want: a.want(), Result: history.Unknown}, 0
	_, _ = t.settle(ctx, op, a.who.token, func(ctx context.Context, c *client.Client) (client.Approval, error) {
		if tries++; tries == 2 && t.Joint {
			t.add(op) // an unanswered try may have cast the vote that the last one finds counted
		}
		if a.approve {
			return c.Approve(ctx, t.ID, "")
		}
		return c.Deny(ctx, t.ID, "")
	})
}

// answerInChat records an answer whose effect the person learns only by looking.
func (t *ticket) answerInChat(a answer, card standin.Message) {
	op := history.Op{Kind: history.Decide, Call: t.run.now(), Want: a.want(), Kept: !a.fleeting(), Result: history.Unknown}
	if t.give(a, card) {
		t.add(op)
	}
}

// give does nothing if the answer needs a card, and the request ended before it had one.
func (t *ticket) give(a answer, card standin.Message) (given bool) {
	if a.way != byCommand && len(card.Buttons) == 0 {
		return false
	}
	label := "Deny"
	if a.approve {
		label = "Approve"
	}
	t.run.act(a.from.on, a.twice, func() {
		switch on, user, word := a.from.on, a.from.id, strings.ToLower(label); a.way {
		case byTap:
			on.Tap(user, card, label)
		case byReply:
			on.Say(standin.Say{User: user, Chat: user, Text: word, ReplyTo: &card})
		default:
			on.Command(user, user, word+" "+t.ID)
		}
	})
	return true
}

// insist gives an answer again until ctx ends.
func (t *ticket) insist(ctx context.Context, a answer, card standin.Message) {
	for {
		select {
		case <-time.After(tapAgain):
			t.give(a, card)
		case <-ctx.Done():
			return
		}
	}
}

// act has a person do one thing on a platform, which may deliver it twice.
func (r *run) act(on *platform, twice bool, do func()) {
	on.acting.Lock()
	defer on.acting.Unlock()
	if do(); twice {
		on.Redeliver()
		r.record(func(h *history.History) { h.Repeats++ })
	}
}
