package people

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/coordigent/coordigent/internal/audit"
	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/shortid"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
)

const (
	loginLife     = 5 * time.Minute
	loginCodeHalf = 4
)

// loginCodes leads from the hash of a code that nobody has sent yet to its login.
const loginCodes = store.Table[string, ChangeID]("login-code")

// Terminal is where a login comes from.
type Terminal struct {
	Machine string `json:"machine"` // its own word
	Address string `json:"address"` // as the gateway sees it
}

func (t Terminal) details() details { return details{"machine": t.Machine, "address": t.Address} }

// machineName leaves of a stranger's text only what cannot pass for the bot's own
// words, or become a link.
func machineName(text string) string {
	const longest = 40
	host, _, _ := strings.Cut(strings.ToLower(text), ".")
	name := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || r == '-' {
			return r
		}
		return -1
	}, host)
	return cmp.Or(name[:min(len(name), longest)], "unnamed")
}

// StartLogin is for anybody. The secret is no token until a person sends the code
// to the bot, and then confirms what they are shown.
func StartLogin(tx *store.Tx, from Terminal) (login Change, code, secret string, err error) {
	if err := loginStarts.check(tx, from.Address); err != nil {
		return login, "", "", err
	}
	loginStarts.count(tx, from.Address)
	from.Machine = machineName(from.Machine)
	code, secret = shortid.New(loginCodeHalf)+"-"+shortid.New(loginCodeHalf), NewSecret()
	login = storeChange(tx, Change{Kind: loggingIn, Terminal: from, Token: hash(secret)}, loginLife)
	loginCodes.Put(tx, loginCodeKey(code), login.ID)
	timers.Forget(tx, loginCodes.Key(loginCodeKey(code)), loginLife)
	return login, code, secret, nil
}

func loginCodeKey(code string) string { return hash(strings.ReplaceAll(shortid.Clean(code), "-", "")) }

// GetLogin returns a login to whoever has its id.
func GetLogin(tx *store.Tx, id ChangeID) (Change, error) {
	login, _ := loadChange(tx, id)
	if login.Kind != loggingIn {
		return Change{}, fault.New(fault.NotFound, "login_not_found", "there is no such login; `coord login` starts one")
	}
	return login, nil
}

// ClaimLogin spends a code that the caller has sent in chat, and asks them, and
// them alone, to confirm the login.
func (t *Team) ClaimLogin(tx *store.Tx, caller Caller, code string) error {
	sender := string(caller.Person.ID)
	if err := cmp.Or(ChatOnly.Allow(caller, "confirm a login"), wrongCodes.check(tx, sender)); err != nil {
		return err
	}
	id, _ := loginCodes.Get(tx, loginCodeKey(code))
	login, _ := loadChange(tx, id)
	if login.Status != Pending {
		return wrongCode(tx, sender, "coord login")
	}
	loginCodes.Delete(tx, loginCodeKey(code))
	login.Confirmer, login.Name = caller.Person.ID, caller.Person.Name
	changes.Put(tx, login.ID, login)
	t.put(tx, caller.Person, login)
	return nil
}

func (c Change) loginQuestion() string {
	return fmt.Sprintf("Log a terminal in as %s? It calls itself `%s`, and asked from `%s` at %s. "+
		"It will be able to read your agents' mail, prompt them, and act as you. "+
		"Confirm only if you ran `coord login` yourself just now. If anybody sent you this code, refuse.",
		c.Name, c.Terminal.Machine, c.Terminal.Address, c.CreatedAt.UTC().Format("15:04 UTC"))
}

// LogIn gives a caller who has a token a new one, which nobody else has seen.
func (t *Team) LogIn(tx *store.Tx, caller Caller, from Terminal) (token Token, secret string, err error) {
	if err := caller.RequirePerson("log in"); err != nil {
		return token, "", err
	}
	// Of two logins with one invitation, the second finds it ended.
	if err := caller.Recheck(tx); err != nil {
		return token, "", err
	}
	from.Machine, secret = machineName(from.Machine), NewSecret()
	return t.logIn(tx, caller, hash(secret), from), secret, nil
}

// logIn also ends the tokens that the admin may have a copy of.
func (t *Team) logIn(tx *store.Tx, by Caller, secretHash string, from Terminal) Token {
	person, _ := Get(tx, by.Person.ID)
	token := Token{Hash: secretHash, Person: person.Ref(), Label: "login on " + from.Machine}
	if parent := by.held(tx); !parent.invited() {
		token.Line = parent.heirsLine()
	}
	if !person.LoggedIn {
		person.LoggedIn = true
		persons.Put(tx, person.ID, person)
	}
	revokeAll(tx, by, "its holder logged in", func(token Token) bool { return token.Person.ID == person.ID && token.invited() })
	by.Audit(tx, audit.Entry{Kind: "login.confirmed", Detail: from.details()})
	token = keep(tx, by, token)
	t.tell(tx, person, "You are logged in on `%s`. If that is not your doing, run `coord token revoke %s`, or have the admin do so.", from.Machine, token.ID())
	return token
}
