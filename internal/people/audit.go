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

// AuditFilter selects all of the trail that the caller may read.
func (c Caller) AuditFilter() (audit.Filter, error) {
	if err := c.RequirePerson("read the audit trail"); err != nil || c.Person.Admin {
		return audit.Filter{}, err
	}
	return audit.Filter{Reader: string(c.Person.ID)}, nil
}
