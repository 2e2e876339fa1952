// Package people knows who is who: people, their chat accounts, their tokens,
// and the caller that each of those stands for.
package people

import (
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/store"
)

// ID names a person for good. A name can be given up and taken by someone else,
// so power is always tied to the ID.
type ID string

// Person is a human who owns agents and decides requests.
type Person struct {
	ID       ID        `json:"id"`
	Name     string    `json:"name"`
	Admin    bool      `json:"admin,omitempty"`
	Source   Source    `json:"source"`
	Accounts []Account `json:"accounts,omitempty"`
	// LoggedIn says that they have had a token which the admin never saw.
	LoggedIn bool `json:"logged_in,omitempty"`
}

// Source is how a person or an account came to be known.
type Source string

// The sources.
const (
	FromSettings Source = "settings" // COORD_PEOPLE, and gone when it no longer lists them
	FromPairing  Source = "pairing"
	FromAdmin    Source = "admin"   // `coord people add`
	FromDefault  Source = "default" // the admin of a gateway whose settings name nobody
)

// The chat platforms whose accounts can be named in writing. On any other, they are paired.
const (
	Slack    = "slack"
	Telegram = "telegram"
)

// Account is a person on one platform, by the platform's id and never by name.
type Account struct {
	Platform string `json:"platform"`
	User     string `json:"user"`
	Source   Source `json:"source"`
}

func (a Account) String() string { return a.Platform + ":" + a.User }

func (a Account) same(b Account) bool { return a.String() == b.String() }

// Ref is a person as other records mention them.
type Ref struct {
	ID   ID     `json:"id"`
	Name string `json:"name"` // at the time
}

// Ref returns the way to mention p.
func (p Person) Ref() Ref { return Ref{p.ID, p.Name} }

const (
	persons   = store.Table[ID, Person]("person")
	byName    = store.Table[string, ID]("person-name")
	byAccount = store.Table[string, ID]("person-account")
	roles     = store.Table[string, ID]("person-role")
	everybody = store.Index("people")

	adminRole = "admin"
)

// RosterKey is the name to watch for people who come or go.
const RosterKey = string(everybody)

// Get returns a person by id.
func Get(tx *store.Tx, id ID) (Person, bool) { return persons.Get(tx, id) }

// Named returns a person by name, in any case, with or without a leading "@".
func Named(tx *store.Tx, name string) (Person, bool) {
	return follow(tx, byName, cleanName(name))
}

// Find is Named, with a refusal that lists who there is.
func Find(tx *store.Tx, name string) (Person, error) {
	if p, ok := Named(tx, name); ok {
		return p, nil
	}
	var names []string
	for _, p := range All(tx) {
		names = append(names, p.Name)
	}
	return Person{}, fault.New(fault.Invalid, "unknown_person",
		"nobody here is called %.64q; the gateway knows %s, and `coord people add NAME` adds someone", name, strings.Join(names, ", "))
}

// WithAccount returns the person behind a platform's user id.
func WithAccount(tx *store.Tx, platform, user string) (Person, bool) {
	return follow(tx, byAccount, Account{Platform: platform, User: user}.String())
}

// Key names the record that [WithAccount] reads first.
func (a Account) Key() string { return byAccount.Key(a.String()) }

// Admin returns the person whom the admin token stands for.
func Admin(tx *store.Tx) (Person, bool) { return follow(tx, roles, adminRole) }

// All returns everybody, by name.
func All(tx *store.Tx) []Person {
	all := persons.All(tx, everybody.Peek(tx, store.Span{}).Members)
	slices.SortFunc(all, func(a, b Person) int { return strings.Compare(a.Name, b.Name) })
	return all
}

func follow(tx *store.Tx, table store.Table[string, ID], key string) (Person, bool) {
	id, ok := table.Get(tx, key)
	if !ok {
		return Person{}, false
	}
	return persons.Get(tx, id)
}

func newPerson(name string, source Source) Person {
	return Person{ID: ID(uuid.NewString()), Name: name, Source: source}
}

// save stores p, and points its name and accounts at it.
func save(tx *store.Tx, p Person) {
	remove(tx, p.ID)
	persons.Put(tx, p.ID, p)
	everybody.Add(tx, string(p.ID))
	byName.Put(tx, p.Name, p.ID)
	for _, account := range p.Accounts {
		byAccount.Put(tx, account.String(), p.ID)
	}
}

func remove(tx *store.Tx, id ID) {
	old, ok := persons.Get(tx, id)
	if !ok {
		return
	}
	persons.Delete(tx, id)
	everybody.Remove(tx, string(id))
	byName.Delete(tx, old.Name)
	for _, account := range old.Accounts {
		byAccount.Delete(tx, account.String())
	}
}

func cleanName(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.TrimSpace(name), "@"))
}

// CheckName returns a person's name in its stored form, or says what is wrong.
func CheckName(typed string) (string, error) {
	name := cleanName(typed)
	valid := name != "" && len(name) <= 64 && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789._-") == ""
	if !valid || slices.Contains([]string{"owner", "everyone", "project", "me", "coordigent"}, name) {
		return "", fault.New(fault.Invalid, "invalid_name",
			"%.70q cannot name a person: use up to 64 of a-z, 0-9, '.', '_' and '-', and not a word such as owner or everyone", typed)
	}
	return name, nil
}
