package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/command"
)

func (a *app) suCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "su AGENT [-- COMMAND...]",
		Short: "Open a shell, or run a command, as one of your agents",
		Long:  "Open a shell, or run a command, in which coord acts as one of your agents, with its rights and no more." + agentHelp,
		Example: `coord su finance
coord su finance -- coord message inbox`,
		Args: takes(1, -1),
		RunE: a.calling(func(ctx context.Context, c *client.Client, args []string) error {
			me, err := c.As(args[0]).Me(ctx)
			if err != nil {
				return err
			}
			if me.Agent == nil {
				return usagef("name the agent to act as")
			}
			if me.Agent.State == "ended" {
				return fmt.Errorf("agent %s has ended; `coord agent list` shows the live ones", me.Agent.Name)
			}
			if err := os.Setenv("COORD_AGENT", me.Agent.ID); err != nil {
				return err
			}
			argv := args[1:]
			if len(argv) == 0 {
				argv = []string{a.shell()}
				a.say("this shell is agent %s/%s; exit to leave it", me.Agent.Namespace, me.Agent.Name)
			}
			signals := catchSignals()
			defer signals.release()
			result, err := command.Run(argv, ".", a.stdin, a.stdout, a.stderr, signals.c)
			return cmp.Or[error](err, exit(result.ExitCode))
		}),
	}
}

func (a *app) shell() string {
	if runtime.GOOS == "windows" {
		return cmp.Or(a.getenv("COMSPEC"), "cmd")
	}
	return cmp.Or(a.getenv("SHELL"), "sh")
}
