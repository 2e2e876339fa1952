package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/home"
)

func (a *app) readyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "ready",
		Short: "Exit 0 if the gateway can take requests",
		Long: `Ask the gateway's /readyz, as a health check does where there is no curl. It
needs no token. The exit status is 0 if the gateway serves and its store answers,
and otherwise 69.`,
		Example: "coord ready",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			env, err := home.Load(a.environ, "")
			if err != nil {
				return err
			}
			local, err := localURL(env)
			if err != nil {
				return err
			}
			c, err := client.New(client.Config{URL: cmp.Or(env.Values["COORD_URL"], local)})
			if err != nil {
				return err
			}
			if err := c.Ready(cmd.Context()); err != nil {
				return err
			}
			return a.result(struct {
				Ready bool `json:"ready"`
			}{true}, func() { a.print("ready") })
		},
	}
}
