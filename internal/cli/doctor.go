package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/gateway"
	"github.com/coordigent/coordigent/internal/home"
)

// The levels of a client.Check.
const (
	levelOK      = "ok"
	levelWarning = "warning"
	levelProblem = "problem"
)

// doctorChecks run in order, and each may use what those before it have learnt.
var doctorChecks = []func(*examination, context.Context){
	(*examination).checkSettings,
	(*examination).checkFileModes,
	(*examination).checkPolicy,
	(*examination).checkGateway,
	(*examination).checkBots,
	(*examination).checkClients,
}

// examination is one run of coord doctor.
type examination struct {
	app     *app
	envFile string

	env         home.Env
	settings    gateway.Settings // as far as they could be read
	health      *client.Health   // nil unless the gateway gave it
	unreachable bool
	found       []client.Check
}

// note records a finding. The fix may be empty.
func (e *examination) note(level, fix, format string, args ...any) {
	e.found = append(e.found, client.Check{Level: level, Text: fmt.Sprintf(format, args...), Fix: fix})
}

func (a *app) doctorCommand() *cobra.Command {
	e := &examination{app: a}
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say what is wrong, and how to fix it",
		Long: `Check the settings, the files that hold secrets, this folder's policy and coding
clients, the gateway, its store, its tasks, its bots, its undelivered posts and
GitHub. It changes nothing and posts nothing.

The exit status is 0 if there are at most warnings, 1 if there is a problem, and
69 if the gateway is unreachable.`,
		Example: "coord doctor",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			for _, check := range doctorChecks {
				check(e, cmd.Context())
			}
			return e.report()
		},
	}
	cmd.Flags().StringVar(&e.envFile, "env-file", "", "check the settings in this `FILE`, in place of config.env")
	return cmd
}

func isProblem(check client.Check) bool { return check.Level == levelProblem }

func (e *examination) report() error {
	well := !slices.ContainsFunc(e.found, isProblem)
	err := e.app.result(struct {
		OK     bool           `json:"ok"`
		Checks []client.Check `json:"checks"`
	}{well, e.found}, func() {
		for _, check := range e.found {
			e.app.fields(check.Level, check.Text, "  fix", check.Fix)
		}
	})
	switch {
	case err != nil || well:
		return err
	case e.unreachable:
		return exit(exitUnreachable)
	}
	return exit(exitRefused)
}
