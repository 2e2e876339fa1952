package cli

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/coordigent/coordigent/internal/hooks"
	"github.com/coordigent/coordigent/internal/install"
)

func addHookFlags(flags *pflag.FlagSet, o *hooks.Options) {
	flags.DurationVar(&o.Wait, "wait", 0, "how long to hold a call for a person; keep it below the client's time-out for the hook\n(default: 9m for claude and codex, 50s for gemini and kiro, 25s for cursor)")
	flags.DurationVar(&o.Patience, "patience", 0, "how long a step that nothing gates waits for the gateway; raise it for a distant one\n(default: 150ms before a tool call, up to 2s elsewhere)")
	flags.BoolVar(&o.Mirror, "mirror", false, "give the session a thread in your chat, with its last words of each turn")
	flags.BoolVar(&o.KeepParked, "keep-parked", false, "keep the session, for a runner to resume, when its terminal closes with a card pending")
	flags.BoolVar(&o.Supplied, "supplied", false, "this hook is a runner's own")
	flags.Lookup("supplied").Hidden = true
	flags.BoolVar(&o.Wake, "wake", false, "wait in the background, and wake an idle Claude Code for a person's message")
	flags.BoolVar(&o.Watch, "watch", false, "report the end of a client that the gateway cannot see")
	flags.Lookup("watch").Hidden = true
}

func (a *app) hookCommand() *cobra.Command {
	var options hooks.Options
	cmd := &cobra.Command{
		Use:   "hook " + strings.Join(hooks.Clients, "|"),
		Short: "Answer a coding client's hook event, given as JSON on stdin",
		Long: `Answer a coding client's hook event, given as JSON on stdin. ` + "`coord init`" + ` installs it.

It registers the session, hands over its mail, and holds a tool call that the
policy asks about until a person decides. If that takes longer than --wait, the
call is refused as pending, and a retry after the approval runs it.

With the gateway down, a gated call is denied and any other goes on.`,
		Example:   `echo '{"hook_event_name":"SessionStart","session_id":"1"}' | coord hook claude`,
		ValidArgs: hooks.Clients,
		Args:      takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := install.CheckClients(args); err != nil {
				return usageError{err}
			}
			if options.Client = args[0]; options.Wait < 0 || options.Patience < 0 {
				return usagef("--wait and --patience must be more than 0, such as 50s")
			}
			return exit(a.hook(cmd.Context(), options))
		},
	}
	addHookFlags(cmd.Flags(), &options)
	return cmd
}

// plainHook reads the arguments of a well-formed `coord hook`, which runs at every
// tool call and cannot afford to have all the other commands built first.
func plainHook(args []string) (options hooks.Options, ok bool) {
	if len(args) < 2 || args[0] != "hook" || !slices.Contains(hooks.Clients, args[1]) {
		return options, false
	}
	flags := pflag.NewFlagSet("hook", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	addHookFlags(flags, &options)
	options.Client = args[1]
	ok = flags.Parse(args[2:]) == nil && flags.NArg() == 0 && options.Wait >= 0 && options.Patience >= 0
	return options, ok
}

func (a *app) hook(ctx context.Context, options hooks.Options) int {
	return hooks.Run(ctx, options, hooks.Host{Stdin: a.stdin, Stdout: a.stdout, Stderr: a.stderr, Getenv: a.getenv, Connect: a.connectAsMachine})
}
