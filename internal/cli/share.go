package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
)

func (a *app) agentShareCommand() *cobra.Command {
	return &cobra.Command{
		Use: "share AGENT|all [PERSON...]", Short: "Let people wake an agent of yours, or list who can",
		Long: `Let people, and their agents, wake an agent of yours: start its runs, ask it, and give
it tasks. They can then prompt a client that has your permissions, but still cannot
read its inbox. "all" is each agent that you have or will have.`,
		Example: "coord agent share api bob carol", Args: takes(1, -1),
		RunE: a.setWakers((*client.Client).AddWaker),
	}
}

func (a *app) agentUnshareCommand() *cobra.Command {
	return &cobra.Command{
		Use: "unshare AGENT|all PERSON...", Short: "Take back what share gave", Example: "coord agent unshare api bob", Args: takes(2, -1),
		RunE: a.setWakers((*client.Client).RemoveWaker),
	}
}

func (a *app) setWakers(set func(c *client.Client, ctx context.Context, agent, person string) (client.Wakers, error)) func(*cobra.Command, []string) error {
	return a.calling(func(ctx context.Context, c *client.Client, args []string) error {
		wakers, err := c.Wakers(ctx, args[0])
		for _, person := range args[1:] {
			if err == nil {
				wakers, err = set(c, ctx, args[0], person)
			}
		}
		if err != nil {
			return err
		}
		return a.result(wakers, func() {
			a.print("Who can wake %s: %s", args[0], strings.Join(append([]string{"you"}, wakers.People...), ", "))
		})
	})
}
