package driver

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/client"
)

// parkedStatus is what `coord gate` exits with when it parks, and so what a script
// that stops there does.
const parkedStatus = 75

// driveCommand gives a shell line the prompt on stdin, and takes its stdout as the
// answer. It has no session, and nothing can hold it to reading.
func driveCommand(ctx context.Context, job Job) (string, error) {
	job.Run.Restarted = job.StartedAt
	stdout := &head{limit: maxStdout}
	err := job.process("").run(ctx, strings.NewReader(job.Prompt), stdout)
	if failure, ok := errors.AsType[*exitError](err); ok && failure.status == parkedStatus && hasAsked(ctx, job) {
		err = nil
	}
	return stdout.String(), err
}

// hasAsked tells parking from a program's own status 75. The request may already
// have its outcome, which then waits as mail.
func hasAsked(ctx context.Context, job Job) bool {
	if me, err := job.Gateway.Me(ctx); errors.Is(err, client.ErrUnavailable) || err == nil && me.Agent != nil && me.Agent.State == "waiting" {
		return true
	}
	mail, _ := job.Gateway.Mail(ctx)
	return slices.ContainsFunc(mail.Messages, func(m client.Message) bool { return m.Kind == "decision" })
}
