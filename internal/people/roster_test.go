package people

import (
	"fmt"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/storetest"
)

// directory is a store of people.
type directory struct {
	t     *testing.T
	store *store.Store
	team  *Team
}

func newDirectory(t *testing.T) directory {
	return directory{t, storetest.Embedded(t), NewTeam(Anywhere)}
}

// do runs an operation, which must be refused with code, or succeed if that is "".
func (d directory) do(code string, op func(*store.Tx) error) {
	d.t.Helper()
	if err := d.store.Update(d.t.Context(), op); fault.Code(err) != code || code == "" && err != nil {
		d.t.Fatalf("got %v (%s), want code %q", err, fault.Code(err), code)
	}
}

func (d directory) sync(text string) {
	d.t.Helper()
	roster, err := ParseRoster(text)
	d.do("", func(tx *store.Tx) error { d.team.Sync(tx, roster, "admin"); return err })
}

func (d directory) caller(name string) Caller {
	caller := Caller{Via: ViaAPI}
	d.do("", func(tx *store.Tx) (err error) { caller.Person, err = Find(tx, name); return err })
	return caller
}

func (d directory) offer(code string, by Caller, name string) (secret string) {
	d.t.Helper()
	d.do(code, func(tx *store.Tx) (err error) { _, secret, err = d.team.OfferPairing(tx, by, name); return err })
	return secret
}

func (d directory) pair(code, secret, user string) {
	d.t.Helper()
	d.do(code, func(tx *store.Tx) error { _, _, err := d.team.Pair(tx, secret, Telegram, user); return err })
}

// String lists everybody, with a star for the admin and the Telegram accounts
// that lead to each.
func (d directory) String() string {
	var list []string
	d.do("", func(tx *store.Tx) error {
		list = nil
		admin, _ := Admin(tx)
		for _, p := range All(tx) {
			entry, accounts := p.Name, 0
			if p.Admin {
				entry += "*"
			}
			for user := range 10 {
				if holder, _ := WithAccount(tx, Telegram, fmt.Sprint(user)); holder.ID == p.ID {
					entry, accounts = fmt.Sprint(entry, "=", user), accounts+1
				}
			}
			if named, _ := Named(tx, p.Name); named.ID != p.ID || p.Admin != (p.ID == admin.ID) || accounts != len(p.Accounts) {
				d.t.Errorf("the records of %+v disagree", p)
			}
			list = append(list, entry)
		}
		return nil
	})
	return strings.Join(list, " ")
}

func TestSyncFollowsTheSettingsAndKeepsWhatWasPaired(t *testing.T) {
	t.Parallel()
	// A step is a roster, or "NAME<USER": the admin pairs an account.
	for name, c := range map[string]struct {
		steps []string
		want  string
	}{
		"nobody listed":                 {[]string{""}, "admin*"},
		"a first start":                 {[]string{"b=telegram:2,a=telegram:1"}, "a=1 b*=2"},
		"the same again":                {[]string{"a=telegram:1,b", "a=telegram:1,b"}, "a*=1 b"},
		"someone dropped":               {[]string{"a,b=telegram:2", "a"}, "a*"},
		"the admin dropped":             {[]string{"a=telegram:1,b", "b"}, "b*"},
		"a new admin":                   {[]string{"a,b", "b,a"}, "a b*"},
		"accounts swapped":              {[]string{"a=telegram:1,b=telegram:2", "a=telegram:2,b=telegram:1"}, "a*=2 b=1"},
		"the list emptied":              {[]string{"a=telegram:1,b=telegram:2", ""}, "a*"},
		"pairings stay":                 {[]string{"a=telegram:1", "a<3", "c<4", "a"}, "a*=3 c=4"},
		"a pairing goes with its owner": {[]string{"a,b", "b<2", "a"}, "a*"},
		"the settings outrank pairing":  {[]string{"a", "c<4", "a=telegram:4"}, "a*=4 c"},
		"the default admin is named":    {[]string{"", "admin<1", "a=telegram:1"}, "a*=1"},
		"unless they are someone else":  {[]string{"", "admin<2", "a=telegram:1"}, "a*=1 admin=2"},
		"a first start lists admin":     {[]string{"a,admin=telegram:2"}, "a* admin=2"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDirectory(t)
			for _, step := range c.steps {
				name, user, pairs := strings.Cut(step, "<")
				if !pairs {
					d.sync(step)
					continue
				}
				var admin Caller
				d.do("", func(tx *store.Tx) error { admin.Person, _ = Admin(tx); return nil })
				d.pair("", d.offer("", admin, name), user)
			}
			if got := d.String(); got != c.want {
				t.Errorf("people = %q, want %q", got, c.want)
			}
		})
	}
}

func TestPowerStaysWithAPersonAndNotAName(t *testing.T) {
	t.Parallel()
	d := newDirectory(t)
	d.sync("")
	first := d.caller("admin").Person.ID
	d.sync("alice,bob")
	bob := d.caller("bob").Person.ID
	d.sync("alice")
	d.sync("alice,bob")
	if d.caller("alice").Person.ID != first || d.caller("bob").Person.ID == bob {
		t.Error("the named admin must keep their id, and a new bob must not get the old one's")
	}
}

func TestParseRosterNamesEveryMistake(t *testing.T) {
	t.Parallel()
	roster, err := ParseRoster(" Alice = Slack:u01 + telegram:111 ,, bob")
	if got := fmt.Sprint(roster); err != nil || got != "[{alice [slack:U01 telegram:111]} {bob []}]" {
		t.Errorf("roster = %s, %v", got, err)
	}
	_, err = ParseRoster("a=telegram:@a,b=slack:bob,c=irc:c,everyone,A,d=telegram:1,e=telegram:1")
	for _, want := range []string{"numeric id", "member id", "write each account", "cannot name a person", "a is listed twice", "telegram:1 is listed twice"} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%v lacks %q", err, want)
		}
	}
}
