package approvals

import (
	"slices"
	"strings"
	"time"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/policy"
	"github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/safetext"
	"github.com/coordigent/coordigent/internal/store"
)

const (
	maxChoices = 6 // as many buttons as a card has room for
	maxTitle   = 200
)

// Question is what a caller wants to know from a person.
type Question struct {
	Text, Detail string
	Choices      []string // answers to offer; any other may be typed
	To           []string // as a request's approvers, of whom one answers. Default: the owner
	// These are as in a Spec.
	Life           time.Duration
	Key, Namespace string
}

// Ask stores a question. It is a request with no action, so it grants nothing: its
// answer is the note with which it is approved, and to deny it is to decline.
func (s *Service) Ask(tx *store.Tx, caller people.Caller, q Question) (Request, error) {
	blank := func(text string) bool { return strings.TrimSpace(text) == "" }
	switch {
	case blank(q.Text):
		return Request{}, fault.New(fault.Invalid, "question_required", "the question is blank; say what you want to know")
	case len(q.Choices) > maxChoices || slices.ContainsFunc(q.Choices, blank):
		return Request{}, fault.New(fault.Invalid, "invalid_choices", "a question takes at most %d choices, and none may be blank; leave them out for a free answer", maxChoices)
	}
	spec := Spec{
		Title: q.Text, Detail: q.Detail, Approvers: q.To, Life: q.Life, Key: q.Key, Namespace: q.Namespace,
		EscalateAfter: policy.Off, call: Call{Question: true, Choices: q.Choices},
	}
	if len(q.To) == 0 {
		spec.Approvers = []string{owner}
	}
	if checkLength("", q.Text, maxTitle) != nil {
		// Masked before it is cut, since half a secret no longer looks like one.
		spec.Title, spec.Detail = richtext.Cut(safetext.Mask(q.Text), maxTitle), strings.TrimSpace(q.Text+"\n\n"+q.Detail)
	}
	return s.Create(tx, caller, spec)
}
