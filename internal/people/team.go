package people

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/store"
)

// Team changes who is who. Register observers before it is used; each runs inside
// the transaction that it reports. An operation that refuses has written nothing,
// but for the count of a wrong code.
type Team struct {
	from       DecideFrom
	onRemoved  []func(*store.Tx, Person)
	onPaired   []func(*store.Tx)
	onProposed []func(*store.Tx, Person, Change)
	onNews     []func(*store.Tx, Person, string)
}

// NewTeam returns a team whose changes can come from where decisions can.
func NewTeam(from DecideFrom) *Team { return &Team{from: from} }

// OnRemoved has fn end whatever a person who is removed leaves behind.
func (t *Team) OnRemoved(fn func(*store.Tx, Person)) { t.onRemoved = append(t.onRemoved, fn) }

// OnPaired has fn told each time that someone gains a chat account.
func (t *Team) OnPaired(fn func(*store.Tx)) { t.onPaired = append(t.onPaired, fn) }

// OnProposed has fn put a change to the person who can confirm it.
func (t *Team) OnProposed(fn func(*store.Tx, Person, Change)) {
	t.onProposed = append(t.onProposed, fn)
}

// OnNews has fn tell a person of something that was done in their name.
func (t *Team) OnNews(fn func(*store.Tx, Person, string)) { t.onNews = append(t.onNews, fn) }

func (t *Team) tell(tx *store.Tx, p Person, format string, args ...any) {
	for _, observe := range t.onNews {
		observe(tx, p, fmt.Sprintf(format, args...))
	}
}

// List returns everybody, to a person.
func List(tx *store.Tx, caller Caller) ([]Person, error) {
	if err := caller.RequirePerson("list people"); err != nil {
		return nil, err
	}
	return All(tx), nil
}

// Add adds a person, with accounts in the form "telegram:111". The change is
// Pending if it has to be confirmed in chat.
func (t *Team) Add(tx *store.Tx, caller Caller, name string, accounts []string) (Change, error) {
	name, err := CheckName(name)
	if err = cmp.Or(caller.RequireAdmin("add a person"), err); err != nil {
		return Change{}, err
	}
	c := Change{Kind: adding, Name: name}
	for _, text := range accounts {
		account, err := parseAccount(text)
		if err != nil {
			return Change{}, fault.New(fault.Invalid, "invalid_account", "%.70q is no account: %v", text, err)
		}
		if account.Source = FromAdmin; !slices.Contains(c.Accounts, account) {
			c.Accounts = append(c.Accounts, account)
		}
	}
	if err := c.checkAdd(tx); err != nil {
		return Change{}, err
	}
	return t.request(tx, caller, c)
}

func (c Change) checkAdd(tx *store.Tx) error {
	if byName.Has(tx, c.Name) {
		return fault.New(fault.Conflict, "name_taken", "there is already a person called %s; choose another name", c.Name)
	}
	for _, account := range c.Accounts {
		if holder, taken := WithAccount(tx, account.Platform, account.User); taken {
			return fault.New(fault.Conflict, "account_taken", "%s is already %s's, and an account is one person's", account, holder.Name)
		}
	}
	return nil
}

func (t *Team) add(tx *store.Tx, by Caller, c Change) error {
	if err := c.checkAdd(tx); err != nil {
		return err
	}
	person := newPerson(c.Name, FromAdmin)
	person.Accounts = c.Accounts
	t.admit(tx, by, Person{}, person)
	return nil
}

// admit stores a person who is new, or has gained an account.
func (t *Team) admit(tx *store.Tx, by Caller, before, after Person) {
	save(tx, after)
	barred.Delete(tx, after.Name)
	barredNames.Remove(tx, after.Name)
	by.auditDifference(tx, before, after)
	for _, observe := range t.onPaired {
		observe(tx)
	}
}

// Remove ends all of a person's power, in one commit. The change is Pending if it
// has to be confirmed in chat.
func (t *Team) Remove(tx *store.Tx, caller Caller, name string) (Change, error) {
	if err := caller.RequireAdmin("remove a person"); err != nil {
		return Change{}, err
	}
	person, err := Find(tx, name)
	if err = cmp.Or(err, person.requireRemovable()); err != nil {
		return Change{}, err
	}
	return t.request(tx, caller, Change{Kind: removing, Name: person.Name, Person: person.ID})
}

func (p Person) requireRemovable() error {
	if p.Admin {
		return fault.New(fault.Conflict, "is_admin", "%s is the admin; to remove them, put someone else first in COORD_PEOPLE, and restart the gateway", p.Name)
	}
	return nil
}

func (t *Team) remove(tx *store.Tx, by Caller, c Change) error {
	person, found := Get(tx, c.Person)
	if !found {
		return fault.New(fault.Conflict, "unknown_person", "%s has been removed already", c.Name)
	}
	if err := person.requireRemovable(); err != nil {
		return err
	}
	remove(tx, person.ID)
	if person.Source == FromSettings {
		barred.Put(tx, person.Name, true)
		barredNames.Add(tx, person.Name)
	}
	by.auditDifference(tx, person, Person{})
	t.departed(tx, by, person)
	return nil
}

func (t *Team) departed(tx *store.Tx, by Caller, p Person) {
	revokeAll(tx, by, "its holder was removed", func(token Token) bool { return token.Person.ID == p.ID })
	revokeAll(tx, by, "the admin who made it was removed", func(token Token) bool { return token.Inviter == p.ID })
	for _, observe := range t.onRemoved {
		observe(tx, p)
	}
}
