package cli

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/hooks"
	"github.com/coordigent/coordigent/internal/install"
	"github.com/coordigent/coordigent/internal/service"
)

func (a *app) initCommand() *cobra.Command {
	var want install.Options
	var dryRun bool
	hookFlags := []string{"mirror", "keep-parked", "wait", "patience"}
	cmd := &cobra.Command{
		Use:   "init [CLIENT…]",
		Short: "Connect your coding clients: hooks, MCP server, status line and policy",
		Long: `Connect coding clients to the gateway in this repository, so that their risky
tool calls wait for a person and their mail arrives by itself. CLIENT is claude,
codex, cursor, gemini or kiro; without one, all that are in use are set up.

Your own settings stay as they are, and no token is written. Nothing goes into a
file that git tracks: your user-level file is used in its place. Run it again
after moving coord, or to change a flag. A flag that you leave out keeps its
value; --mirror=false ends the mirroring.`,
		Example: `coord init
coord init claude codex --dry-run
coord init --global --mirror
coord init --remove`,
		ValidArgs: hooks.Clients,
		Args:      cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			for _, name := range args {
				want.Clients = append(want.Clients, strings.ToLower(name))
			}
			if err := install.CheckClients(want.Clients); err != nil {
				return usageError{err}
			}
			if want.Wait < install.MinWait || want.Wait > install.MaxWait {
				return usagef("--wait must be between %s and %.0fh", install.MinWait, install.MaxWait.Hours())
			}
			if want.Patience < 0 || want.Patience > install.MaxPatience {
				return usagef("--patience must be between 0s and %s", install.MaxPatience)
			}
			want.Keep = slices.DeleteFunc(slices.Clone(hookFlags), cmd.Flags().Changed)
			return a.runInit(cmd.Context(), want, dryRun)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&dryRun, "dry-run", false, "show the changes, and write nothing")
	flags.BoolVar(&want.Remove, "remove", false, "take coord out of the settings again")
	flags.BoolVar(&want.Global, "global", false, "set up every folder, in your user-level settings")
	flags.BoolVar(&want.Mirror, "mirror", false, "give each session a thread in chat")
	flags.BoolVar(&want.KeepParked, "keep-parked", false, "keep a session, for a runner to resume, when its terminal closes with a card pending")
	flags.DurationVar(&want.Wait, "wait", install.DefaultWait, "hold a tool call this long for a decision")
	flags.DurationVar(&want.Patience, "patience", 0, "let a step that nothing gates wait this long for a distant gateway")
	for _, name := range hookFlags {
		cmd.MarkFlagsMutuallyExclusive("remove", name)
	}
	return cmd
}

func (a *app) installMachine(dir home.Dir) (install.Machine, error) {
	m := install.Machine{Environ: a.environ, Home: dir}
	var err error
	if m.Dir, err = os.Getwd(); err != nil {
		return m, fmt.Errorf("cannot tell which folder this is: %w; change to one that exists", err)
	}
	if m.Executable, err = os.Executable(); err != nil {
		return m, fmt.Errorf("cannot tell where coord is: %w; run it by its full path", err)
	}
	return m, nil
}

func (a *app) runInit(ctx context.Context, want install.Options, dryRun bool) error {
	env, err := home.Load(a.environ, "")
	if err != nil && (env.Dir == "" || !want.Remove) { // a broken config.env must not trap the hooks in place
		return err
	}
	if err := a.refuseAgents("the hooks that guard it", "coord init"); err != nil {
		return err
	}
	m, err := a.installMachine(env.Dir)
	if err != nil {
		return err
	}
	plan, err := install.Prepare(m, want)
	if err == nil && !dryRun {
		err = plan.Apply()
	}
	if err != nil {
		return err
	}
	served := service.Installed(string(env.Dir))
	return a.result(struct {
		*install.Plan
		DryRun           bool `json:"dry_run"`
		ServiceInstalled bool `json:"service_installed"`
	}{plan, dryRun, served}, func() {
		a.printPlan(plan, dryRun)
		switch {
		case dryRun:
			a.print("\nNothing was written. Run it without --dry-run to make these changes.")
		case want.Remove && len(plan.Changes) == 0:
			a.print("There was nothing to remove.")
		case want.Remove:
			a.print("\nRestart the clients that are running. Your policy is kept.")
		default:
			a.printNextSteps(served || env.Values["COORD_URL"] != "" || a.offerService(ctx))
		}
	})
}

func (a *app) printPlan(plan *install.Plan, dryRun bool) {
	for _, change := range plan.Changes {
		if dryRun {
			a.fields(change.Action, change.Path)
			if change.Diff != "" {
				_, hunks, _ := strings.Cut(change.Diff, "\n")
				a.print("%s", hunks)
			}
			continue
		}
		a.fields(map[string]string{"create": "created", "update": "updated", "delete": "deleted", "keep": "unchanged"}[change.Action], change.Path)
	}
	if len(plan.Findings) > 0 && len(plan.Changes) > 0 {
		a.print("")
	}
	for _, finding := range plan.Findings {
		a.fields(string(finding.Level), finding.Text, "  fix", finding.Fix)
	}
}

// offerService asks, on a terminal, and reports whether the service now runs.
func (a *app) offerService(ctx context.Context) bool {
	if !isTerminal(a.stdin) || !isTerminal(a.stdout) {
		return false
	}
	a.print("\nWhile the gateway is down, every call that needs approval is denied.")
	answer, err := newPrompter(a.stdin, a.stdout).ask(ctx, "Keep it running across reboots (coord service install)? [y/N] ", false)
	if err != nil || !slices.Contains([]string{"y", "yes"}, strings.ToLower(answer)) {
		return false
	}
	if err = a.installService(ctx, serviceWait); err != nil {
		a.say("%s", err)
	}
	return err == nil
}

func (a *app) printNextSteps(served bool) {
	a.print("\nNext:")
	if !served {
		a.print("  Keep the gateway running: `coord service install`, or `coord serve` for now.")
	}
	a.print("  Connect Telegram or Slack, if you have not: `coord setup`.")
	a.print("  Start your coding client afresh, and check it all: `coord doctor`.")
	a.print("  See what the policy asks about: `coord policy test 'git push --force'`.")
}
