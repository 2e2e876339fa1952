package cli

import (
	"context"
	"log/slog"
	"sync"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/gateway"
)

func (a *app) serveCommand() *cobra.Command {
	var envFile string
	var scanFolders []string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the gateway",
		Long: `Run the gateway until it is interrupted, and beside it a runner that wakes the
agents registered on this machine.

Settings come from COORD_* variables, then from --env-file or config.env in
COORD_HOME. The log goes to stderr: as text on a terminal, otherwise as JSON.`,
		Example: "COORD_REDIS_URL=redis://127.0.0.1:6379 coord serve",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			settings, err := a.loadSettings(ctx, envFile)
			if err != nil {
				return err
			}
			settings.ScanFolders = scanFolders
			log := a.logger(settings.LogLevel)
			// The gateway outlasts the runner, which has its runs' ends to report.
			serving, stopServing := context.WithCancel(context.WithoutCancel(ctx))
			defer stopServing()
			early := context.AfterFunc(ctx, stopServing)
			g, err := gateway.Start(serving, settings, log)
			if err != nil {
				return err
			}
			if isTerminal(a.stderr) && !a.json {
				a.say("leave this running; in another terminal, `coord` opens the live view and `coord web` the website")
			}
			if settings.TelegramToken == "" && settings.SlackBotToken == "" {
				log.Info("no chat is set up, so no card is sent; `coord setup` connects Telegram or Slack")
			}
			go a.scanAtStart(ctx, settings, g.URL(), log)
			early()
			var running sync.WaitGroup
			running.Go(func() { a.runBeside(ctx, g, settings, log); <-ctx.Done(); stopServing() })
			defer running.Wait()
			defer stop()
			return g.Wait()
		},
	}
	cmd.Flags().StringVar(&envFile, "env-file", "", "read settings from this `FILE`, in place of config.env")
	cmd.Flags().StringArrayVar(&scanFolders, "dir", nil, "look for agents in this `FOLDER` at start, and let the admin approve them over the API; may be repeated")
	return cmd
}

func (a *app) logger(level slog.Level) *slog.Logger {
	options := &slog.HandlerOptions{Level: level}
	if isTerminal(a.stderr) && !a.json {
		return slog.New(slog.NewTextHandler(a.stderr, options))
	}
	return slog.New(slog.NewJSONHandler(a.stderr, options))
}
