package client

import (
	"context"
	"net/http"
	"time"
)

// Identity is who the gateway takes the caller for.
type Identity struct {
	Person    string   `json:"person" doc:"The caller, or the owner of the calling agent"`
	Admin     bool     `json:"admin"`
	Accounts  []string `json:"accounts" nullable:"false" doc:"The person's chat accounts, such as telegram:111"`
	Agent     *Agent   `json:"agent,omitempty"`
	MayDecide bool     `json:"may_decide" doc:"False for an agent and a machine, and where only chat decides"`
}

// Me says who the caller is.
func (c *Client) Me(ctx context.Context) (Identity, error) {
	return get[Identity](ctx, c, "/api/me", nil)
}

// NewToken asks for a token. The zero value asks for one of the caller's own.
type NewToken struct {
	Person  string `json:"person,omitempty" doc:"Someone else; for the admin only, until they have logged in"`
	Machine string `json:"machine,omitempty" doc:"A machine's name. Its token serves hooks and a runner, and cannot act as the person"`
	Agent   string `json:"agent,omitempty" doc:"One of the caller's agents. Its token never decides"`
}

// Token is a bearer token.
type Token struct {
	ID        string    `json:"id"`
	Token     string    `json:"token,omitempty" doc:"The secret. It is shown once, when it is made"`
	Person    string    `json:"person"`
	AgentID   string    `json:"agent_id,omitempty"`
	Label     string    `json:"label,omitempty" doc:"Such as login on laptop"`
	IssuedBy  string    `json:"issued_by"`
	ExpiresAt time.Time `json:"expires_at,omitzero" doc:"Only a browser's token expires"`
	CreatedAt time.Time `json:"created_at"`
}

// CreateToken makes a token.
func (c *Client) CreateToken(ctx context.Context, t NewToken) (Token, error) {
	return post[Token](ctx, c, "/api/tokens", t)
}

// Tokens lists the caller's tokens, or everybody's for the admin.
func (c *Client) Tokens(ctx context.Context) (List[Token], error) {
	return get[List[Token]](ctx, c, "/api/tokens", nil)
}

// RevokeToken ends a token.
func (c *Client) RevokeToken(ctx context.Context, id string) (Token, error) {
	return call[Token](ctx, c, request{method: http.MethodDelete, path: path("/api/tokens/%s", id)})
}

// NewPairing asks for a pairing code.
type NewPairing struct {
	Person string `json:"person,omitempty" doc:"Default: the caller. The admin can name anybody, also someone new"`
}

// Pairing is an offer to link whichever chat account sends its code.
type Pairing struct {
	ID          string       `json:"id"`
	Person      string       `json:"person"`
	ExpiresAt   time.Time    `json:"expires_at"`
	Code        string       `json:"code,omitempty" doc:"A secret. It is shown once, when it is made"`
	Invitations []Invitation `json:"invitations,omitempty" doc:"Shown with the code"`
	Account     string       `json:"account,omitempty" doc:"The account that used the code, such as telegram:111"`
	ChangeID    string       `json:"change_id,omitempty" doc:"The code is used, and this change of people waits to be confirmed in chat"`
}

// Invitation is how to use a pairing code on one platform.
type Invitation struct {
	Platform string `json:"platform"`
	Command  string `json:"command" doc:"What to send the bot"`
	Link     string `json:"link,omitempty"`
}

// CreatePairing makes a one-time code.
func (c *Client) CreatePairing(ctx context.Context, p NewPairing) (Pairing, error) {
	return post[Pairing](ctx, c, "/api/pairings", p)
}

// WaitPairing returns a pairing once its code is used, or when wait has passed.
func (c *Client) WaitPairing(ctx context.Context, id string, wait time.Duration) (Pairing, error) {
	query := Page{}.query("wait", wait.String())
	return call[Pairing](ctx, c, request{method: http.MethodGet, path: path("/api/pairings/%s", id), query: query, wait: wait})
}

// Person is someone whom the gateway knows.
type Person struct {
	Name     string   `json:"name"`
	Admin    bool     `json:"admin"`
	Accounts []string `json:"accounts" nullable:"false"`
	Source   string   `json:"source" doc:"How they came: settings, admin, pairing or default"`
	LoggedIn bool     `json:"logged_in" doc:"They have logged in at some time, so nobody else can make their tokens"`
}

// People lists everybody.
func (c *Client) People(ctx context.Context) (List[Person], error) {
	return get[List[Person]](ctx, c, "/api/people", nil)
}

// NewPerson is someone to add.
type NewPerson struct {
	Name     string   `json:"name"`
	Accounts []string `json:"accounts,omitempty" maxItems:"10" doc:"Such as slack:U03 and telegram:333"`
}

// The statuses of a PeopleChange.
const (
	ChangePending = "pending"
	ChangeDone    = "done"
	ChangeRefused = "refused"
	ChangeExpired = "expired"
)

// PeopleChange is a change of people that is done, or has to be confirmed in chat.
type PeopleChange struct {
	ID        string    `json:"id,omitempty" doc:"Only if it has to be confirmed"`
	Person    string    `json:"person,omitempty"`
	Status    string    `json:"status" enum:"pending,done,refused,expired"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
}

// AddPerson adds a person. Check the status.
func (c *Client) AddPerson(ctx context.Context, p NewPerson) (PeopleChange, error) {
	return post[PeopleChange](ctx, c, "/api/people", p)
}

// RemovePerson removes a person, with their tokens, agents and tasks. Check the status.
func (c *Client) RemovePerson(ctx context.Context, name string) (PeopleChange, error) {
	return call[PeopleChange](ctx, c, request{method: http.MethodDelete, path: path("/api/people/%s", name)})
}

// WaitPeopleChange returns a change once it is not pending, or when wait has passed.
func (c *Client) WaitPeopleChange(ctx context.Context, id string, wait time.Duration) (PeopleChange, error) {
	query := Page{}.query("wait", wait.String())
	return call[PeopleChange](ctx, c, request{method: http.MethodGet, path: path("/api/people-changes/%s", id), query: query, wait: wait})
}

// NewLogin asks for a login.
type NewLogin struct {
	Machine string `json:"machine,omitempty" doc:"Its name, to show to the person"`
}

// Login is a login that a person confirms in chat. All but its PeopleChange is
// shown once, when it starts.
type Login struct {
	PeopleChange

	Code     string       `json:"code,omitempty"`
	Commands []Invitation `json:"commands,omitempty" doc:"How to send the code"`
	Token    string       `json:"token,omitempty" doc:"A secret. It works once the status is done"`
	TokenID  string       `json:"token_id,omitempty"`
}

// StartLogin needs no token.
func (c *Client) StartLogin(ctx context.Context, l NewLogin) (Login, error) {
	return post[Login](ctx, c, "/api/logins", l)
}

// Login says where a login stands. It needs no token.
func (c *Client) Login(ctx context.Context, id string) (Login, error) {
	return get[Login](ctx, c, path("/api/logins/%s", id), nil)
}

// LogIn returns a new token of the caller's, and ends any that the admin made for them.
func (c *Client) LogIn(ctx context.Context, l NewLogin) (Token, error) {
	return post[Token](ctx, c, "/api/me/login", l)
}

// Wakers are those who can wake an agent, beside its owner.
type Wakers struct {
	People []string `json:"people" nullable:"false"`
}

// Wakers lists who else can wake an agent of the caller's, or "all" of them.
func (c *Client) Wakers(ctx context.Context, agent string) (Wakers, error) {
	return get[Wakers](ctx, c, path("/api/agents/%s/wakers", agent), nil)
}

// AddWaker lets a person and their agents wake an agent of the caller's, or "all".
func (c *Client) AddWaker(ctx context.Context, agent, person string) (Wakers, error) {
	return call[Wakers](ctx, c, request{method: http.MethodPut, path: path("/api/agents/%s", agent) + path("/wakers/%s", person)})
}

// RemoveWaker undoes AddWaker.
func (c *Client) RemoveWaker(ctx context.Context, agent, person string) (Wakers, error) {
	return call[Wakers](ctx, c, request{method: http.MethodDelete, path: path("/api/agents/%s", agent) + path("/wakers/%s", person)})
}

// Health is the gateway's own account of whether it works.
type Health struct {
	Version   string   `json:"version"`
	Store     string   `json:"store" doc:"embedded or redis"`
	Platforms []string `json:"platforms" nullable:"false" doc:"The chat platforms that are set up"`
	Checks    []Check  `json:"checks" nullable:"false"`
}

// Check is one finding about a gateway.
type Check struct {
	Level string `json:"level" enum:"ok,warning,problem"`
	Text  string `json:"text"`
	Fix   string `json:"fix,omitempty"`
}

// Health has the gateway check its store, its bots and its undelivered posts.
func (c *Client) Health(ctx context.Context) (Health, error) {
	return call[Health](ctx, c, request{method: http.MethodGet, path: "/api/health", wait: callTimeout})
}
