package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
)

func (a *app) tokenCommand() *cobra.Command {
	var want client.NewToken
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Make a bearer token for a person or one agent",
		Long: `Make a bearer token and print it. It is shown once; the gateway keeps only a hash.

An agent's token has that agent's rights, and never decides a request.`,
		Example: `curl -H "Authorization: Bearer $(coord token)" http://127.0.0.1:4242/api/approvals
coord token --agent api`,
		Args: takes(0, 0),
		RunE: a.calling(func(ctx context.Context, c *client.Client, _ []string) error {
			token, err := c.CreateToken(ctx, want)
			if err != nil {
				return err
			}
			return a.result(token, func() { a.print("%s", token.Token) })
		}),
	}
	cmd.Flags().StringVar(&want.Agent, "agent", "", "make it for this `AGENT` of yours")
	cmd.Flags().StringVar(&want.Person, "person", "", "make it for the person of this `NAME` (admin only), until they log in")
	cmd.Flags().StringVar(&want.Machine, "machine", "", "make it for the hooks and runner of the machine of this `NAME`")
	cmd.MarkFlagsMutuallyExclusive("agent", "person", "machine")
	cmd.AddCommand(
		a.tokenCurrentCommand(),
		&cobra.Command{
			Use: "list", Short: "List tokens", Args: takes(0, 0),
			RunE: a.calling(func(ctx context.Context, c *client.Client, _ []string) error {
				list, err := c.Tokens(ctx)
				if err != nil {
					return err
				}
				return a.result(list.Items, func() {
					table(a, list.Items, "no token has been made", "ID\tPERSON\tAGENT\tMADE BY\tMADE\t", func(t client.Token) []string {
						if !t.ExpiresAt.IsZero() {
							t.Label = strings.TrimPrefix(t.Label+", until "+clock(t.ExpiresAt), ", ")
						}
						return []string{t.ID, t.Person, t.AgentID, t.IssuedBy, clock(t.CreatedAt), t.Label}
					})
				})
			}),
		},
		&cobra.Command{
			Use: "revoke ID", Short: "Revoke a token, and those that were made with it",
			Long:    "Revoke a token, and all that were made with it, such as a login's token for hooks.\nThe one that you are using is spared, with its own, unless ID names it.",
			Example: "coord token revoke 5d41402abc4b", Args: takes(1, 1),
			RunE: a.calling(func(ctx context.Context, c *client.Client, args []string) error {
				token, err := c.RevokeToken(ctx, args[0])
				if err != nil {
					return err
				}
				return a.result(token, func() { a.print("Revoked %s, and any tokens that were made with it.", token.ID) })
			}),
		},
	)
	return cmd
}

// tokenCurrentCommand lets an editor find the gateway by the same rule as every
// command. It is under "token" so that a policy which denies that denies this.
func (a *app) tokenCurrentCommand() *cobra.Command {
	return &cobra.Command{
		Use: "current", Short: "Print the gateway's URL and the token that coord uses, as JSON", Args: takes(0, 0),
		Long: "Print the gateway's URL and the token that coord uses, as JSON, for a program such as an editor.\nIt makes no token and no call. An agent's shell is refused.",
		RunE: func(*cobra.Command, []string) error {
			config, err := a.locate(ownToken)
			if err != nil {
				return err
			}
			if config.Agent != "" || config.Shell != "" {
				return errors.New("this was started from an agent's shell, or with COORD_AGENT, and so gets no person's token; start it from your own terminal")
			}
			c, err := a.newClient(config)
			if err != nil {
				return err
			}
			return a.printJSON(struct {
				URL   string `json:"url"`
				Token string `json:"token"`
			}{c.URL(), strings.TrimSpace(config.Token)})
		},
	}
}
