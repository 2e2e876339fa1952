package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
)

func (a *app) accessCommand() *cobra.Command {
	set := func(action, short, verb string) *cobra.Command {
		var askOnly bool
		cmd := &cobra.Command{
			Use: action + " FROM TO", Short: short, Long: short + `. It holds in one direction, and "*" stands for any namespace.`,
			Example: "coord access " + action + " backend frontend", Args: takes(2, 2),
			RunE: a.calling(func(ctx context.Context, c *client.Client, args []string) error {
				if askOnly {
					action, verb = "ask", "may ask, but not"
				}
				rule, err := c.SetAccess(ctx, client.Access{Source: args[0], Target: args[1], Action: action})
				if err != nil {
					return err
				}
				return a.result(rule, func() { a.print("The agents of %s %s write to those of %s", rule.Source, verb, rule.Target) })
			}),
		}
		if action == "allow" {
			cmd.Flags().BoolVar(&askOnly, "ask-only", false, "let only questions through (coord ask), which change nothing")
		}
		return cmd
	}
	return a.withAs(group("access", "Say which namespaces may reach which",
		set("allow", "Let one namespace's agents write to another's", "may"),
		set("deny", "Keep one namespace's agents from writing to another's", "may not"),
		&cobra.Command{
			Use: "list", Short: "List the rules; the highest that matches decides", Args: takes(0, 0),
			RunE: a.calling(func(ctx context.Context, c *client.Client, _ []string) error {
				list, err := c.AccessRules(ctx)
				if err != nil {
					return err
				}
				return a.result(list.Items, func() {
					table(a, list.Items, "there are no rules", "PRIORITY\tFROM\tTO\tACTION\t", func(r client.AccessRule) []string {
						return []string{strconv.Itoa(r.Priority), r.Source, r.Target, r.Action, r.Note}
					})
				})
			}),
		},
	))
}
