package people

import (
	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/store"
)

// Authenticate returns the caller that a bearer token stands for.
func Authenticate(tx *store.Tx, secret, adminSecret string) (Caller, error) {
	var (
		caller = Caller{Via: ViaAPI}
		known  bool
	)
	if SameSecret(secret, adminSecret) {
		caller.Person, known = Admin(tx)
	} else if token, ok := tokens.Get(tx, hash(secret)); ok && !token.expired(tx) {
		caller.Agent, caller.Run, caller.Question = token.Agent, token.Run, token.Question
		caller.Token, caller.Machine = token.Hash, token.Machine
		caller.Person, known = Get(tx, token.Person.ID)
	}
	if !known {
		return Caller{}, invalidToken()
	}
	return caller, nil
}

func invalidToken() error {
	return fault.New(fault.Unauthenticated, "invalid_token",
		"the token is missing, wrong or revoked; run `coord login`, or get one from `coord token` and put it in COORD_TOKEN or send it as a bearer token")
}

// WatchKeys are the names to watch for a change in Recheck's answer.
func (c Caller) WatchKeys() []string {
	if c.Token == "" {
		return []string{persons.Key(c.Person.ID)}
	}
	return []string{persons.Key(c.Person.ID), tokens.Key(c.Token)}
}

// Recheck refuses a caller who has been removed, or whose token has been revoked or
// has expired, since they were authenticated.
func (c Caller) Recheck(tx *store.Tx) error {
	if token := c.held(tx); !persons.Has(tx, c.Person.ID) || token.Hash != c.Token || token.expired(tx) {
		return invalidToken()
	}
	return nil
}
