package client

import (
	"context"
	"net/http"
)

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

// Ready returns nil if the gateway serves and its store answers. It needs no token.
func (c *Client) Ready(ctx context.Context) error {
	_, err := get[struct{}](ctx, c, "/readyz", nil)
	return err
}
