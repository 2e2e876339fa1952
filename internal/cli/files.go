package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/repo"
	"github.com/coordigent/coordigent/internal/timers"
)

func (a *app) filesCommand() *cobra.Command {
	var filter client.FileFilter
	cmd := &cobra.Command{
		Use: "files [PATH|GLOB]", Short: "List the files that agents are changing",
		Long: `List the files that agents hold, or those that bear on one path.

An agent's edit claims its file until 30 minutes pass without another, or the agent
ends. Whoever else is about to edit it is warned.`,
		Example: "coord files\ncoord files src/config.ts", Args: takes(0, 1),
		RunE: a.calling(func(ctx context.Context, c *client.Client, args []string) error {
			if len(args) > 0 {
				filter.Path = fromTop(args)[0]
				if me, err := c.Me(ctx); err == nil && me.Agent == nil && filter.Namespace == "" {
					filter.Namespace = repo.Namespace(".")
				}
			}
			list, err := collect(0, func(page client.Page) (client.List[client.FileClaim], error) { return c.Files(ctx, filter, page) })
			if err != nil {
				return err
			}
			return a.result(list, func() { a.printClaims(list, noClaims(filter)) })
		}),
	}
	cmd.Flags().StringVar(&filter.Agent, "agent", "", "only this `AGENT`'s")
	cmd.Flags().StringVar(&filter.Namespace, "namespace", "", "only in this `NAMESPACE` (default: all, or with a path this repository's)")
	cmd.AddCommand(a.filesClaimCommand(), a.filesReleaseCommand())
	return a.withAs(cmd)
}

func noClaims(filter client.FileFilter) string {
	switch {
	case filter.Path != "" && filter.Namespace != "":
		return fmt.Sprintf("no agent of the namespace %s holds %s; `coord files` lists every claim", filter.Namespace, filter.Path)
	case filter != client.FileFilter{}:
		return "no claim matches; `coord files` lists every one"
	}
	return "no agent holds a file; an edit or `coord files claim` claims one"
}

func (a *app) filesClaimCommand() *cobra.Command {
	var wish client.NewFileClaim
	cmd := &cobra.Command{
		Use: "claim PATH|GLOB...", Short: "Claim files, folders or globs for an agent",
		Example: `coord files claim --as api 'db/migrations/**' --note "renumbering them"`, Args: takes(1, -1),
		RunE: a.calling(func(ctx context.Context, c *client.Client, args []string) error {
			if _, err := timers.ParseDuration(wish.ExpiresIn); err != nil && wish.ExpiresIn != "" {
				return usagef("--for is %.40q; give a length of time with its unit, such as 90m or 2h", wish.ExpiresIn)
			}
			wish.Paths = fromTop(args)
			result, err := c.ClaimFiles(ctx, wish)
			if err != nil {
				return err
			}
			return a.result(result, func() {
				for _, claim := range result.Claimed {
					a.print("%s holds %s until %s", claim.Agent, claim.Path, clock(claim.ExpiresAt))
				}
				if len(result.Others) > 0 {
					a.print("\nOthers hold some of that too:")
					a.printClaims(result.Others, "")
				}
			})
		}),
	}
	cmd.Flags().StringVar(&wish.Note, "note", "", "why, in a `TEXT` for whoever runs into the claim")
	cmd.Flags().StringVar(&wish.ExpiresIn, "for", "", "how long, as a `DURATION` of up to 24h (default 2h)")
	return cmd
}

func (a *app) filesReleaseCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use: "release PATH|GLOB...", Short: "End an agent's claims on paths, and on all within them",
		Example: "coord files release --as api db/migrations\ncoord files release --as api --all", Args: takes(0, -1),
		RunE: a.calling(func(ctx context.Context, c *client.Client, args []string) error {
			if all == (len(args) > 0) {
				return usagef("name the paths to release, or give --all")
			}
			paths := fromTop(args)
			if all {
				paths = []string{"**"}
			}
			released, err := c.ReleaseFiles(ctx, paths...)
			if err != nil {
				return err
			}
			return a.result(released.Items, func() {
				for _, claim := range released.Items {
					a.print("Released %s", claim.Path)
				}
				if len(released.Items) == 0 {
					a.say("nothing was released; a folder or a glob goes only as a whole, and `coord files` lists what is held")
				}
			})
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "release all that the agent holds")
	return cmd
}

// fromTop names paths that were typed in the current folder from the top of its repository.
func fromTop(typed []string) []string {
	dir, _ := os.Getwd() // without one, they stay as typed
	paths := make([]string, len(typed))
	for i, path := range typed {
		paths[i] = repo.Pattern(dir, path)
	}
	return paths
}

func (a *app) printClaims(list []client.FileClaim, empty string) {
	table(a, list, empty, "PATH\tAGENT\tBRANCH\tHELD\tLEFT\tFOR", func(c client.FileClaim) []string {
		return []string{c.Path, c.Namespace + "/" + c.Agent, c.Branch, span(time.Since(c.Since)), span(time.Until(c.ExpiresAt)), cmp.Or(c.Note, c.Task)}
	})
}
