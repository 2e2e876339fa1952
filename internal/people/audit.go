package people

import (
	"cmp"

	"github.com/coordigent/coordigent/internal/audit"
	"github.com/coordigent/coordigent/internal/store"
)

// Audit records e as the caller's doing. What an agent does is not its owner's.
func (c Caller) Audit(tx *store.Tx, e audit.Entry) {
	if e.Via = c.Via; c.IsAgent() {
		e.Agent, e.OwnerID = c.Agent, cmp.Or(e.OwnerID, string(c.Person.ID))
	} else {
		e.By, e.ByID = c.Person.Name, string(c.Person.ID)
	}
	audit.Record(tx, e)
}
