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
