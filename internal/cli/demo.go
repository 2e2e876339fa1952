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
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Approve a migration from a simulated phone",
		Long: `Play the story of a migration that waits for approval, with this terminal as
the phone. It needs no account, no Redis and no network, reads none of your
settings, and leaves nothing behind.

Replies are read from stdin. The exit status is 0 whatever is decided, or 75 if
it is interrupted. With --json the story goes to stderr.`,
		Example: `coord demo
echo approved | coord demo
coord demo pipeline`,
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return playDemo(cmd.Context(), a, demo.Run) },
	}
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

func playDemo[T any](ctx context.Context, a *app, play func(context.Context, demo.Terminal) (T, error)) error {
	signals := catchSignals()
	defer signals.release()
	signal.Notify(signals.c, syscall.SIGPIPE) // a closed pipe must not skip the clean-up
	ctx, stop := signals.until(ctx)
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
