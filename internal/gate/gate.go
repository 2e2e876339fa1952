// Package gate is the waiting side of an approval: it holds until a request
// ends, spends the grant, and runs the command once.
package gate

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"reflect"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/command"
)

// reportPatience is how long a finished command's exit waits for the gateway.
const reportPatience = 30 * time.Second

// ErrInterrupted matches the error of a wait that a signal ended.
var ErrInterrupted = errors.New("interrupted")

// Command is what a gate runs.
type Command struct {
	Argv   []string
	Dir    string
	Stdin  io.Reader
	Stdout io.Writer
	Stderr io.Writer
}

// Scope says what an approval of the command would cover, as things stand.
func (c Command) Scope() (client.Scope, error) {
	d, err := command.Describe(c.Argv, c.Dir)
	scope := client.Scope{Action: d.Line, Dir: d.Dir}
	for _, script := range d.Scripts {
		scope.Scripts = append(scope.Scripts, client.Script(script))
	}
	return scope, err
}

// Claim is a spent grant: this process's right to run the command, once.
type Claim struct {
	waiter   Waiter
	approval client.Approval
	command  Command
	scope    client.Scope
	attempt  string
}

// Spend claims an approved request's grant for the command as it is now. The
// gateway refuses if that is not what was approved.
func (w Waiter) Spend(ctx context.Context, a client.Approval, c Command) (Claim, error) {
	claim := Claim{waiter: w, command: c, attempt: rand.Text()}
	var err error
	if claim.scope, err = c.Scope(); err != nil {
		// The program is gone. Saying so voids the grant, and the card tells why.
		claim.scope = client.Scope{Action: a.Action, Dir: a.Dir, Scripts: []client.Script{{Path: "?", SHA256: noContent}}}
	}
	limit := giveUpAt(a)
	if a.Grant != nil {
		limit = a.Grant.LapsesAt
	}
	claim.approval, err = w.persist(ctx, limit, func() (client.Approval, error) {
		// Cutting this call short could spend the grant without our knowing.
		return w.Client.SpendGrant(context.WithoutCancel(ctx), a.ID, client.Spending{Scope: claim.scope, Attempt: claim.attempt})
	})
	return claim, err
}

const noContent = "0000000000000000000000000000000000000000000000000000000000000000"

// Run runs the command, unless ctx has ended or a script has changed since the
// grant was spent, and passes signals on to it.
func (c Claim) Run(ctx context.Context, signals <-chan os.Signal) (client.Run, error) {
	scope, err := c.command.Scope()
	switch {
	case err != nil:
	case ctx.Err() != nil:
		err = ErrInterrupted
	case !reflect.DeepEqual(scope, c.scope):
		err = errors.New("a script changed as the command was about to start")
	default:
		var result command.Result
		if result, err = command.Run(c.command.Argv, c.command.Dir, c.command.Stdin, c.command.Stdout, c.command.Stderr, signals); err == nil {
			return client.Run{ExitCode: result.ExitCode, Signal: result.Signal}, nil
		}
	}
	return client.Run{Error: err.Error()}, err
}

// Report tells the request's thread how the command ended.
func (c Claim) Report(ctx context.Context, run client.Run) client.Approval {
	w := c.waiter
	a, err := w.persist(ctx, time.Now().Add(reportPatience), func() (client.Approval, error) {
		return w.Client.ReportRun(context.WithoutCancel(ctx), c.approval.ID, client.Report{Run: run, Attempt: c.attempt})
	})
	if err != nil {
		w.Say("the card will not show how the command ended: %v", err)
		return c.approval
	}
	return a
}
