package cli

import (
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/internal/mcpserver"
)

func (a *app) mcpCommand() *cobra.Command {
	server := mcpserver.Stdio{In: a.stdin, Out: a.stdout, Connect: a.connectAsMachine, Getenv: a.getenv}
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the message and approval tools to an MCP client, on stdio",
		Long: `Serve the message and approval tools to an MCP client, on stdio.

The client starts it, and ` + "`coord init`" + ` sets that up. It acts as the client's session,
or as COORD_AGENT if that is set, and never as you: no tool decides an approval.`,
		Example: `coord mcp
coord mcp --client kiro`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			// With SIGPIPE caught, a client that has gone still leaves time to end its session.
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
			defer stop()
			return server.Serve(ctx)
		},
	}
	cmd.Flags().StringVar(&server.Client, "client", "", "the client's `NAME`, such as cursor or kiro (default: what it calls itself)")
	return cmd
}
