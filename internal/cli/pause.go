package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
)

func (a *app) pauseCommand() *cobra.Command {
	return a.brakeCommand("pause", "End an agent's runs, and refuse its tool calls until it is resumed", "Paused %s. Mail waits until `coord resume`.", (*client.Client).Pause)
}

func (a *app) resumeCommand() *cobra.Command {
	return a.brakeCommand("resume", "Let a paused agent go on", "Resumed %s.", (*client.Client).Resume)
}

func (a *app) brakeCommand(verb, short, done string, do func(*client.Client, context.Context, string) (client.Paused, error)) *cobra.Command {
	return &cobra.Command{
		Use: verb + " AGENT|all", Short: short, Example: "coord " + verb + " all", Args: takes(1, 1),
		Long: short + `. "all" is all of your agents; for the admin, everybody's.` + agentHelp,
		RunE: a.calling(func(ctx context.Context, c *client.Client, args []string) error {
			result, err := do(c, ctx, args[0])
			if err != nil {
				return err
			}
			return a.result(result, func() { a.print(done, result.Agents) })
		}),
	}
}
