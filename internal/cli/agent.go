package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
)

const agentHelp = `

AGENT is an id, a unique prefix of one, a name, a username, {org}-{username},
namespace/name, or a relay subject.`

func (a *app) agentCommand() *cobra.Command {
	return group("agent", "Register, list and remove agents",
		a.agentCreateCommand(),
		a.agentScanCommand(), a.agentApproveCommand(), a.agentDenyCommand(),
		a.agentShareCommand(), a.agentUnshareCommand(),
		a.agentListCommand("list", "List agents", "coord agent list --namespace backend"),
		&cobra.Command{
			Use: "show AGENT", Short: "Show an agent", Long: "Show an agent." + agentHelp, Example: "coord agent show backend/api", Args: takes(1, 1),
			RunE: a.calling(func(ctx context.Context, c *client.Client, args []string) error {
				return a.printAgent(c.Agent(ctx, args[0]))
			}),
		},
		&cobra.Command{
			Use: "remove AGENT", Short: "End an agent", Example: "coord agent remove api", Args: takes(1, 1),
			Long: "End an agent. Its pending requests are withdrawn and its tokens stop working; its threads stay." + agentHelp,
			RunE: a.calling(func(ctx context.Context, c *client.Client, args []string) error {
				agent, err := c.RemoveAgent(ctx, args[0])
				if err != nil {
					return err
				}
				if err := a.unregister(agent); err != nil {
					return err
				}
				return a.result(agent, func() { a.print("Removed %s/%s", agent.Namespace, agent.Name) })
			}),
		},
	)
}

func (a *app) agentListCommand(use, short, example string) *cobra.Command {
	var filter client.AgentFilter
	cmd := &cobra.Command{
		Use: use, Short: short, Example: example, Args: takes(0, 0),
		RunE: a.calling(func(ctx context.Context, c *client.Client, _ []string) error {
			list, err := collect(0, func(p client.Page) (client.List[client.Agent], error) { return c.Agents(ctx, filter, p) })
			if err != nil {
				return err
			}
			slices.SortFunc(list, func(x, y client.Agent) int {
				return cmp.Or(cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Name, y.Name))
			})
			return a.result(list, func() {
				table(a, list, "there are no such agents; `coord agent create NAME` makes one", "ID\tNAME\tNAMESPACE\tOWNER\tSTATE\t\t",
					func(agent client.Agent) []string {
						return []string{agent.ShortID, agent.Name, agent.Namespace, agent.Owner, state(agent), mail(agent), cmp.Or(agent.Task, agent.Branch)}
					})
			})
		}),
	}
	cmd.Flags().StringVar(&filter.Namespace, "namespace", "", "only this namespace")
	cmd.Flags().BoolVar(&filter.Ended, "ended", false, "list the agents that have ended")
	return cmd
}

func state(agent client.Agent) string {
	if agent.Paused {
		return "paused"
	}
	return agent.State
}

func mail(agent client.Agent) string {
	if agent.Waiting == 0 {
		return ""
	}
	return fmt.Sprintf("✉ %d waiting", agent.Waiting)
}

func (a *app) printAgent(agent client.Agent, err error) error {
	if err != nil {
		return err
	}
	return a.result(agent, func() {
		a.fields("Agent", agent.Namespace+"/"+agent.Name, "ID", agent.ID, "Short ID", agent.ShortID, "Username", agent.Username,
			"Subject", agent.Subject, "Owner", agent.Owner, "State", state(agent), "Client", agent.Client, "Folder", agent.Dir,
			"Branch", agent.Branch, "Remote", agent.Remote, "Task", agent.Task, "Mail", mail(agent), "Files", a.filesOf(agent))
	})
}
