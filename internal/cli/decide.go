package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
)

func (a *app) decideCommand(verb string) *cobra.Command {
	decide, short := (*client.Client).Approve, "Approve a request"
	if verb == "deny" {
		decide, short = (*client.Client).Deny, "Deny a request"
	}
	var forSession bool
	cmd := &cobra.Command{
		Use: verb + " ID [NOTE]", Short: short, Long: short + ". The note goes to the agent; to a question, it is the answer.\nAn approval is one vote, and a denial ends the request. An agent's token or shell never decides.",
		Example: "coord " + verb + ` 7k2m9xqp "I checked the backup"`, Args: takes(1, -1),
		RunE: a.calling(func(ctx context.Context, c *client.Client, args []string) error {
			if forSession {
				decide = (*client.Client).ApproveForSession
			}
			return a.ended(decide(c, ctx, args[0], strings.Join(args[1:], " ")))
		}),
	}
	if verb == "approve" {
		cmd.Flags().BoolVar(&forSession, "session", false, "let the agent repeat exactly this tool call for an hour")
	}
	return cmd
}
