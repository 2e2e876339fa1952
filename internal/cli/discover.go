package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/discover"
	"github.com/coordigent/coordigent/internal/home"
)

const candidateHelp = `

NAME is a name or namespace/name that a scan listed, or a folder's path that
starts with ./ or /.`

// residentsWait is how long a command that can do without the gateway waits for it.
const residentsWait = 3 * time.Second

func (a *app) agentScanCommand() *cobra.Command {
	return &cobra.Command{
		Use: "scan FOLDER", Short: "Find the projects in a folder that could have an agent", Example: "coord agent scan ~/projects", Args: takes(1, 1),
		Long: `Find the projects in a folder that could have an agent: those with a marker such
as .claude/, AGENTS.md or .dork/agent.json. None is registered until you approve it.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			machine, err := a.looseMachine(cmd.Context())
			if err != nil {
				return err
			}
			report, err := machine.Scan(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return a.result(report, func() { a.printScan(report) })
		},
	}
}

func (a *app) printScan(report discover.Report) {
	table(a, report.Candidates, report.Advice, "NAME\tNAMESPACE\tCLIENT\tSTATUS\tFOLDER", func(c discover.Candidate) []string {
		if c.OwnNamespace {
			c.Namespace += " (from agent.json)"
		}
		return []string{c.Name, c.Namespace, cmp.Or(c.Client, "none"), string(c.Status), "." + strings.TrimPrefix(c.Dir, strings.TrimSuffix(report.Root, "/"))}
	})
	if len(report.Candidates) == 0 {
		return
	}
	for _, c := range report.Candidates {
		if c.Problem != "" {
			a.say("%s", c.Problem)
		}
	}
	if n := len(report.Unreadable); n > 0 {
		a.say("folders that could not be read: %d, such as %s", n, report.Unreadable[0])
	}
	if len(report.Denied) > 0 {
		a.say("denied, and left out: %s", strings.Join(report.Denied, ", "))
	}
	if i := slices.IndexFunc(report.Candidates, func(c discover.Candidate) bool { return c.Status == discover.New }); i >= 0 {
		a.say("register one with `coord agent approve %[1]s`, or hide it with `coord agent deny %[1]s`", report.Candidates[i].Address())
	}
}

func (a *app) agentDenyCommand() *cobra.Command {
	var undo bool
	cmd := &cobra.Command{
		Use: "deny NAME", Short: "Leave a folder out of all scans", Args: takes(1, 1),
		Long:    "Leave a folder, and all that is under it, out of this machine's scans." + candidateHelp,
		Example: "coord agent deny scratch\ncoord agent deny ~/projects/archive\ncoord agent deny --undo scratch",
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.refuseAgents("which folders may have an agent", cmd.CommandPath()); err != nil {
				return err
			}
			machine, err := a.looseMachine(cmd.Context())
			if err != nil {
				return err
			}
			decide, outcome := machine.Deny, "Scans will leave out %s and all that is under it"
			if undo {
				decide, outcome = machine.UndoDenial, "Scans will look in %s again"
			}
			dir, err := decide(args[0])
			if err != nil {
				return err
			}
			return a.result(struct {
				Dir    string `json:"dir"`
				Denied bool   `json:"denied"`
			}{dir, !undo}, func() { a.print(outcome, dir) })
		},
	}
	cmd.Flags().BoolVar(&undo, "undo", false, "take a denial back")
	return cmd
}

// scanMachine returns this machine, without its residents.
func (a *app) scanMachine(dir home.Dir) discover.Machine {
	return discover.Machine{Home: dir, UserHome: cmp.Or(a.getenv("HOME"), a.getenv("USERPROFILE"))}
}

// looseMachine returns this machine, with its residents if the gateway answers.
func (a *app) looseMachine(ctx context.Context) (discover.Machine, error) {
	env, err := home.Load(a.environ, "")
	if err != nil {
		return discover.Machine{}, err
	}
	machine := a.scanMachine(env.Dir)
	c, err := a.connect()
	if err == nil {
		ctx, cancel := context.WithTimeout(ctx, residentsWait)
		defer cancel()
		machine.Residents, err = takenByAgents(ctx, c)
	}
	if err != nil {
		a.say("going on without knowing which folders are registered: %v", err)
	}
	return machine, nil
}

// takenByAgents lists the names that live agents hold, and the residents' folders.
func takenByAgents(ctx context.Context, c *client.Client) ([]discover.Resident, error) {
	agents, err := collect(0, func(p client.Page) (client.List[client.Agent], error) { return c.Agents(ctx, client.AgentFilter{}, p) })
	if err != nil {
		return nil, fmt.Errorf("cannot list the agents: %w", err)
	}
	taken := make([]discover.Resident, len(agents))
	for i, agent := range agents {
		if taken[i] = (discover.Resident{Name: agent.Name, Namespace: agent.Namespace}); agent.Kind == "resident" {
			taken[i].Dir = agent.Dir
		}
	}
	return taken, nil
}
