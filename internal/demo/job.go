package demo

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/gate"
)

const title = "Drop users.fax"

// job is the nightly job: it does what coord gate does.
type job struct {
	request client.Approval // as it was made
	// withdraw stops the wait. A decision that came first stands.
	withdraw context.CancelFunc
	output   output

	done  chan struct{}
	ended client.Approval // set, with err, before done closes
	err   error
}

func startJob(ctx context.Context, c *client.Client, p project) (*job, error) {
	j := &job{done: make(chan struct{})}
	waiter := gate.Waiter{Client: c, IsAgent: true, Say: func(format string, args ...any) {
		fmt.Fprintf(&j.output, "coord: "+format+"\n", args...)
	}}
	// Through sh, since the scratch folder may be on a noexec mount.
	command := gate.Command{Argv: []string{"sh", scriptFile}, Dir: string(p), Stdout: &j.output, Stderr: &j.output}
	scope, err := command.Scope()
	if err != nil {
		return nil, err
	}
	j.request, err = waiter.Ask(ctx, client.ApprovalRequest{
		Scope: scope, Namespace: "shop", Title: title, Detail: "The column still holds 2 fax numbers, which will be lost.",
	})
	if err != nil {
		return nil, err
	}
	ctx, j.withdraw = context.WithCancel(ctx)
	go func() {
		defer close(j.done)
		j.ended, j.err = waitAndRun(ctx, waiter, j.request, command)
	}()
	return j, nil
}

func (j *job) hasEnded() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

func waitAndRun(ctx context.Context, w gate.Waiter, request client.Approval, command gate.Command) (client.Approval, error) {
	approval, err := w.Wait(ctx, request)
	if err != nil {
		return w.Withdraw(ctx, request)
	}
	ctx = context.WithoutCancel(ctx)
	w.Say("request %s is %s", approval.ID, approval.Status)
	if approval.Note != "" {
		w.Say("note: %s", approval.Note)
	}
	if approval.Status != client.Approved {
		return w.Receive(ctx, approval), nil
	}
	claim, err := w.Spend(ctx, approval, command)
	if err != nil {
		return approval, err
	}
	run, err := claim.Run(ctx, nil)
	return claim.Report(ctx, run), err
}

// output holds what the job writes until the story is ready to show it.
type output struct {
	mu    sync.Mutex
	text  strings.Builder
	taken int
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) contains(text string) bool { return o.count(text) > 0 }

func (o *output) count(text string) int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return strings.Count(o.text.String(), text)
}

// take returns what has been written since the last call.
func (o *output) take() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	fresh := o.text.String()[o.taken:]
	o.taken += len(fresh)
	return fresh
}
