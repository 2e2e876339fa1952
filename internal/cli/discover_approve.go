package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/discover"
	"github.com/coordigent/coordigent/internal/residence"
)

// approveOptions are the flags of agent approve.
type approveOptions struct {
	discover.Overrides

	importTasks bool
}

// approvedAgent is what agent approve prints.
type approvedAgent struct {
	discover.Approved

	Tasks []offeredTask `json:"tasks"`
}

type offeredTask struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Cron        string `json:"cron,omitempty"`
	Imported    bool   `json:"imported"`
	Problem     string `json:"problem,omitempty"`
}

func (a *app) agentApproveCommand() *cobra.Command {
	var options approveOptions
	cmd := &cobra.Command{
		Use: "approve NAME", Short: "Register an agent that a scan found", Args: takes(1, 1),
		Long: `Register an agent that a scan found, and let this machine's runner start it in
its folder. The project's own tasks are listed, and imported only on request.` + candidateHelp,
		Example: "coord agent approve backend/api\ncoord agent approve api --client codex --import-tasks",
		RunE: a.calling(func(ctx context.Context, c *client.Client, args []string) error {
			return a.approveCandidate(ctx, c, args[0], options)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Name, "name", "", "another `NAME` than the scan listed")
	flags.StringVar(&options.Namespace, "namespace", "", "another `NAMESPACE` than the scan listed")
	flags.StringVar(&options.Client, "client", "", "another `CLIENT` than the scan listed: "+strings.Join(residence.Clients, ", "))
	flags.StringVar(&options.Run, "run", "", "a shell `COMMAND` that reads the prompt and prints the answer; with --client, the one that starts the client")
	flags.BoolVar(&options.importTasks, "import-tasks", false, "also create the tasks in the project's .dork/tasks; works after the approval too")
	return cmd
}

func (a *app) approveCandidate(ctx context.Context, c *client.Client, name string, options approveOptions) error {
	if err := a.refuseAgents("which folders may have an agent", "coord agent approve"); err != nil {
		return err
	}
	how, err := startable(residence.Registration{Client: options.Client, Run: options.Run})
	if err != nil {
		return err
	}
	options.Client = how.Client
	dir, err := a.homeDir()
	if err != nil {
		return err
	}
	machine := a.scanMachine(dir)
	if machine.Residents, err = takenByAgents(ctx, c); err != nil {
		return err
	}
	var approved approvedAgent
	candidate, err := machine.Approvable(name)
	if onlyImport := (approveOptions{importTasks: true}); candidate.Status == discover.Registered && options == onlyImport {
		approved.Agent, err = c.Agent(ctx, candidate.Address())
	} else if err == nil {
		approved.Approved, err = machine.Approve(ctx, c, candidate, options.Overrides)
	}
	if err != nil {
		return err
	}

	approved.Tasks = []offeredTask{}
	for _, task := range candidate.Tasks() {
		offer := offeredTask{Name: task.Name, Description: task.Skill.Description, Cron: task.Skill.Cron}
		if task.Problem == nil && options.importTasks {
			task.Problem = importTask(ctx, c, task, approved.Agent)
			offer.Imported = task.Problem == nil
		}
		if task.Problem != nil {
			offer.Problem = task.Problem.Error()
		}
		approved.Tasks = append(approved.Tasks, offer)
	}
	if err := a.result(approved, func() { a.printApproved(approved, candidate) }); err != nil {
		return err
	}
	if options.importTasks && slices.ContainsFunc(approved.Tasks, func(t offeredTask) bool { return !t.Imported }) {
		return fmt.Errorf("the agent is registered, but not every task was imported; mend the rest, and run `coord agent approve %s --import-tasks`", candidate.Address())
	}
	return nil
}

// importTask aims a project's task at the project's agent, whatever target its
// file names. One that was imported before is left as it is.
func importTask(ctx context.Context, c *client.Client, task discover.Task, agent client.Agent) error {
	s, target := task.Skill, agent.Namespace+"/"+agent.Name
	if existing, err := c.Task(ctx, s.Name); err == nil && existing.Target == target {
		return nil
	}
	spec := client.NewTask{
		Name: s.Name, DisplayName: s.DisplayName, Description: s.Description, Prompt: s.Prompt,
		Target: target, Cron: s.Cron, Timezone: s.Timezone, Enabled: &s.Enabled,
	}
	if s.MaxRuntime != 0 {
		spec.MaxRuntime = s.MaxRuntime.String()
	}
	_, err := c.CreateTask(ctx, spec)
	return err
}

func (a *app) printApproved(approved approvedAgent, candidate discover.Candidate) {
	a.fields("Agent", approved.Namespace+"/"+approved.Name, "ID", approved.ID, "Folder", approved.Dir,
		"Client", cmp.Or(approved.Client, "none: it is a mailbox, which nothing wakes"))
	if approved.Soul != "" {
		a.fields("Persona", candidate.Persona, "Kept in", approved.Soul)
	}
	offered := false
	for _, task := range approved.Tasks {
		about := fmt.Sprintf("(%s) %s", cmp.Or(task.Cron, "on demand"), task.Description)
		switch {
		case task.Problem != "":
			a.fields("Task", task.Name+" cannot be imported: "+task.Problem)
		case task.Imported:
			a.fields("Imported", task.Name+" "+about)
		default:
			a.fields("Task", task.Name+" "+about)
			offered = true
		}
	}
	if offered {
		a.say("read the tasks in %s/.dork/tasks, then import them with `coord agent approve %s --import-tasks`", candidate.Dir, candidate.Address())
	}
}
