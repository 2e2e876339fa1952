package people

import (
	"cmp"
	"slices"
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
	Token     string    `json:"token,omitempty"` // as in Caller; the offer ends with it
	ExpiresAt time.Time `json:"expires_at"`
	Change    ChangeID  `json:"change,omitempty"`  // once the code is spent on an account that must be confirmed
	Account   *Account  `json:"account,omitempty"` // once used
}

const pairings = store.Table[PairingID, Pairing]("pairing")

// Key is the name to watch for the pairing's use.
func (id PairingID) Key() string { return pairings.Key(id) }

// OfferPairing makes a one-time code for the named person, who may be new, or
// else for the caller. Only the admin can name another, and only one who has no
// way in yet.
func (t *Team) OfferPairing(tx *store.Tx, caller Caller, name string) (pairing Pairing, code string, err error) {
	if err := cmp.Or(caller.RequirePerson("pair a chat account"), t.requireConfirmable(caller.Person)); err != nil {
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
		if holder.hasWayIn() {
			return pairing, "", fault.New(fault.Forbidden, "own_login",
				"%s has a chat account or a login, so only they can pair another: they run `coord login`, and then `coord pair`", holder.Name)
		}
	}
	code = shortid.New(codeLength)
	pairing = Pairing{
		ID: PairingID(hash(code)), Name: holder.Name, Person: holder.ID,
		IssuedBy: caller.Person.ID, Token: caller.Token, ExpiresAt: tx.Now().Add(pairingLife),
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

func (p Person) hasWayIn() bool { return p.LoggedIn || len(p.Accounts) > 0 }

// Pair spends a code, and links the account that sent it. Where no token may
// change who decides, it is not linked until the code's maker confirms that in chat.
func (t *Team) Pair(tx *store.Tx, code, platform, user string) (_ Person, linked bool, err error) {
	account, id := Account{platform, user, FromPairing}, PairingID(hash(shortid.Clean(code)))
	if err := wrongCodes.check(tx, account.String()); err != nil {
		return Person{}, false, err
	}
	pairing, _ := pairings.Get(tx, id)
	if pairing.Account != nil || pairing.Change != "" || tx.Now().After(pairing.ExpiresAt) {
		return Person{}, false, wrongCode(tx, account.String(), "coord pair")
	}
	issuer, _ := Get(tx, pairing.IssuedBy)
	if t.from == Anywhere {
		person, err := t.link(tx, Caller{Person: issuer, Via: platform}, id, account)
		return person, err == nil, err
	}
	if _, err := pairing.holder(tx, account); err != nil {
		return Person{}, false, err
	}
	pairing.Change = t.propose(tx, issuer, Change{Kind: linking, Name: pairing.Name, Pairing: id, Accounts: []Account{account}}).ID
	pairings.Put(tx, id, pairing)
	return Person{}, false, nil
}

// holder returns whom the pairing would now give the account to, or the zero
// Person for someone new.
func (p Pairing) holder(tx *store.Tx, account Account) (Person, error) {
	person, _ := Named(tx, p.Name)
	issuer := Caller{Token: p.Token}
	issuer.Person, _ = Get(tx, p.IssuedBy)
	mayName := person.ID == p.IssuedBy || issuer.Person.Admin && !person.hasWayIn()
	if issuer.Recheck(tx) != nil || p.Person != "" && p.Person != person.ID || !mayName {
		return Person{}, staleCode("coord pair")
	}
	if holder, taken := WithAccount(tx, account.Platform, account.User); taken && holder.ID != person.ID {
		return Person{}, fault.New(fault.Conflict, "account_taken",
			"this account is already %s's, and the code is for %s; they must send it from their own account", holder.Name, p.Name)
	}
	return person, nil
}

func (t *Team) link(tx *store.Tx, by Caller, id PairingID, account Account) (Person, error) {
	pairing, _ := pairings.Get(tx, id)
	before, err := pairing.holder(tx, account)
	if err != nil {
		return Person{}, err
	}
	person := before
	if before.ID == "" {
		person = newPerson(pairing.Name, FromPairing)
	}
	if !slices.ContainsFunc(person.Accounts, account.same) {
		t.tell(tx, before, "The account %s is now paired with you, and decides as you. If it is not yours, tell the admin at once.", account)
		person.Accounts = append(slices.Clip(person.Accounts), account)
		t.admit(tx, by, before, person)
	}
	pairing.Account = &account
	pairings.Put(tx, id, pairing)
	return person, nil
}
