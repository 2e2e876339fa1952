package people

import (
	"cmp"
	"slices"
	"strconv"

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

type details = map[string]string

// bySettings is who makes the changes that COORD_PEOPLE calls for.
func bySettings() Caller { return Caller{Via: viaSettings} }

// auditDifference records how a person has changed. The zero Person is nobody.
func (c Caller) auditDifference(tx *store.Tx, before, after Person) {
	record := func(kind string, detail details) {
		detail["person"] = cmp.Or(after.Name, before.Name)
		c.Audit(tx, audit.Entry{Kind: kind, OwnerID: string(cmp.Or(after.ID, before.ID)), Detail: detail})
	}
	switch {
	case after.ID == "":
		record("person.removed", details{"accounts": joined(before.Accounts)})
		return
	case before.ID == "":
		record("person.added", details{"admin": strconv.FormatBool(after.Admin)})
	case before.Name != after.Name || before.Admin != after.Admin:
		record("person.changed", details{"was": before.Name, "admin": strconv.FormatBool(after.Admin)})
	}
	for _, account := range before.Accounts {
		if !slices.ContainsFunc(after.Accounts, account.same) {
			record("account.unpaired", details{"account": account.String()})
		}
	}
	for _, account := range after.Accounts {
		if !slices.ContainsFunc(before.Accounts, account.same) {
			record("account.paired", details{"account": account.String()})
		}
	}
}
