package adapters

import (
	"slices"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
	"github.com/coordigent/coordigent/internal/verdict"
)

// condition is the words that came with an answer that decided nothing. They
// become the note of the one decision that their writer goes on to make.
type condition struct {
	Words  string         `json:"words"`
	Denial bool           `json:"denial,omitempty"` // they are a reason to deny, and so no note for an approval
	Among  []approvals.ID `json:"among"`            // the requests that they may be about
}

// conditions holds them per request and person.
const conditions = store.Table[string, condition]("chat-condition")

func (in *inbound) conditionKey(id approvals.ID) string {
	return string(id) + "/" + string(in.caller.Person.ID)
}

// keepCondition reports whether the message had words to keep.
func (in *inbound) keepCondition(among ...approvals.Request) bool {
	c := condition{Words: in.reading.Note, Denial: in.reading.Meaning == verdict.Deny}
	if c.Words == "" {
		return false
	}
	for _, r := range among {
		c.Among = append(c.Among, r.ID)
	}
	for _, r := range among {
		conditions.Put(in.tx, in.conditionKey(r.ID), c)
		timers.Forget(in.tx, conditions.Key(in.conditionKey(r.ID)), r.ExpiresAt.Sub(in.tx.Now())+time.Hour)
	}
	return true
}

// conditionFor returns what was kept that suits a decision, if anything.
func (in *inbound) conditionFor(id approvals.ID, approve bool) condition {
	if c, _ := conditions.Get(in.tx, in.conditionKey(id)); !c.Denial || !approve {
		return c
	}
	return condition{}
}

// dropCondition keeps words that have found their request from any other.
func (in *inbound) dropCondition(used condition) {
	for _, id := range used.Among {
		if c, _ := conditions.Get(in.tx, in.conditionKey(id)); c.Words == used.Words && slices.Equal(c.Among, used.Among) {
			conditions.Delete(in.tx, in.conditionKey(id))
		}
	}
}
