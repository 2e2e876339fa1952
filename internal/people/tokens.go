package people

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/shortid"
	"github.com/coordigent/coordigent/internal/store"
)

// Token is what is kept of a bearer token. The secret itself is not.
type Token struct {
	Hash      string    `json:"hash"`
	Person    Ref       `json:"person"`
	Agent     string    `json:"agent,omitempty"` // the token is this agent's, and has only its rights
	Run       string    `json:"run,omitempty"`   // as in Caller
	Question  string    `json:"question,omitempty"`
	IssuedBy  string    `json:"issued_by"`
	CreatedAt time.Time `json:"created_at"`
}

// ID names the token in lists, and says nothing of its secret.
func (t Token) ID() string { return t.Hash[:min(len(t.Hash), 12)] }

const (
	tokens    = store.Table[string, Token]("token")
	allTokens = store.Index("tokens")
)

// NewSecret returns a fresh bearer token.
func NewSecret() string { return "coord_" + rand.Text() }

func hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// SameSecret compares only hashes, so the time it takes says nothing of either.
func SameSecret(a, b string) bool { return a != "" && hash(a) == hash(b) }

// IssueToken makes a token for the agent that the caller acts as, or else for
// the named person, or else for the caller. Only the admin can name another.
func IssueToken(tx *store.Tx, caller Caller, person string) (token Token, secret string, err error) {
	issuer := caller
	if caller.OnBehalf {
		issuer.Agent = ""
	}
	if err := issuer.RequirePerson("make a token"); err != nil {
		return token, "", err
	}
	holder := caller.Person
	if person != "" && cleanName(person) != holder.Name {
		if err := caller.RequireAdmin("make a token for someone else"); err != nil {
			return token, "", err
		}
		if holder, err = Find(tx, person); err != nil {
			return token, "", err
		}
	}
	secret = NewSecret()
	token = Token{Hash: hash(secret), Person: holder.Ref(), Agent: caller.Agent, IssuedBy: caller.Person.Name, CreatedAt: tx.Now()}
	tokens.Put(tx, token.Hash, token)
	allTokens.Add(tx, token.Hash)
	return token, secret, nil
}

// LendToken makes secret a run's token, until TakeBack. It is in no list, and
// only Person, Agent, Run and Question of t are read.
func LendToken(tx *store.Tx, secret string, t Token) Token {
	t.Hash, t.CreatedAt = hash(secret), tx.Now()
	tokens.Put(tx, t.Hash, t)
	return t
}

// TokenWith returns the token whose secret this is.
func TokenWith(tx *store.Tx, secret string) (Token, bool) { return tokens.Get(tx, hash(secret)) }

// TakeBack ends a token that was lent.
func TakeBack(tx *store.Tx, hash string) { tokens.Delete(tx, hash) }

// Authenticate returns the caller that a bearer token stands for.
func Authenticate(tx *store.Tx, secret, adminSecret string) (Caller, error) {
	var (
		caller = Caller{Via: ViaAPI}
		known  bool
	)
	if SameSecret(secret, adminSecret) {
		caller.Person, known = Admin(tx)
	} else if token, ok := tokens.Get(tx, hash(secret)); ok {
		caller.Agent, caller.Run, caller.Question = token.Agent, token.Run, token.Question
		caller.Person, known = Get(tx, token.Person.ID)
	}
	if !known {
		return Caller{}, fault.New(fault.Unauthenticated, "invalid_token",
			"the token is missing, wrong or revoked; get one from `coord token`, and put it in COORD_TOKEN or send it as a bearer token")
	}
	return caller, nil
}

// Tokens lists the caller's tokens, oldest first. The admin sees everybody's.
func Tokens(tx *store.Tx, caller Caller) ([]Token, error) {
	if err := caller.RequirePerson("manage tokens"); err != nil {
		return nil, err
	}
	list := slices.DeleteFunc(tokens.All(tx, allTokens.Peek(tx, store.Span{}).Members), func(t Token) bool {
		return t.Person.ID != caller.Person.ID && !caller.Person.Admin
	})
	slices.SortFunc(list, func(a, b Token) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return list, nil
}

// RevokeToken ends a token that Tokens lists.
func RevokeToken(tx *store.Tx, caller Caller, id string) (Token, error) {
	list, err := Tokens(tx, caller)
	if err != nil {
		return Token{}, err
	}
	i := slices.IndexFunc(list, func(t Token) bool { return t.ID() == shortid.Clean(id) })
	if i < 0 {
		return Token{}, fault.New(fault.NotFound, "token_not_found", "you have no token with that id; `coord token list` shows the ids")
	}
	tokens.Delete(tx, list[i].Hash)
	allTokens.Remove(tx, list[i].Hash)
	return list[i], nil
}
