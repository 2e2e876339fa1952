package adapters

import (
	"context"
	"fmt"
	"slices"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/outbox"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// Check says whether cards can reach people and their answers can come back.
func (h *Hub) Check(ctx context.Context) ([]Finding, error) {
	if len(h.lines) == 0 {
		return []Finding{{LevelWarning, "No chat is set up, so no cards are sent", "Run `coord setup telegram` or `coord setup slack`"}}, nil
	}
	var findings []Finding
	for _, l := range h.lines {
		findings = append(findings, l.check(ctx)...)
	}
	stored, err := store.Read(ctx, h.Store, func(tx *store.Tx) ([]Finding, error) {
		return slices.Concat(h.checkPeople(tx), h.checkOutbox(tx), checkCards(tx)), nil
	})
	return append(findings, stored...), err
}

func (h *Hub) checkPeople(tx *store.Tx) []Finding {
	var findings []Finding
	for _, person := range people.All(tx) {
		if len(h.privateChats(person)) == 0 {
			findings = append(findings, Finding{
				LevelWarning, person.Name + " has no account on a connected platform, and cannot decide in chat", "Run `coord pair " + person.Name + "`",
			})
		}
	}
	return findings
}

func (h *Hub) checkOutbox(tx *store.Tx) []Finding {
	var findings []Finding
	for _, chat := range outbox.Chats(tx) {
		trouble, stuck := outbox.TroubleIn(tx, chat)
		if !stuck || h.lineOf(chatKey(chat)) == nil {
			continue
		}
		if trouble.Fix == "" {
			trouble.Fix = "Check the network; the gateway keeps trying"
		}
		findings = append(findings, Finding{LevelProblem, fmt.Sprintf("%s has been unreachable since %s, with %d posts waiting: %s",
			chatKey(chat), approvals.When(trouble.Since), outbox.Queued(tx, chat), trouble.Cause), trouble.Fix})
	}
	return findings
}

func checkCards(tx *store.Tx) []Finding {
	const most = 10
	var findings []Finding
	for _, r := range approvals.AllPending(tx, relay.Page{Limit: 1000}).Items {
		if len(r.Warnings) > 0 && len(findings) < most {
			findings = append(findings, Finding{
				LevelProblem, fmt.Sprintf("Request %s: %s", r.ID, sentences(r.Warnings...)),
				fmt.Sprintf("Meanwhile an approver can read it with `coord approval show %s`", r.ID),
			})
		}
	}
	return findings
}

// Connected reports, for each platform, whether its events are arriving.
func (h *Hub) Connected(ctx context.Context) map[string]bool {
	connected := map[string]bool{}
	for _, l := range h.lines {
		connected[l.Platform.Name()] = l.leadersState(ctx).Live
	}
	return connected
}
