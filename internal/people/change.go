package people

import (
	"fmt"
	"strings"
	"time"

	"github.com/coordigent/coordigent/internal/audit"
	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/shortid"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
)

const (
	changeLife     = 15 * time.Minute
	changeIDLength = 26
)

// ChangeID names a change. It cannot be guessed, and gives no power.
type ChangeID string

// ChangeKind is what a change does.
type ChangeKind string

// The kinds of change.
const (
	adding    ChangeKind = "add"
	removing  ChangeKind = "remove"
	linking   ChangeKind = "pair"
	loggingIn ChangeKind = "login"
)

// ChangeStatus is where a change stands.
type ChangeStatus string

// The statuses of a change.
const (
	Pending ChangeStatus = "pending"
	Done    ChangeStatus = "done"
	Refused ChangeStatus = "refused"
	Expired ChangeStatus = "expired"
)

// Change is a change of who is who. It is stored only if it has to be confirmed
// in chat, and then takes effect in the commit of that answer.
type Change struct {
	ID        ChangeID     `json:"id"`
	Kind      ChangeKind   `json:"kind"`
	Status    ChangeStatus `json:"status"`
	Confirmer ID           `json:"confirmer,omitempty"` // of a login, whoever first sent its code
	CreatedAt time.Time    `json:"created_at"`
	ExpiresAt time.Time    `json:"expires_at"`

	Name     string    `json:"name,omitempty"` // whom it is about
	Person   ID        `json:"person,omitempty"`
	Accounts []Account `json:"accounts,omitempty"`
	Pairing  PairingID `json:"pairing,omitempty"`
	Terminal Terminal  `json:"terminal,omitzero"`
	Token    string    `json:"token,omitempty"` // the hash of the one that a login brings to life
}

const changes = store.Table[ChangeID, Change]("people-change")

// Key is the name to watch for the answer to a change.
func (id ChangeID) Key() string { return changes.Key(id) }

func loadChange(tx *store.Tx, id ChangeID) (Change, bool) {
	c, found := changes.Get(tx, id)
	if c.Status == Pending && !tx.Now().Before(c.ExpiresAt) {
		c.Status = Expired
	}
	return c, found
}

func storeChange(tx *store.Tx, c Change, life time.Duration) Change {
	c.ID, c.Status = ChangeID(shortid.New(changeIDLength)), Pending
	c.CreatedAt, c.ExpiresAt = tx.Now(), tx.Now().Add(life)
	changes.Put(tx, c.ID, c)
	timers.Forget(tx, c.ID.Key(), 2*life)
	return c
}

// GetChange returns a change to the person who can confirm it.
func GetChange(tx *store.Tx, caller Caller, id ChangeID) (Change, error) {
	c, found := loadChange(tx, id)
	if !found || c.Confirmer != caller.Person.ID || caller.Agent != "" {
		return Change{}, fault.New(fault.NotFound, "change_not_found", "that is not yours to confirm, or it has expired; nothing was changed")
	}
	return c, nil
}

// request makes a change at once, if the caller may from where they are.
func (t *Team) request(tx *store.Tx, caller Caller, c Change) (Change, error) {
	if t.from == Anywhere || caller.InChat() {
		c.Status = Done
		return c, t.apply(tx, caller, c)
	}
	if err := t.requireConfirmable(caller.Person); err != nil {
		return Change{}, err
	}
	return t.propose(tx, caller.Person, c), nil
}

func (t *Team) requireConfirmable(by Person) error {
	if t.from == Anywhere || len(by.Accounts) > 0 {
		return nil
	}
	return fault.New(fault.Forbidden, "chat_only",
		"a change of people is confirmed in chat on this gateway (COORD_DECIDE_FROM=chat), and %s has no chat account; list one in COORD_PEOPLE", by.Name)
}

func (t *Team) propose(tx *store.Tx, to Person, c Change) Change {
	c.Confirmer = to.ID
	c = storeChange(tx, c, changeLife)
	t.put(tx, to, c)
	return c
}

func (t *Team) put(tx *store.Tx, to Person, c Change) {
	for _, observe := range t.onProposed {
		observe(tx, to, c)
	}
}

// Answer confirms or refuses a change, once, for a person in chat.
func (t *Team) Answer(tx *store.Tx, caller Caller, id ChangeID, confirm bool) (Change, error) {
	if err := ChatOnly.Allow(caller, "confirm a change of people"); err != nil {
		return Change{}, err
	}
	c, err := GetChange(tx, caller, id)
	switch {
	case err != nil:
		return Change{}, err
	case c.Status != Pending:
		return Change{}, fault.New(fault.Conflict, "already_ended", "that is %s already; nothing more was changed", c.Status)
	case confirm:
		if err := t.apply(tx, caller, c); err != nil {
			return Change{}, err
		}
		c.Status = Done
	default:
		c.Status = Refused
		e := audit.Entry{Kind: "person.change_refused", Detail: details{"change": string(c.Kind), "person": c.Name, "accounts": joined(c.Accounts)}}
		if c.Kind == loggingIn {
			e = audit.Entry{Kind: "login.refused", Detail: c.Terminal.details()}
		}
		caller.Audit(tx, e)
	}
	changes.Put(tx, c.ID, c)
	return c, nil
}

// apply checks a change against the present, and makes it.
func (t *Team) apply(tx *store.Tx, by Caller, c Change) error {
	switch c.Kind {
	case loggingIn:
		t.logIn(tx, by, c.Token, c.Terminal)
		return nil
	case linking:
		_, err := t.link(tx, by, c.Pairing, c.Accounts[0])
		return err
	case adding, removing:
	}
	if err := by.RequireAdmin("add or remove a person"); err != nil {
		return err
	}
	if c.Kind == adding {
		return t.add(tx, by, c)
	}
	return t.remove(tx, by, c)
}

// Question is what to show the person who can confirm the change: all that it
// would do, and when to refuse.
func (c Change) Question() string {
	const caution = " This was asked for with your token. If you did not ask, refuse, and revoke your tokens."
	switch {
	case c.Kind == loggingIn:
		return c.loginQuestion()
	case c.Kind == removing:
		return fmt.Sprintf("Remove %s? Their tokens, agents and tasks end at once.", c.Name) + caution
	case c.Kind == linking:
		return fmt.Sprintf("Pair %s with %s? Whoever has that account will decide as them.", joined(c.Accounts), c.Name) + caution
	case len(c.Accounts) == 0:
		return fmt.Sprintf("Add %s, with no chat account yet?", c.Name) + caution
	}
	return fmt.Sprintf("Add %s? Whoever has %s will decide as them.", c.Name, joined(c.Accounts)) + caution
}

func joined(accounts []Account) string {
	list := make([]string, len(accounts))
	for i, account := range accounts {
		list[i] = account.String()
	}
	return strings.Join(list, ", ")
}
