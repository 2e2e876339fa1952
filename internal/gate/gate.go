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
	// Cutting a call short could spend the grant without our knowing.
	call, cancel := withGrace(ctx)
	defer cancel()
	spent, err := w.persist(ctx, limit, func() (client.Approval, error) {
		return w.Client.SpendGrant(call, a.ID, client.Spending{Scope: claim.scope, Attempt: claim.attempt})
	})
	switch {
	case err != nil && ctx.Err() != nil:
		claim.disown(ctx, a.ID)
		return Claim{}, ErrInterrupted
	case err != nil:
		return Claim{}, err
	case spent.ID != a.ID || spent.Status != client.Approved || spent.Grant == nil || spent.Grant.SpentAt.IsZero():
		return Claim{}, errors.New("the answer does not show the grant as spent; check that COORD_URL names a gateway, with nothing in between that answers for it")
	}
	claim.approval = spent
	return claim, nil
}

// disown covers a grant that was spent by a call whose answer was lost, so that
// the card does not say for ever that the command has started.
func (c Claim) disown(ctx context.Context, id string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	// If it was not spent, this is refused and there is nothing to put right.
	_, _ = c.waiter.Client.ReportRun(ctx, id, client.Report{Run: client.Run{Error: ErrInterrupted.Error()}, Attempt: c.attempt})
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
	call, cancel := withGrace(ctx)
	defer cancel()
	a, err := w.persist(ctx, time.Now().Add(reportPatience), func() (client.Approval, error) {
		return w.Client.ReportRun(call, c.approval.ID, client.Report{Run: run, Attempt: c.attempt})
	})
	if err != nil {
		w.Say("the card will not show how the command ended: %v", err)
		return c.approval
	}
	return a
}
