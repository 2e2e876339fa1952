package people

import (
	"cmp"
	"crypto/rand"
	"time"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
)

const (
	ticketLife  = 5 * time.Minute
	browserLife = 30 * 24 * time.Hour
)

// ticket stands in a link for a token, which would stay in a browser's history.
type ticket struct {
	Person    ID        `json:"person"`
	Token     string    `json:"token,omitempty"` // as in Caller
	ExpiresAt time.Time `json:"expires_at"`
}

const tickets = store.Table[string, ticket]("ticket") // by the hash of its secret

// IssueTicket returns a secret with which one browser can sign in as the caller.
func IssueTicket(tx *store.Tx, caller Caller) (secret string, until time.Time, err error) {
	if err := cmp.Or(caller.RequirePerson("sign in to the website"), caller.Recheck(tx)); err != nil {
		return "", until, err
	}
	secret, until = rand.Text(), tx.Now().Add(ticketLife)
	tickets.Put(tx, hash(secret), ticket{caller.Person.ID, caller.Token, until})
	timers.Forget(tx, tickets.Key(hash(secret)), ticketLife)
	return secret, until, nil
}

// RedeemTicket spends a ticket on a token for a browser. That stems from the token
// that the ticket was asked with.
func RedeemTicket(tx *store.Tx, given string) (token Token, secret string, err error) {
	t, found := tickets.Get(tx, hash(given))
	caller := Caller{Via: ViaAPI, Token: t.Token}
	if found {
		caller.Person, found = Get(tx, t.Person)
	}
	if !found || !tx.Now().Before(t.ExpiresAt) || caller.Recheck(tx) != nil {
		return token, "", fault.New(fault.Unauthenticated, "invalid_ticket", "that link has been used, is over 5 minutes old, or came from a token that has ended; `coord web` makes another")
	}
	tickets.Delete(tx, hash(given))
	revokeAll(tx, Caller{}, "it has expired", func(old Token) bool { return old.expired(tx) })
	secret = NewSecret()
	parent := caller.held(tx)
	token = Token{
		Hash: hash(secret), Person: caller.Person.Ref(), Inviter: parent.Inviter, Line: parent.heirsLine(),
		Label: "a browser", ExpiresAt: tx.Now().Add(browserLife),
	}
	return keep(tx, caller, token), secret, nil
}

func (t Token) expired(tx *store.Tx) bool {
	return !t.ExpiresAt.IsZero() && !tx.Now().Before(t.ExpiresAt)
}
