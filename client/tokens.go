package client

import (
	"context"
	"net/http"
	"time"
)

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

// Ticket signs one browser in to the gateway's website, at /sign-in?ticket=.
type Ticket struct {
	Ticket    string    `json:"ticket" maxLength:"100"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	PublicURL string    `json:"public_url,omitempty" doc:"The gateway's outside address, if it has one"`
}

// CreateTicket makes a ticket for the calling person. It works once, within 5 minutes.
func (c *Client) CreateTicket(ctx context.Context) (Ticket, error) {
	return post[Ticket](ctx, c, "/api/tickets", nil)
}

// RedeemTicket spends a ticket on a token that lasts 30 days. It needs no token.
func (c *Client) RedeemTicket(ctx context.Context, ticket string) (Token, error) {
	return post[Token](ctx, c, "/api/tickets/redeem", Ticket{Ticket: ticket})
}
