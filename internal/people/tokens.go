package people

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"time"

	"github.com/coordigent/coordigent/internal/audit"
	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/shortid"
	"github.com/coordigent/coordigent/internal/store"
)

// Token is what is kept of a bearer token. The secret itself is not.
type Token struct {
	Hash     string `json:"hash"`
	Person   Ref    `json:"person"`
	Agent    string `json:"agent,omitempty"` // the token is this agent's, and has only its rights
	Run      string `json:"run,omitempty"`   // as in Caller
	Question string `json:"question,omitempty"`
	// Machine says that it is for a machine's hooks and runner: it serves the
	// person's agents, and cannot act as the person.
	Machine bool `json:"machine,omitempty"`
	// Inviter is the admin who made it for the person, or made one that it stems from.
	Inviter ID `json:"inviter,omitempty"`
	// Line holds the ids of the tokens that it stems from, which may have ended.
	Line      []string  `json:"line,omitempty"`
	Label     string    `json:"label,omitempty"`
	IssuedBy  string    `json:"issued_by"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at,omitzero"` // only a browser's does, and what stems from that
}

// ID names the token in lists, and says nothing of its secret.
func (t Token) ID() string { return t.Hash[:min(len(t.Hash), 12)] }

// invited reports whether the admin may have a copy.
func (t Token) invited() bool { return t.Inviter != "" || t.IssuedBy != t.Person.Name }

// stemsFrom reports whether t has that id, or came of the token that has.
func (t Token) stemsFrom(id string) bool { return t.ID() == id || slices.Contains(t.Line, id) }

// held returns the token that the caller came with. It is zero for the admin's,
// and in chat.
func (c Caller) held(tx *store.Tx) (token Token) {
	if c.Token != "" {
		token, _ = tokens.Get(tx, c.Token)
	}
	return token
}

// heirsLine is the Line of a token that is made with t.
func (t Token) heirsLine() []string {
	if t.Hash == "" {
		return nil
	}
	return append(slices.Clip(t.Line), t.ID())
}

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

// NewToken says whom a token is for. The zero value is the caller.
type NewToken struct {
	Person  string
	Machine string // the name of a machine of the caller's
}

// IssueToken makes a token for the agent that the caller acts as, or else as want
// says. Only the admin can name another person, and only to let them in: once they
// have logged in or paired, nobody else can come by their rights.
func (t *Team) IssueToken(tx *store.Tx, caller Caller, want NewToken) (token Token, secret string, err error) {
	issuer := caller
	if caller.OnBehalf {
		issuer.Agent = ""
	}
	// A token that is being revoked must not leave a new one behind.
	if err := cmp.Or(issuer.RequirePerson("make a token"), caller.Recheck(tx)); err != nil {
		return token, "", err
	}
	holder := caller.Person
	if want.Person != "" && cleanName(want.Person) != holder.Name {
		if holder, err = invitee(tx, caller, want.Person); err != nil {
			return token, "", err
		}
	}
	secret = NewSecret()
	parent := caller.held(tx)
	token = Token{Hash: hash(secret), Person: holder.Ref(), Agent: caller.Agent, Inviter: parent.Inviter, Line: parent.heirsLine()}
	if holder.ID != caller.Person.ID {
		token.Inviter = caller.Person.ID
	}
	if want.Machine != "" {
		token.Machine, token.Label = true, "hooks on "+machineName(want.Machine)
	}
	token = keep(tx, issuer, token)
	if holder.ID != caller.Person.ID {
		t.tell(tx, holder, "%s has made a token that acts as you. Run `coord login`: that ends it, and nobody else can make another.", caller.Person.Name)
	}
	return token, secret, nil
}

func invitee(tx *store.Tx, caller Caller, name string) (Person, error) {
	if err := caller.RequireAdmin("make a token for someone else"); err != nil {
		return Person{}, err
	}
	person, err := Find(tx, name)
	if person.LoggedIn || slices.ContainsFunc(person.Accounts, func(a Account) bool { return a.Source == FromPairing }) {
		return Person{}, fault.New(fault.Forbidden, "own_login",
			"%s has logged in or paired, so only they can make their tokens, with `coord login`. If they have lost every way in, remove them and add them again", person.Name)
	}
	return person, err
}

// keep stores a token that is listed. It expires no later than the one that it is
// made with, or that one's limit would mean nothing.
func keep(tx *store.Tx, by Caller, token Token) Token {
	if limit := by.held(tx).ExpiresAt; !limit.IsZero() {
		token.ExpiresAt = limit
	}
	token.IssuedBy, token.CreatedAt = by.Person.Name, tx.Now()
	tokens.Put(tx, token.Hash, token)
	allTokens.Add(tx, token.Hash)
	by.Audit(tx, token.entry("token.issued", details{"label": token.Label}))
	return token
}

func revoke(tx *store.Tx, by Caller, token Token, why string) {
	tokens.Delete(tx, token.Hash)
	allTokens.Remove(tx, token.Hash)
	by.Audit(tx, token.entry("token.revoked", details{"reason": why}))
}

func revokeAll(tx *store.Tx, by Caller, why string, match func(Token) bool) {
	for _, token := range tokens.All(tx, allTokens.Range(tx, store.Span{}).Members) {
		if match(token) {
			revoke(tx, by, token, why)
		}
	}
}

func (t Token) entry(kind string, detail details) audit.Entry {
	detail["id"], detail["person"] = t.ID(), t.Person.Name
	maps.DeleteFunc(detail, func(_, text string) bool { return text == "" })
	return audit.Entry{Kind: kind, Agent: t.Agent, OwnerID: string(t.Person.ID), Detail: detail}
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

// Tokens lists the caller's tokens, oldest first. The admin sees everybody's.
func Tokens(tx *store.Tx, caller Caller) ([]Token, error) {
	if err := caller.RequirePerson("manage tokens"); err != nil {
		return nil, err
	}
	list := slices.DeleteFunc(tokens.All(tx, allTokens.Peek(tx, store.Span{}).Members), func(t Token) bool {
		return t.expired(tx) || t.Person.ID != caller.Person.ID && !caller.Person.Admin
	})
	slices.SortFunc(list, func(a, b Token) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return list, nil
}

// RevokeToken ends a token that Tokens lists, and all that stem from it, even if it
// has itself ended. A caller whose own token is among those spares it and its
// heirs, so logging out ends no other. A machine's token can end itself.
func RevokeToken(tx *store.Tx, caller Caller, id string) (Token, error) {
	list, err := Tokens(tx, caller)
	if caller.Machine && caller.Agent == "" && caller.Shell == "" {
		list, err = tokens.All(tx, []string{caller.Token}), nil
	}
	if err != nil {
		return Token{}, err
	}
	id = shortid.Clean(id)
	own := caller.held(tx)
	ends := func(t Token) bool {
		return t.ID() == id || t.stemsFrom(id) && (!own.stemsFrom(id) || !t.stemsFrom(own.ID()))
	}
	i := slices.IndexFunc(list, func(t Token) bool { return t.ID() == id })
	if i < 0 {
		i = slices.IndexFunc(list, ends)
	}
	if i < 0 {
		return Token{}, fault.New(fault.NotFound, "token_not_found", "you have no token with that id; `coord token list` shows the ids")
	}
	revoke(tx, caller, list[i], "")
	revokeAll(tx, caller, "it stems from token "+id, func(t Token) bool { return t.Hash != list[i].Hash && ends(t) })
	return list[i], nil
}
