package people

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/store"
)

// Listed is one person as the settings name them.
type Listed struct {
	Name     string
	Accounts []Account
}

// ParseRoster reads the form "alice=slack:U01+telegram:111,bob=slack:U02".
func ParseRoster(text string) ([]Listed, error) {
	var (
		roster []Listed
		errs   []error
		seen   = map[string]bool{}
	)
	once := func(what string) {
		if seen[what] {
			errs = append(errs, fmt.Errorf("%s is listed twice", what))
		}
		seen[what] = true
	}
	for entry := range strings.SplitSeq(text, ",") {
		if strings.TrimSpace(entry) == "" {
			continue
		}
		typed, accounts, _ := strings.Cut(entry, "=")
		name, err := CheckName(typed)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		once(name)
		listed := Listed{Name: name}
		for _, field := range strings.FieldsFunc(accounts, func(r rune) bool { return r == '+' }) {
			account, err := parseAccount(field)
			if err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", name, err))
				continue
			}
			once(account.String())
			listed.Accounts = append(listed.Accounts, account)
		}
		roster = append(roster, listed)
	}
	return roster, errors.Join(errs...)
}

func parseAccount(text string) (Account, error) {
	const digits = "0123456789"
	platform, user, _ := strings.Cut(text, ":")
	a := Account{strings.ToLower(strings.TrimSpace(platform)), strings.ToUpper(strings.TrimSpace(user)), FromSettings}
	switch a.Platform {
	case Telegram:
		if a.User == "" || strings.Trim(a.User, digits) != "" {
			return a, errors.New("a Telegram user is a numeric id, not a name; `coord pair` finds it for you")
		}
	case Slack:
		if len(a.User) < 2 || !strings.ContainsAny(a.User[:1], "UW") || strings.Trim(a.User, digits+"ABCDEFGHIJKLMNOPQRSTUVWXYZ_") != "" {
			return a, errors.New("a Slack user is a member id that starts with U or W, not a name; `coord pair` finds it for you")
		}
	default:
		return a, errors.New("write each account as slack:U0123 or telegram:12345")
	}
	return a, nil
}

// barred holds the names that the settings list, but whom the admin has removed.
// A restart must not bring them back.
const (
	barred      = store.Table[string, bool]("person-barred")
	barredNames = store.Index("people-barred")
)

// Barred reports whether the settings still list someone who was removed.
func Barred(tx *store.Tx, name string) bool { return barred.Has(tx, cleanName(name)) }

// Sync makes the stored people agree with the settings. Whoever and whatever
// the settings no longer list is removed; what was paired stays. The first
// listed is the admin. With nobody listed and no admin yet, one is made and
// given defaultName.
func (t *Team) Sync(tx *store.Tx, roster []Listed, defaultName string) {
	for _, name := range barredNames.Peek(tx, store.Span{}).Members {
		if slices.IndexFunc(roster, func(l Listed) bool { return l.Name == name }) <= 0 { // gone, or made the admin
			barred.Delete(tx, name)
			barredNames.Remove(tx, name)
		}
	}
	roster = slices.DeleteFunc(slices.Clone(roster), func(l Listed) bool { return Barred(tx, l.Name) })
	before := All(tx)
	arrange(tx, roster, defaultName)

	var removed []Person
	seen := map[ID]bool{}
	for _, was := range before {
		is, stays := Get(tx, was.ID)
		if seen[was.ID] = true; !stays {
			removed = append(removed, was)
		}
		bySettings().auditDifference(tx, was, is)
	}
	noteNew := func(p Person, found bool) {
		if found && !seen[p.ID] {
			seen[p.ID] = true
			bySettings().auditDifference(tx, Person{}, p)
		}
	}
	noteNew(Admin(tx))
	for _, listed := range roster {
		noteNew(Named(tx, listed.Name))
	}
	for _, p := range removed {
		t.departed(tx, bySettings(), p)
	}
}

func arrange(tx *store.Tx, roster []Listed, defaultName string) {
	admin, found := Admin(tx)
	if !found {
		admin = newPerson(defaultName, FromDefault)
		save(tx, admin)
	}
	if len(roster) > 0 {
		adoptDefault(tx, admin, roster[0])
	}
	known := All(tx)
	if !found {
		known = persons.All(tx, []string{string(admin.ID)}) // an index does not show this transaction's writes
	}
	for _, p := range known {
		listed := slices.ContainsFunc(roster, func(l Listed) bool { return l.Name == p.Name })
		p.Admin = len(roster) == 0 && p.ID == admin.ID
		if p.Source == FromSettings && !listed && !p.Admin {
			remove(tx, p.ID)
			continue
		}
		p.Accounts = slices.DeleteFunc(p.Accounts, func(a Account) bool {
			return a.Source == FromSettings || slices.ContainsFunc(roster, func(l Listed) bool { return l.has(a) })
		})
		save(tx, p)
	}
	for i, listed := range roster {
		p, ok := Named(tx, listed.Name)
		if !ok {
			p = newPerson(listed.Name, FromSettings)
		}
		p.Source, p.Admin, p.Accounts = FromSettings, i == 0, append(p.Accounts, listed.Accounts...)
		save(tx, p)
		if i == 0 {
			admin = p
		}
	}
	roles.Put(tx, adminRole, admin.ID)
}

// adoptDefault gives the default admin the first listed name, so that they keep
// their agents, unless pairing has shown them to be somebody else.
func adoptDefault(tx *store.Tx, admin Person, first Listed) {
	same := len(admin.Accounts) == 0 || slices.ContainsFunc(admin.Accounts, first.has)
	if admin.Source == FromDefault && same && !byName.Has(tx, first.Name) {
		admin.Name = first.Name
		save(tx, admin)
	}
}

func (l Listed) has(a Account) bool { return slices.ContainsFunc(l.Accounts, a.same) }
