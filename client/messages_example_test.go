package client_test

import (
	"context"
	"fmt"

	"github.com/coordigent/coordigent/client"
)

// One agent writes to another, which reads its mail and says that it has it.
func ExampleClient_Send() {
	ctx := context.Background()
	owner, config, shutDown := exampleGateway()
	defer shutDown()

	orPanic(owner.CreateAgent(ctx, client.NewAgent{Name: "support-bot"}))
	orPanic(owner.CreateAgent(ctx, client.NewAgent{Name: "finance"}))
	orPanic(owner.As("support-bot").Send(ctx, client.NewMessage{To: "finance", Text: "Was refund 1042 paid?"}))

	config.Agent = "finance"
	finance := orPanic(client.New(config))
	for _, stub := range orPanic(finance.Inbox(ctx, "me", true, client.Page{})).Messages {
		fmt.Printf("%s: %s\n", stub.From, orPanic(finance.Message(ctx, stub.MessageID)).Text)
		orPanic(finance.MarkDelivered(ctx, "me", stub.MessageID))
	}
	fmt.Println("waiting:", orPanic(owner.Agent(ctx, "finance")).Waiting)
	// Output:
	// support-bot: Was refund 1042 paid?
	// waiting: 0
}
