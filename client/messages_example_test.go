package client_test

import (
	"context"
	"fmt"
	"log/slog"
	"os"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/gateway"
)

// One agent writes to another, which reads its mail and says that it has it.
func ExampleClient_Send() {
	ctx, stop := context.WithCancel(context.Background())

	// A gateway for the occasion. A real program is given a URL and a token.
	const token = "a-token-for-this-example-only-0123456789"
	home := orPanic(os.MkdirTemp("", "coord"))
	defer os.RemoveAll(home) //nolint:errcheck // only litter if it fails
	environ := []string{"COORD_HOME=" + home, "COORD_LISTEN=127.0.0.1:0", "COORD_ADMIN_TOKEN=" + token}
	g := orPanic(gateway.Start(ctx, orPanic(gateway.LoadSettings(ctx, environ, "")), slog.New(slog.DiscardHandler)))
	defer g.Wait() //nolint:errcheck // the example is over
	defer stop()

	owner := orPanic(client.New(client.Config{URL: g.URL(), Token: token}))
	orPanic(owner.CreateAgent(ctx, client.NewAgent{Name: "support-bot"}))
	orPanic(owner.CreateAgent(ctx, client.NewAgent{Name: "finance"}))
	orPanic(owner.As("support-bot").Send(ctx, client.NewMessage{To: "finance", Text: "Was refund 1042 paid?"}))

	finance := orPanic(client.New(client.Config{URL: g.URL(), Token: token, Agent: "finance"}))
	for _, stub := range orPanic(finance.Inbox(ctx, "me", true, client.Page{})).Messages {
		fmt.Printf("%s: %s\n", stub.From, orPanic(finance.Message(ctx, stub.MessageID)).Text)
		orPanic(finance.MarkDelivered(ctx, "me", stub.MessageID))
	}
	fmt.Println("waiting:", orPanic(owner.Agent(ctx, "finance")).Waiting)
	// Output:
	// support-bot: Was refund 1042 paid?
	// waiting: 0
}

func orPanic[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
