package client_test

import (
	"context"
	"fmt"
	"time"

	"github.com/coordigent/coordigent/client"
)

// A Go program is an agent that others can ask, with no coding client and no runner.
func ExampleClient_Serve() {
	ctx, stop := context.WithCancel(context.Background())
	c, _, shutDown := exampleGateway()
	defer shutDown()

	orPanic(c.CreateAgent(ctx, client.NewAgent{Name: "calendar", Client: "program"}))
	served := make(chan error)
	go func() {
		served <- c.Serve(ctx, "calendar", func(_ context.Context, a client.Assignment) (string, error) {
			day, err := time.Parse(time.DateOnly, a.Message.Text)
			return "That is a " + day.Weekday().String() + ".", err
		})
	}()

	answer := orPanic(c.Ask(ctx, "calendar", "2030-01-01"))
	fmt.Printf("%s: %s\n", answer.From, answer.Reply)
	stop()
	fmt.Println("stopped:", <-served)
	// Output:
	// default/calendar: That is a Tuesday.
	// stopped: <nil>
}
