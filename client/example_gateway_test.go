package client_test

import (
	"context"
	"log/slog"
	"os"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/gateway"
)

// exampleGateway starts a gateway for the occasion, and returns its admin's client.
// A real program is given a URL and a token.
func exampleGateway() (_ *client.Client, _ client.Config, shutDown func()) {
	const token = "a-token-for-the-examples-only-0123456789"
	ctx, stop := context.WithCancel(context.Background())
	home := orPanic(os.MkdirTemp("", "coord"))
	environ := []string{"COORD_HOME=" + home, "COORD_LISTEN=127.0.0.1:0", "COORD_ADMIN_TOKEN=" + token}
	g := orPanic(gateway.Start(ctx, orPanic(gateway.LoadSettings(ctx, environ, "")), slog.New(slog.DiscardHandler)))
	config := client.Config{URL: g.URL(), Token: token}
	return orPanic(client.New(config)), config, func() {
		stop()
		orPanic(g, g.Wait())
		orPanic(home, os.RemoveAll(home))
	}
}

func orPanic[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
