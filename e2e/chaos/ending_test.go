//go:build chaos

package chaos

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/chaos/cluster"
	"github.com/coordigent/coordigent/e2e/chaos/history"
	"github.com/coordigent/coordigent/e2e/rig"
)

// finish lets the gateways come to rest, and adds the final state to the history.
func (r *run) finish(t *testing.T, streams []*stream) {
	step := func(what string, do func(context.Context) error) {
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		if err := do(ctx); err != nil {
			r.trouble("%s: %v", what, err)
		}
	}
	step("delivering the last events", r.awaitRest)
	for _, s := range streams {
		step("ending "+s.Name, s.end)
	}
	step("emptying the outbox", r.awaitRest)
	step("reading the requests", r.readRequests)
	step("tapping duplicates", r.readCards)
	step("reading the inboxes", r.readInboxes)
	step("reading the audit trail", r.readAudit)

	verify := rig.NewShell(t).With("COORD_URL", r.gateways[0].URL, "COORD_TOKEN", r.admin).Command(r.binary, "audit", "verify")
	out, err := verify.CombinedOutput()
	if t.Logf("coord audit verify: %s", out); err != nil {
		r.history.AuditError = fmt.Sprintf("%v: %s", err, out)
	}
	for _, g := range r.gateways {
		if !g.Running() {
			r.trouble("%s has ended by itself", g.Name)
		}
	}
	for _, p := range r.team.platforms() {
		for _, broken := range slices.DeleteFunc(p.Violations(), rig.IsPace) { // which a new leader cannot know
			r.trouble("a rule of %s was broken: %s", p.Platform(), broken)
		}
	}
}

func (r *run) awaitRest(ctx context.Context) error {
	return cluster.Until(ctx, func() bool {
		return r.team.slack.Unacknowledged()+r.team.telegram.Unacknowledged() == 0 && r.gateways[0].Reports(ctx, "coord_outbox_jobs 0")
	})
}

// eachPage calls read with each page of a list in turn. read returns the next cursor.
func eachPage(ctx context.Context, b *balancer, token string, read func(context.Context, *client.Client, client.Page) (string, error)) (err error) {
	for page := (client.Page{Limit: 500}); ; {
		page.Cursor, err = retry(ctx, b, token, func(ctx context.Context, c *client.Client) (string, error) { return read(ctx, c, page) })
		if err != nil || page.Cursor == "" {
			return err
		}
	}
}

// index finds requests by one of their names.
func (r *run) index(name func(*ticket) string) map[string]*ticket {
	index := map[string]*ticket{}
	for _, t := range r.tickets {
		index[name(t)] = t
	}
	return index
}

func (r *run) readRequests(ctx context.Context) error {
	byID := r.index(func(t *ticket) string { return t.ID })
	return eachPage(ctx, r.api, r.admin, func(ctx context.Context, c *client.Client, page client.Page) (string, error) {
		list, err := c.Approvals(ctx, "", page)
		for _, a := range list.Items {
			if t := byID[a.ID]; t != nil {
				t.Final, t.Spent = outcomeOf(a), a.Grant != nil && !a.Grant.SpentAt.IsZero()
			} else {
				r.history.Unasked = append(r.history.Unasked, a.ID)
			}
		}
		return list.Next, err
	})
}

// readCards notes what the cards show, and then taps the duplicates that are still pending.
func (r *run) readCards(ctx context.Context) (err error) {
	for _, t := range r.tickets {
		for _, c := range r.screens.snapshot(t.title).cards {
			t.Cards = append(t.Cards, c.Card)
		}
	}
	for _, t := range r.tickets {
		for i, c := range t.Cards {
			ended := func(other history.Card) bool { return other.Chat == c.Chat && other.Shows.Ended() }
			if err == nil && !c.Shows.Ended() && c.Request == t.ID && slices.ContainsFunc(t.Cards, ended) {
				t.Cards[i].Tapped, err = t.tapDuplicate(ctx, i)
			}
		}
		t.Ops = append(t.Ops, r.screens.snapshot(t.title).sightings...)
	}
	return err
}

func (t *ticket) tapDuplicate(ctx context.Context, i int) (history.Outcome, error) {
	for again := time.After(0); ; {
		on := t.run.screens.snapshot(t.title)
		c := on.cards[i]
		if c.Shows.Ended() {
			return c.Shows, nil
		}
		select {
		case <-again:
			c.in.on.Tap(c.in.id, c.posted, "Approve")
			again = time.After(tapAgain)
		case <-on.changed:
		case <-ctx.Done():
			return c.Shows, fmt.Errorf("a card of %s stays pending in %s", t.ID, c.Chat)
		}
	}
}

func (r *run) readInboxes(ctx context.Context) error {
	byThread := r.index(func(t *ticket) string { return t.thread })
	for _, t := range r.index(func(t *ticket) string { return t.agent.id }) {
		err := eachPage(ctx, r.api, t.agent.token, func(ctx context.Context, c *client.Client, page client.Page) (string, error) {
			inbox, err := c.Inbox(ctx, "me", false, page)
			for _, m := range inbox.Messages {
				if about := byThread[m.ThreadID]; about != nil && m.Kind == "decision" {
					about.Notices++
				}
			}
			return inbox.Next, err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) readAudit(ctx context.Context) error {
	byID := r.index(func(t *ticket) string { return t.ID })
	return eachPage(ctx, r.api, r.admin, func(ctx context.Context, c *client.Client, page client.Page) (string, error) {
		list, err := c.Audit(ctx, client.AuditFilter{}, page)
		for _, e := range list.Items {
			t := byID[e.Request]
			switch status := strings.TrimPrefix(e.Kind, "request."); {
			case t == nil:
			case e.Kind == "request.made":
				t.Audit = append(t.Audit, history.Outcome{Status: history.Pending})
			case slices.Contains([]string{history.Approved, history.Denied, history.Expired, history.Cancelled}, status):
				t.Audit = append(t.Audit, newOutcome(status, e.By, e.Via))
			case e.Kind == "grant.spent":
				t.AuditSpends++
			}
		}
		return list.Next, err
	})
}
