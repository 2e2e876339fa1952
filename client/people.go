package client

import (
	"context"
	"net/http"
	"time"
)

// Identity is who the gateway takes the caller for.
type Identity struct {
	Person   string   `json:"person" doc:"The caller, or the owner of the calling agent"`
	Admin    bool     `json:"admin"`
	Accounts []string `json:"accounts" nullable:"false" doc:"The person's chat accounts, such as telegram:111"`
	Agent    *Agent   `json:"agent,omitempty"`
}

// Me says who the caller is.
func (c *Client) Me(ctx context.Context) (Identity, error) {
	return get[Identity](ctx, c, "/api/me", nil)
}

// NewToken asks for a token. The zero value asks for one of the caller's own.
type NewToken struct {
	Person string `json:"person,omitempty" doc:"Someone else; for the admin only"`
	Agent  string `json:"agent,omitempty" doc:"One of the caller's agents. Its token never decides"`
}

// Token is a bearer token.
type Token struct {
	ID        string    `json:"id"`
	Token     string    `json:"token,omitempty" doc:"The secret. It is shown once, when it is made"`
	Person    string    `json:"person"`
	AgentID   string    `json:"agent_id,omitempty"`
	IssuedBy  string    `json:"issued_by"`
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
