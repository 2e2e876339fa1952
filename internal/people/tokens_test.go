package people

import (
	"testing"

	"github.com/coordigent/coordigent/internal/store"
)

// bearer returns the caller whom a secret stands for, or fails with code.
func (d directory) bearer(code, secret string) (caller Caller) {
	d.t.Helper()
	d.do(code, func(tx *store.Tx) (err error) { caller, err = Authenticate(tx, secret, "root"); return err })
	return caller
}

func (d directory) mint(with string, want NewToken) (secret string) {
	d.t.Helper()
	by := d.bearer("", with)
	d.do("", func(tx *store.Tx) (err error) { _, secret, err = d.team.IssueToken(tx, by, want); return err })
	return secret
}

func (d directory) exchange(with string) (secret string) {
	d.t.Helper()
	by := d.bearer("", with)
	d.do("", func(tx *store.Tx) (err error) { _, secret, err = d.team.LogIn(tx, by, Terminal{}); return err })
	return secret
}

func (d directory) revokeWith(code, with, secret string) {
	d.t.Helper()
	by := d.bearer("", with)
	d.do(code, func(tx *store.Tx) error { _, err := RevokeToken(tx, by, Token{Hash: hash(secret)}.ID()); return err })
}

func TestRevokingATokenEndsAllThatWereMadeWithIt(t *testing.T) {
	t.Parallel()
	for name, loggedOut := range map[string]bool{"while it lives": false, "after it has logged out": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDirectory(t)
			d.sync("alice,bob,carol")
			own, carols := d.exchange(d.mint("root", NewToken{Person: "bob"})), d.mint("root", NewToken{Person: "carol"})
			lost, other := d.mint(own, NewToken{}), d.mint(own, NewToken{})
			hooks, again := d.mint(lost, NewToken{Machine: "theirs"}), d.exchange(lost)
			further := d.mint(again, NewToken{})
			if loggedOut {
				d.revokeWith("", lost, lost)
			}
			d.revokeWith("token_not_found", carols, lost)
			d.revokeWith("token_not_found", hooks, lost)
			d.bearer("", hooks)

			d.revokeWith("", own, lost)
			for _, secret := range []string{lost, hooks, again, further} {
				d.bearer("invalid_token", secret)
			}
			d.bearer("", own)
			d.bearer("", other)
			d.revokeWith("token_not_found", own, lost)
		})
	}
}

func TestRevokingSparesTheCallersOwnTokens(t *testing.T) {
	t.Parallel()
	d := newDirectory(t)
	d.sync("alice")
	old := d.mint("root", NewToken{})
	login, sibling := d.exchange(old), d.mint(old, NewToken{})
	hooks := d.mint(login, NewToken{Machine: "laptop"})
	d.revokeWith("", login, old)
	d.bearer("invalid_token", old)
	d.bearer("invalid_token", sibling)
	d.bearer("", login)
	d.bearer("", hooks)
}

func TestAFormerAdminKeepsNoWayInUnderAnothersName(t *testing.T) {
	t.Parallel()
	d := newDirectory(t)
	d.sync("alice,bob,carol,dave")
	hers := d.exchange("root")
	invitation := d.mint(hers, NewToken{Person: "carol"})
	derived := d.mint(invitation, NewToken{})
	daves := d.exchange(d.mint(hers, NewToken{Person: "dave"}))
	code := d.offer("", d.bearer("", hers), "erin")

	d.sync("bob,alice,carol,dave")
	d.pair("invalid_code", code, "5")
	d.sync("bob,carol,dave")
	d.bearer("invalid_token", invitation)
	d.bearer("invalid_token", derived)
	d.bearer("", daves)
}
