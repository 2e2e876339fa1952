package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/command"
	"github.com/coordigent/coordigent/internal/gate"
)

// The exit statuses.
const (
	exitRefused       = 1
	exitUsage         = 2
	exitUnreachable   = 69
	exitNoDecision    = 75 // expired or withdrawn
	exitDenied        = 77
	exitNotExecutable = 126
	exitNotFound      = 127
)

// exit ends the command with a status, and nothing more to say.
type exit int

func (e exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// usageError is a mistake in the arguments that a command found for itself.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// finish reports an error and returns the exit status.
func (a *app) finish(cmd *cobra.Command, err error) int {
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exit](err); ok {
		return int(status)
	}
	refusal, refused := errors.AsType[*client.Error](err)
	_, misused := errors.AsType[usageError](err)
	if refused && a.json {
		_ = a.printJSON(refusal) // the same goes to stderr
	}
	a.say("%s", strings.TrimSpace(err.Error()))
	switch {
	case misused || !a.running:
		a.say("see `%s --help`", cmd.CommandPath())
		return exitUsage
	case errors.Is(err, gate.ErrInterrupted):
		return exitNoDecision
	case errors.Is(err, client.ErrUnavailable):
		if !refused {
			a.say("start it with `coord serve`, or set COORD_URL to where it runs")
		}
		return exitUnreachable
	case errors.Is(err, command.ErrNotFound):
		return exitNotFound
	case errors.Is(err, command.ErrNotExecutable):
		return exitNotExecutable
	}
	return exitRefused
}
