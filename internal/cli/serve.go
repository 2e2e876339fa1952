package cli

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/gateway"
)

func (a *app) serveCommand() *cobra.Command {
	var envFile string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the gateway",
		Long: `Run the gateway until it is interrupted.

Settings come from COORD_* variables, then from --env-file or config.env in
COORD_HOME. The log goes to stderr: as text on a terminal, otherwise as JSON.`,
		Example: "COORD_REDIS_URL=redis://127.0.0.1:6379 coord serve",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			settings, err := gateway.LoadSettings(ctx, a.environ, envFile)
			if err != nil {
				return fmt.Errorf("the settings need mending:\n  - %s", strings.ReplaceAll(err.Error(), "\n", "\n  - "))
			}
			g, err := gateway.Start(ctx, settings, a.logger(settings.LogLevel))
			if err != nil {
				return err
			}
			return g.Wait()
		},
	}
	cmd.Flags().StringVar(&envFile, "env-file", "", "read settings from this `FILE`, in place of config.env")
	return cmd
}

// interruptible returns a context that ends at Ctrl-C or SIGTERM. A second
// signal ends the process.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

func (a *app) logger(level slog.Level) *slog.Logger {
	options := &slog.HandlerOptions{Level: level}
	if isTerminal(a.stderr) && !a.json {
		return slog.New(slog.NewTextHandler(a.stderr, options))
	}
	return slog.New(slog.NewJSONHandler(a.stderr, options))
}
