package client

import (
	"context"
	"time"
)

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
