package people

import (
	"log/slog"
	"testing"
	"time"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/redisstore"
	"github.com/coordigent/coordigent/internal/store/storetest"
)

func onBothStores(t *testing.T, test func(d directory)) {
	t.Parallel()
	t.Run("embedded", func(t *testing.T) { test(newDirectory(t)) })
	t.Run("redis", func(t *testing.T) {
		backend, err := redisstore.Open(t.Context(), storetest.StartRedis(t).URL, slog.New(slog.DiscardHandler))
		if err != nil {
			t.Fatal(err)
		}
		st := store.New(backend)
		defer st.Close()
		test(directory{t, st, NewTeam(Anywhere)})
	})
}

func (d directory) ticket(with string) (secret string) {
	d.t.Helper()
	by := d.bearer("", with)
	d.do("", func(tx *store.Tx) (err error) { secret, _, err = IssueTicket(tx, by); return err })
	return secret
}

func (d directory) redeem(code, ticket string) (secret string) {
	d.t.Helper()
	d.do(code, func(tx *store.Tx) (err error) { _, secret, err = RedeemTicket(tx, ticket); return err })
	return secret
}

// age makes all tokens and the given tickets older, since Redis cannot run on a
// simulated clock.
func (d directory) age(by time.Duration, ticketSecrets ...string) {
	d.do("", func(tx *store.Tx) error {
		for _, token := range tokens.All(tx, allTokens.Range(tx, store.Span{}).Members) {
			if !token.ExpiresAt.IsZero() {
				token.ExpiresAt = token.ExpiresAt.Add(-by)
				tokens.Put(tx, token.Hash, token)
			}
		}
		for _, secret := range ticketSecrets {
			old, _ := tickets.Get(tx, hash(secret))
			old.ExpiresAt = old.ExpiresAt.Add(-by)
			tickets.Put(tx, hash(secret), old)
		}
		return nil
	})
}

func TestATicketLastsFiveMinutes(t *testing.T) {
	onBothStores(t, func(d directory) {
		d.sync("alice")
		prompt, late := d.ticket("root"), d.ticket("root")
		d.age(4*time.Minute, prompt, late)
		d.redeem("", prompt)
		d.age(time.Minute, late)
		d.redeem("invalid_ticket", late)
	})
}

func TestABrowsersTokenLastsThirtyDays(t *testing.T) {
	onBothStores(t, func(d directory) {
		d.sync("alice")
		browser := d.redeem("", d.ticket("root"))
		d.age(30*24*time.Hour - time.Minute)
		waiting, unspent := d.bearer("", browser), d.ticket(browser)
		d.age(time.Minute)
		d.bearer("invalid_token", browser)
		d.do("invalid_token", waiting.Recheck)
		d.redeem("invalid_ticket", unspent)
		alice := d.caller("alice")
		d.do("", func(tx *store.Tx) error {
			list, err := Tokens(tx, alice)
			if len(list) != 0 {
				d.t.Errorf("an expired token is listed: %+v", list)
			}
			return err
		})
	})
}

func TestNothingMadeWithABrowsersTokenOutlastsIt(t *testing.T) {
	onBothStores(t, func(d directory) {
		d.sync("alice")
		own := d.mint("root", NewToken{})
		browser := d.redeem("", d.ticket(own))
		d.age(29 * 24 * time.Hour)
		heirs := []string{d.redeem("", d.ticket(browser)), d.mint(browser, NewToken{}), d.exchange(browser)}
		d.age(24 * time.Hour)
		for _, heir := range heirs {
			d.bearer("invalid_token", heir)
		}
		d.bearer("", own)
	})
}
