package people

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coordigent/coordigent/internal/store"
)

func TestAPairingCodeWorksOnceAndNotForLong(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		d := newDirectory(t)
		d.sync("alice=telegram:1,bob")
		alice, bob := d.caller("alice"), d.caller("bob")
		d.offer("admin_required", bob, "alice")
		d.offer("person_required", Caller{Person: alice.Person, Agent: "id"}, "")
		d.do("chat_only", func(tx *store.Tx) error { _, _, err := NewTeam(ChatOnly).OfferPairing(tx, bob, ""); return err })

		code := d.offer("", bob, "")
		d.pair("account_taken", code, "1")
		d.pair("", strings.ToUpper(code), "2")
		d.pair("invalid_code", code, "3")

		d.offer("own_login", alice, "bob")
		d.sync("alice")
		d.sync("alice,bob")
		forOldBob, stale := d.offer("", alice, "bob"), d.offer("", alice, "carol")
		d.sync("alice")
		d.sync("alice,bob")
		d.pair("invalid_code", forOldBob, "4")
		time.Sleep(pairingLife + time.Second)
		d.pair("invalid_code", stale, "5")
	})
}

func TestATokenEndsWhenRevokedOrWithItsHolder(t *testing.T) {
	t.Parallel()
	d := newDirectory(t)
	d.sync("alice,bob")
	alice, bob := d.caller("alice"), d.caller("bob")
	issue := func(code string, by Caller, name string) (token Token, secret string) {
		t.Helper()
		d.do(code, func(tx *store.Tx) (err error) {
			token, secret, err = d.team.IssueToken(tx, by, NewToken{Person: name})
			return err
		})
		return token, secret
	}
	authenticate := func(code, secret, admin string) (caller Caller) {
		t.Helper()
		d.do(code, func(tx *store.Tx) (err error) { caller, err = Authenticate(tx, secret, admin); return err })
		return caller
	}
	issue("admin_required", bob, "alice")
	issue("person_required", Caller{Person: alice.Person, Agent: "id"}, "")
	issue("person_required", Caller{Person: alice.Person, Shell: "a coding client"}, "")
	authenticate("invalid_token", "", "")

	agents, agentSecret := issue("", Caller{Person: alice.Person, Agent: "id", OnBehalf: true}, "")
	if caller := authenticate("", agentSecret, "root"); !caller.IsAgent() {
		t.Errorf("an agent's token stands for %+v", caller)
	}
	d.do("token_not_found", func(tx *store.Tx) error { _, err := RevokeToken(tx, bob, agents.ID()); return err })
	d.do("", func(tx *store.Tx) error { _, err := RevokeToken(tx, alice, agents.ID()); return err })
	authenticate("invalid_token", agentSecret, "root")

	_, secret := issue("", alice, "bob")
	if caller := authenticate("", secret, "root"); caller.Person.Name != "bob" || caller.Person.Admin {
		t.Errorf("bob's token stands for %+v", caller)
	}
	d.sync("alice")
	d.sync("alice,bob")
	authenticate("invalid_token", secret, "root")
}
