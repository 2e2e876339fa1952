package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/gate"
	"github.com/coordigent/coordigent/internal/handoff"
	"github.com/coordigent/coordigent/internal/policy"
	"github.com/coordigent/coordigent/internal/repo"
	"github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/safetext"
	"github.com/coordigent/coordigent/internal/timers"
)

// requestFlags are the flags that describe a request.
type requestFlags struct {
	client.ApprovalRequest

	expires string
	given   func(flag string) bool
}

func (f *requestFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	f.given = flags.Changed
	flags.SetInterspersed(false) // what follows the command's name is the command's
	flags.StringVar(&f.Title, "title", "", "what the request is for (default: the command)")
	flags.StringVar(&f.Detail, "detail", "", "why, for the approver to read")
	flags.StringVar(&f.expires, "expires", "24h", "the `TIME` that the approver has, such as 90m or 7d")
	flags.StringSliceVar(&f.Approvers, "approvers", nil, "the `PEOPLE` and groups who may decide (default: the gateway's approvers)")
	flags.IntVar(&f.Quorum, "quorum", 1, "how many of them must approve; any one may deny")
	flags.BoolVar(&f.NotOwner, "not-owner", false, "keep the agent's owner from approving")
	flags.StringVar(&f.RemindEvery, "remind-every", "", "the `TIME` between reminders, or off (default: the gateway's)")
	flags.StringSliceVar(&f.EscalateTo, "escalate-to", nil, "further `PEOPLE` to ask if it waits long (default: the gateway's)")
	flags.StringVar(&f.EscalateAfter, "escalate-after", "", "the `TIME` until then, or off (default: the gateway's, or halfway to the deadline)")
	flags.StringVar(&f.Key, "key", "", "asking again with the same key joins the same request")
}

// request completes the flags for a scope, which may be empty.
func (f *requestFlags) request(scope client.Scope) (client.ApprovalRequest, error) {
	r := f.ApprovalRequest
	life, err := timers.ParseDuration(f.expires)
	r.Scope, r.Namespace = scope, repo.Namespace(".")
	if f.given("expires") { // otherwise a rule may allow longer
		r.ExpiresIn = life.String()
	}
	_, remindErr := policy.ParseInterval(f.RemindEvery)
	_, escalateErr := policy.ParseInterval(f.EscalateAfter)
	// Masked before it is cut, since half a secret no longer looks like one.
	r.Title = cmp.Or(r.Title, richtext.Cut(safetext.Mask(scope.Action), 80))
	switch {
	case r.Title == "":
		return r, usagef("say what the request is for, with --title")
	case err != nil || life == 0:
		return r, usagef("--expires is %.40q; give a length of time with its unit, such as 90m, 24h or 7d", f.expires)
	case remindErr != nil:
		return r, usagef("for --remind-every, %v", remindErr)
	case escalateErr != nil:
		return r, usagef("for --escalate-after, %v", escalateErr)
	case f.Quorum < 1:
		return r, usagef("--quorum must be at least 1")
	// An unset shell variable must not quietly loosen the request.
	case f.given("approvers") && len(f.Approvers) == 0:
		return r, usagef("--approvers is empty; name someone, or leave it out")
	case f.given("escalate-to") && len(f.EscalateTo) == 0:
		return r, usagef("--escalate-to is empty; name someone, or leave it out")
	case f.given("key") && f.Key == "":
		return r, usagef("--key is empty; give one, or leave it out")
	}
	return r, nil
}

func (a *app) gateCommand() *cobra.Command {
	var flags requestFlags
	cmd := &cobra.Command{
		Use:   "gate [flags] -- COMMAND...",
		Short: "Run a command once, if a person approves",
		Long: `Ask a person, wait for their answer, and run the command once if they approve.

The approval covers the exact command line, this folder, and the content of the
scripts that the command names. The wait outlasts gateway restarts. Ctrl-C
withdraws the request. The gateway's policy may add approvers, or refuse.

The exit status is the command's own, or: 77 denied, 75 expired or withdrawn,
69 gateway unreachable, 1 refused (such as a key whose approval is spent).`,
		Example: `coord gate --title "Drop users.fax" -- ./migrate.sh`,
		Args:    takesCommand(1),
		RunE: a.calling(func(ctx context.Context, c *client.Client, argv []string) error {
			return a.gate(ctx, c, &flags, gate.Command{Argv: argv, Dir: ".", Stdin: a.stdin, Stdout: a.stdout, Stderr: a.stderr})
		}),
	}
	flags.addTo(cmd)
	return a.withAs(cmd)
}

func (a *app) gate(ctx context.Context, c *client.Client, flags *requestFlags, command gate.Command) error {
	scope, err := command.Scope()
	if err != nil {
		return err
	}
	request, err := flags.request(scope)
	if err != nil {
		return err
	}
	signals := catchSignals()
	defer signals.release()
	waiting, stopWaiting := signals.until(ctx)
	defer stopWaiting()

	w := a.newWaiting(c, true)
	approval, err := w.askAndWait(waiting, request)
	if err != nil {
		return err
	}
	if approval.Status != client.Approved {
		return a.gateResult(w.Receive(ctx, approval), outcomeStatus(approval))
	}
	if request.Key == "" && a.ranInEarlierRun(approval) {
		w.say("the command ran before this run was parked, with exit status %d, and is not run again", approval.Run.ExitCode)
		return a.gateResult(approval, approval.Run.ExitCode)
	}
	claim, err := w.Spend(waiting, approval, command)
	if err != nil {
		return fmt.Errorf("the command was not run: %w", err)
	}

	// From here on, signals are the command's.
	running := signals.handOver(ctx, waiting, stopWaiting)
	run, err := claim.Run(running, signals.c)
	reporting, stopReporting := signals.until(ctx)
	defer stopReporting()
	approval = claim.Report(reporting, run)
	if err != nil {
		return fmt.Errorf("the command was not run: %w", err)
	}
	return a.gateResult(approval, run.ExitCode)
}

// ranInEarlierRun reports whether a script that was parked at a later gate has come
// back through this one, whose command it has seen to its end.
func (a *app) ranInEarlierRun(approval client.Approval) bool {
	run, _ := handoff.RunOf(a.getenv)
	return approval.Run != nil && approval.Run.Error == "" && approval.Grant != nil && approval.Grant.SpentAt.Before(run.Restarted)
}

// gateResult ends a gate. Its stdout is the command's, but for a last line
// under --json.
func (a *app) gateResult(approval client.Approval, status int) error {
	return cmp.Or[error](a.result(approval, func() {}), exit(status))
}

func outcomeStatus(approval client.Approval) int {
	switch approval.Status {
	case client.Approved:
		return 0
	case client.Denied:
		return exitDenied
	default:
		return exitNoDecision
	}
}
