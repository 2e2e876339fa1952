package client

import "context"

// Ready returns nil if the gateway serves and its store answers. It needs no token.
func (c *Client) Ready(ctx context.Context) error {
	_, err := get[struct{}](ctx, c, "/readyz", nil)
	return err
}
