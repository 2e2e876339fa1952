package people

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/coordigent/coordigent/internal/store"
)

func TestALoginExpiresAndItsCodeCannotBeGuessed(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		d := newDirectory(t)
		d.sync("alice=telegram:1,bob=telegram:2")
		withToken, inChat := d.caller("alice"), d.caller("alice")
		inChat.Via = Telegram
		var (
			login        Change
			code, secret string
		)
		start := func() {
			d.do("", func(tx *store.Tx) (err error) { login, code, secret, err = StartLogin(tx, Terminal{}); return err })
		}
		claim := func(want, code string) {
			t.Helper()
			d.do(want, func(tx *store.Tx) error { return d.team.ClaimLogin(tx, inChat, code) })
		}
		confirm := func(want string, by Caller) {
			t.Helper()
			d.do(want, func(tx *store.Tx) error { _, err := d.team.Answer(tx, by, login.ID, true); return err })
		}
		use := func(want string) {
			t.Helper()
			d.do(want, func(tx *store.Tx) error { _, err := Authenticate(tx, secret, "root"); return err })
		}

		start()
		confirm("change_not_found", inChat)
		claim("", code)
		confirm("chat_only", withToken)
		confirm("change_not_found", Caller{Person: d.caller("bob").Person, Via: Telegram})
		time.Sleep(loginLife)
		confirm("already_ended", inChat)
		use("invalid_token")

		start()
		for range wrongCodes.most {
			claim("invalid_code", "0000-0000")
		}
		claim("too_many_attempts", code)
		time.Sleep(wrongCodes.window)
		claim("invalid_code", code)

		start()
		claim("", code)
		use("invalid_token")
		confirm("", inChat)
		use("")
	})
}
