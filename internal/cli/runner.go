package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/gateway"
	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/runner"
)

func (a *app) runnerCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "runner",
		Short: "Start this machine's agents when a gateway elsewhere has work for them",
		Long: `Start this machine's agents when a gateway elsewhere has work for them.

It only dials out, and starts only what ` + "`coord agent create`" + ` registered here.
` + "`coord serve`" + ` has a runner of its own, for the admin's agents on its machine.`,
		Example: "COORD_URL=https://coord.example.com COORD_TOKEN=… coord runner",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			settings, err := a.loadSettings(ctx, "")
			if err != nil {
				return err
			}
			c, err := a.connectAsMachine()
			if err != nil {
				return err
			}
			log := a.logger(settings.LogLevel)
			r, err := a.newRunner(c, settings, log)
			if err != nil {
				return err
			}
			log.Info("waiting for work", "url", c.URL())
			return r.Run(ctx)
		},
	}
}

func (a *app) newRunner(c *client.Client, settings gateway.Settings, log *slog.Logger) (runner.Runner, error) {
	dir, homeErr := home.Find(settings.Home)
	binary, binaryErr := os.Executable()
	cache, err := os.UserCacheDir()
	if err != nil { // as for a service with no HOME
		cache = string(dir) + "-cache"
	}
	return runner.Runner{
		Gateway: c, Home: dir, Binary: binary, Environ: a.environ, Scratch: filepath.Join(cache, "coordigent-runs"),
		MaxRuns: settings.MaxRuns, Timeout: settings.RunTimeout, Log: log,
	}, errors.Join(homeErr, binaryErr)
}

// runBeside is the runner of a gateway in this process. The gateway is of use
// without it, so a failure is only logged.
func (a *app) runBeside(ctx context.Context, g *gateway.Gateway, settings gateway.Settings, log *slog.Logger) {
	c, _, err := connectBeside(settings, g.URL())
	var r runner.Runner
	if err == nil {
		r, err = a.newRunner(c, settings, log)
	}
	if err == nil {
		err = r.Run(ctx)
	}
	if err != nil {
		log.Error("no agent will be started on this machine", "error", fmt.Errorf("the runner has stopped: %w", err))
	}
}
