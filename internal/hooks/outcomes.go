package hooks

import (
	"context"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/handoff"
	"github.com/coordigent/coordigent/internal/richtext"
)

// maxQuoted keeps a note or a reason within what clients pass on.
const maxQuoted = 4000

func quote(text string) string { return handoff.Quote(richtext.Cut(text, maxQuoted)) }

// cleared lets the call run. It skips the client's own prompt only if that would
// have gone to someone who has just said yes.
func (h *held) cleared() outcome {
	a := answer{decision: approved}
	byOwner := func(a client.Approval) bool {
		return a.DecidedBy == a.Owner || slices.ContainsFunc(a.Votes, func(v client.Vote) bool { return v.By == a.Owner })
	}
	if slices.ContainsFunc(h.approvals, byOwner) {
		a.decision = allowed
	}
	var notes []string
	for _, approval := range h.approvals {
		if approval.Note != "" && len(approval.Votes) > 1 {
			notes = append(notes, "The approvers add:\n"+approval.Note)
		} else if approval.Note != "" {
			notes = append(notes, "Approved by "+approval.DecidedBy+", who adds: "+approval.Note)
		}
	}
	a.text = quote(strings.Join(notes, "\n"))
	return outcome{answer: a}
}

func (h *held) promptAnswered() outcome {
	a := answer{decision: allowed}
	switch {
	case h.tool.Tool == planTool:
		a.input = h.tool.raw // without which Claude Code ignores the answer
	case len(h.tool.questions()) > 0:
		i := slices.IndexFunc(h.approvals, func(a client.Approval) bool { return a.Note != "" })
		if i < 0 {
			return outcome{}
		}
		a.input = h.tool.answered(handoff.Quote(h.approvals[i].Note))
	}
	return outcome{answer: a}
}

// refused tells the agent who ended a request, and why.
func (h *held) refused() outcome {
	a := h.ended
	var o outcome
	switch a.Status {
	case client.Denied:
		o = refuse("Denied by %s, so this call was not run. Do not try it again, or look for a way round.", quote(a.DecidedBy))
	case client.Expired:
		o = refuse("Request %s expired: nobody answered, so this call was not run. That is not a denial, and a later try asks again.", a.ID)
	default:
		o = refuse("Request %s was withdrawn, so this call was not run.", a.ID)
	}
	if a.Note != "" {
		o.text += "\nNote: " + quote(a.Note)
	}
	o.given = func(ctx context.Context) {
		_, _ = h.agent.gateway.ReceiveOutcome(ctx, a.ID) // or the agent is also told by mail
		h.withdraw(ctx, "another approval that the call needed was "+string(a.Status))
	}
	return o
}

func (h *held) pending() outcome {
	var ids []string
	for _, a := range h.approvals {
		if a.Status == client.Pending {
			ids = append(ids, strings.TrimSuffix(a.ID+", with "+a.Tally, ", with "))
		}
	}
	o := refuse("Approval is still pending (request %s), so this call was not run. That is not a denial. "+
		"The request lives on, and the decision will come to you as a message. "+
		"Once it is approved, retry exactly the same call, which spends the approval. "+
		"Until then do other work or end your turn, and do not look for a way round.", quote(strings.Join(ids, "; ")))
	return h.withWords(o)
}

// withWords adds what people have written on the requests' threads.
func (h *held) withWords(o outcome) outcome {
	if len(h.words.Messages) > 0 {
		o.agent, o.mail = h.agent, func(context.Context) (client.Mail, error) { return h.words, nil }
	}
	return o
}
