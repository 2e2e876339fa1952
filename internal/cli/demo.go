package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/coordigent/coordigent/internal/demo"
)

func (a *app) demoCommand() *cobra.Command {
	var serve bool
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Approve a migration from a simulated phone",
		Long: `Play the story of a migration that waits for approval, with this terminal as
the phone. It needs no account, no Redis and no network, reads none of your
settings, and leaves nothing behind.

Replies are read from stdin. The exit status is 0 whatever is decided, or 75 if
it is interrupted. With --json the story goes to stderr.

With --serve it tells no story, but keeps six scripted agents busy on a gateway
until Ctrl-C, and prints how to open the live view, the website and VS Code on it.`,
		Example: `coord demo
echo approved | coord demo
coord demo pipeline
coord demo --serve`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if serve {
				return a.serveDemo(cmd.Context())
			}
			return playDemo(cmd.Context(), a, demo.Run)
		},
	}
	cmd.Flags().BoolVar(&serve, "serve", false, "keep a lively gateway running, to try the views on")
	cmd.AddCommand(&cobra.Command{
		Use:   "pipeline",
		Short: "Watch a task wake one agent, which wakes another, which asks you",
		Long: `Play the story of a night's pipeline with scripted agents: a task wakes one, which
hands off to another, which asks before it deploys and sleeps until you answer.
In all else it is like ` + "`coord demo`.",
		Example: "echo approved | coord demo pipeline",
		Args:    takes(0, 0),
		RunE:    func(cmd *cobra.Command, _ []string) error { return playDemo(cmd.Context(), a, demo.RunPipeline) },
	})
	return cmd
}

// demoContext ends at any signal that would otherwise skip a demo's clean-up.
func demoContext(ctx context.Context) (context.Context, func()) {
	signals := catchSignals()
	signal.Notify(signals.c, syscall.SIGPIPE)
	ctx, stop := signals.until(ctx)
	return ctx, func() { stop(); signals.release() }
}

func playDemo[T any](ctx context.Context, a *app, play func(context.Context, demo.Terminal) (T, error)) error {
	ctx, stop := demoContext(ctx)
	defer stop()
	result, err := play(ctx, a.demoTerminal())
	if err == nil {
		err = a.result(result, func() {})
	}
	if err == nil && signalOf(ctx) != nil {
		return exit(exitNoDecision)
	}
	return err
}

func (a *app) demoTerminal() demo.Terminal {
	t := demo.Terminal{In: a.stdin, Out: a.stdout}
	if a.json {
		t.Out = a.stderr
	}
	if file, ok := t.Out.(*os.File); ok && isTerminal(file) {
		t.Width, _, _ = term.GetSize(int(file.Fd())) // 0 if unknown
		t.Color = a.getenv("NO_COLOR") == "" && a.getenv("TERM") != "dumb"
		t.Typed = isTerminal(a.stdin)
	}
	return t
}
