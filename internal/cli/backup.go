package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/internal/backup"
	"github.com/coordigent/coordigent/internal/home"
)

// onStore adapts a command that works on the store which the settings name.
func (a *app) onStore(cmd *cobra.Command, run func(ctx context.Context, place backup.Place, file string) error) *cobra.Command {
	envFile := cmd.Flags().String("env-file", "", "read the gateway's settings from this `FILE`, in place of config.env")
	cmd.Args = takes(1, 1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := a.refuseAgents("or copy the gateway's store", cmd.CommandPath()); err != nil {
			return err
		}
		env, err := home.Load(a.environ, *envFile)
		if err != nil {
			return settingsError(err)
		}
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		return run(ctx, backup.Place{Home: env.Dir, RedisURL: env.Values["COORD_REDIS_URL"]}, args[0])
	}
	return cmd
}

func (a *app) backupCommand() *cobra.Command {
	return a.onStore(&cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the gateway's store to a file, while it runs or not",
		Long: `Copy the gateway's store to a file, as it is at one moment, while it runs or not.

Run it with the gateway's own COORD_HOME or COORD_REDIS_URL. The file holds every
command and private thread, so guard it as you do the store. config.env, policy.yaml
and the agents' folders are not in it.`,
		Example: "coord backup nightly.backup",
	}, func(ctx context.Context, place backup.Place, file string) error {
		info, err := place.Take(ctx, file, func(ctx context.Context, name string) error {
			c, err := connectLocally(place.Home)
			if err != nil {
				return err
			}
			return c.FillBackup(ctx, name)
		})
		if err != nil {
			return err
		}
		return a.result(info, func() { a.print("Wrote %s, as of %s.", file, clock(info.TakenAt)) })
	})
}

func (a *app) restoreCommand() *cobra.Command {
	var replace bool
	cmd := a.onStore(&cobra.Command{
		Use:   "restore FILE",
		Short: "Load a backup into the store that the settings name",
		Long: `Load a backup into the store that the settings name, whichever store it came from.
Stop the gateways first, on the old store too.

Nothing is run again: unspent grants are voided, work that waited for a runner is
dropped, and chat replies from before the restore decide nothing. Pending requests
stay pending.`,
		Example: "COORD_REDIS_URL=redis://127.0.0.1:6379 coord restore nightly.backup",
	}, func(ctx context.Context, place backup.Place, file string) error {
		result, err := place.Restore(ctx, file, replace)
		if err != nil {
			return err
		}
		return a.result(result, func() {
			a.print("Restored the gateway as of %s. Start it with `coord serve`.", clock(result.TakenAt))
			a.print("People and tokens removed since then are back: see `coord people list` and `coord token list`.")
			a.print("Tasks follow their files, which may be newer: see `coord task list`.")
			if result.Replaced != "" {
				a.print("What the store held before is in %s.", result.Replaced)
			}
		})
	})
	cmd.Flags().BoolVar(&replace, "replace", false, "replace what the store holds, after saving that in COORD_HOME")
	return cmd
}
