package adapters

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/coordigent/coordigent/approvals"
	rt "github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/verdict"
)

// The buttons that only a tool call's card has.
const (
	verbSession Verb = "session"
	verbRevoke  Verb = "revoke"
	verbPick    Verb = "pick" // its Ref is "request:number"
)

// Every pending card has a button with one of these labels, and no other post has.
const approveLabel, declineLabel = "Approve", "Decline to answer"

// marksCard reports whether a button shows its post to be the card of request Ref.
func marksCard(b Button) bool {
	return b.Verb == VerbApprove && b.Label == approveLabel || b.Verb == VerbDeny && b.Label == declineLabel
}

// cardButtons returns a card's buttons as the request stands.
func cardButtons(r approvals.Request) [][]Button {
	id := string(r.ID)
	switch {
	case r.Allowance.Open():
		return [][]Button{{{"Revoke", verbRevoke, id}}}
	case r.Status != approvals.Pending:
		return nil
	case r.Call.Question:
		var rows [][]Button
		for i, text := range r.Call.Choices {
			rows = append(rows, []Button{{rt.Cut(fmt.Sprintf("%d. %s", i+1, oneLine(text)), 60), verbPick, fmt.Sprintf("%s:%d", id, i)}})
		}
		return append(rows, []Button{{declineLabel, VerbDeny, id}})
	}
	rows := [][]Button{{{approveLabel, VerbApprove, id}, {"Deny", VerbDeny, id}}}
	if r.Repeatable() {
		rows = append(rows, []Button{{fmt.Sprintf("Approve for this session (%.0f h)", approvals.AllowanceLife.Hours()), verbSession, id}})
	}
	return rows
}

// answerQuestion takes a message in a pending question's thread for its answer,
// whatever it says, short of a plain refusal.
func (in *inbound) answerQuestion(r approvals.Request) {
	if !in.mayBeDeciding(binding{Request: r.ID}) {
		return
	}
	if in.reading.Meaning == verdict.Deny && !in.reading.Casual && in.reading.Note == "" {
		in.decide(r.ID, approvals.Decision{})
		return
	}
	in.decide(r.ID, approvals.Decision{Approve: true, Note: in.Text})
}

// tapOnCall handles the verbs of this file.
func (in *inbound) tapOnCall() {
	if !in.requireKnown(nothingDecided, binding{}) {
		return
	}
	typed, number, _ := strings.Cut(in.Ref, ":")
	id := approvals.ParseID(typed)
	switch in.Verb {
	case verbSession:
		in.decide(id, approvals.Decision{Approve: true, ForSession: true})
	case verbPick:
		r, _ := approvals.Load(in.tx, id)
		if i, err := strconv.Atoi(number); err == nil && i >= 0 && i < len(r.Call.Choices) {
			in.decide(id, approvals.Decision{Approve: true, Note: r.Call.Choices[i]})
		}
	case verbRevoke:
		if r, err := in.hub.Approvals.Revoke(in.tx, in.caller, id); err != nil {
			in.refuse(err, binding{})
		} else {
			in.say(notice("%s.", r.Allowance), binding{})
		}
	}
}
