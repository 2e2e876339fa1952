package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
)

func (a *app) askCommand() *cobra.Command {
	var timeout time.Duration
	cmd := &cobra.Command{
		Use: "ask TARGET QUESTION", Short: "Get one answer from an agent", Args: takes(2, -1),
		Long: `Get one answer from an agent.

TARGET is an agent that a runner starts, or project/SLUG for the one in that
project's folder. It is started afresh with its standing context, beside whatever
it is doing, and only reads.`,
		Example: `coord ask project/backend "Which endpoints still take v1 tokens?"`,
		RunE: a.calling(func(ctx context.Context, c *client.Client, args []string) error {
			if timeout < time.Second || timeout > 10*time.Minute {
				return usagef("--timeout must be between 1s and 10m")
			}
			ctx, cancel := context.WithTimeout(ctx, timeout)
			defer cancel()
			answer, err := c.Ask(ctx, args[0], strings.Join(args[1:], " "))
			if errors.Is(err, context.DeadlineExceeded) {
				return fmt.Errorf("%s gave no answer within %s; raise --timeout, or send a message", args[0], timeout)
			} else if err != nil {
				return err
			}
			return a.result(answer, func() { a.print("%s", answer.Reply) })
		}),
	}
	cmd.Flags().DurationVar(&timeout, "timeout", 5*time.Minute, "how long the answer may take")
	return a.withAs(cmd)
}
