package people

import (
	"time"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/shortid"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
)

const (
	pairingLife = 15 * time.Minute
	codeLength  = 12 // 60 bits: beyond guessing at the pace a chat allows
)

// PairingID names a pairing, and says nothing of its code.
type PairingID string

// Pairing is an offer to link whichever chat account sends its code.
type Pairing struct {
	ID        PairingID `json:"id"`
	Name      string    `json:"name"`
	Person    ID        `json:"person,omitempty"` // empty if using the code adds them
	IssuedBy  ID        `json:"issued_by"`
	ExpiresAt time.Time `json:"expires_at"`
	Account   *Account  `json:"account,omitempty"` // once used
}

const pairings = store.Table[PairingID, Pairing]("pairing")

// Key is the name to watch for the pairing's use.
func (id PairingID) Key() string { return pairings.Key(id) }

// OfferPairing makes a one-time code for the named person, who may be new, or
// else for the caller. Only the admin can name another.
func OfferPairing(tx *store.Tx, from DecideFrom, caller Caller, name string) (pairing Pairing, code string, err error) {
	if err := from.Allow(caller, "pair a chat account"); err != nil {
		return pairing, "", err
	}
	holder := caller.Person
	if name != "" && cleanName(name) != holder.Name {
		if err := caller.RequireAdmin("pair someone else"); err != nil {
			return pairing, "", err
		}
		holder, _ = Named(tx, name)
		if holder.Name, err = CheckName(name); err != nil {
			return pairing, "", err
		}
	}
	code = shortid.New(codeLength)
	pairing = Pairing{
		ID: PairingID(hash(code)), Name: holder.Name, Person: holder.ID,
		IssuedBy: caller.Person.ID, ExpiresAt: tx.Now().Add(pairingLife),
	}
	pairings.Put(tx, pairing.ID, pairing)
	timers.Forget(tx, pairing.ID.Key(), 2*pairingLife)
	return pairing, code, nil
}

// GetPairing returns a pairing to the person who offered it.
func GetPairing(tx *store.Tx, caller Caller, id PairingID) (Pairing, error) {
	pairing, ok := pairings.Get(tx, id)
	if !ok || pairing.IssuedBy != caller.Person.ID || caller.Agent != "" {
		return Pairing{}, fault.New(fault.NotFound, "pairing_not_found", "there is no such pairing; `coord pair` starts one")
	}
	return pairing, nil
}

// Pair spends a code, and links the account that sent it.
func Pair(tx *store.Tx, code, platform, user string) (Person, error) {
	stale := fault.New(fault.NotFound, "invalid_code", "that code is wrong, used or expired; run `coord pair` for a new one")
	pairing, ok := pairings.Get(tx, PairingID(hash(shortid.Clean(code))))
	if !ok || pairing.Account != nil || tx.Now().After(pairing.ExpiresAt) || !persons.Has(tx, pairing.IssuedBy) {
		return Person{}, stale
	}
	person, exists := Named(tx, pairing.Name)
	if pairing.Person != "" && pairing.Person != person.ID {
		return Person{}, stale
	}
	if !exists {
		person = newPerson(pairing.Name, FromPairing)
	}
	pairing.Account = &Account{platform, user, FromPairing}
	switch holder, taken := WithAccount(tx, platform, user); {
	case !taken:
		person.Accounts = append(person.Accounts, *pairing.Account)
		save(tx, person)
	case holder.ID != person.ID:
		return Person{}, fault.New(fault.Conflict, "account_taken",
			"this account is already %s's, and the code is for %s; they must send it from their own account", holder.Name, person.Name)
	}
	pairings.Put(tx, pairing.ID, pairing)
	return person, nil
}
