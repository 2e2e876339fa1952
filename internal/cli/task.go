package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/richtext"
)

func (a *app) taskCommand() *cobra.Command {
	return group("task", "Give an agent a prompt on a schedule",
		a.taskCreateCommand(),
		&cobra.Command{
			Use: "list", Short: "List tasks, with the next run and the last result", Example: "coord task list", Args: takes(0, 0),
			RunE: a.calling(func(ctx context.Context, c *client.Client, _ []string) error {
				list, err := collect(0, func(p client.Page) (client.List[client.Task], error) { return c.Tasks(ctx, p) })
				if err != nil {
					return err
				}
				return a.result(list, func() { a.printTasks(list) })
			}),
		},
		a.taskVerb("show", "Show a task and its history", "", (*client.Client).Task, a.printTask),
		a.taskVerb("run", "Fire a task now",
			"It need not be enabled, but its last run must have ended. The command does not\nwait for the run. An agent has to ask a person each time.",
			(*client.Client).RunTask, a.unlessAsked(func(t client.Task) {
				a.print("Task %s is %s for %s, on thread %s", t.Name, t.LastRun.Status, t.Target, t.LastRun.ThreadID)
			})),
		a.taskVerb("enable", "Start a task's schedule", "An agent has to ask a person.", (*client.Client).EnableTask, a.unlessAsked(a.printTaskState)),
		a.taskVerb("disable", "Stop a task's schedule", "A run under way goes on.", (*client.Client).DisableTask, a.printTaskState),
		a.taskVerb("remove", "Delete a task, its file and its history", "A run under way goes on.",
			(*client.Client).RemoveTask, func(t client.Task) { a.print("Removed task %s", t.Name) }),
	)
}

// taskVerb is a command that makes one call about one task.
func (a *app) taskVerb(
	verb, short, more string, call func(*client.Client, context.Context, string) (client.Task, error), forPeople func(client.Task),
) *cobra.Command {
	return &cobra.Command{
		Use: verb + " NAME", Short: short, Long: short + ". " + more, Example: "coord task " + verb + " nightly-tests", Args: takes(1, 1),
		RunE: a.calling(func(ctx context.Context, c *client.Client, args []string) error {
			t, err := call(c, ctx, args[0])
			if err != nil {
				return err
			}
			return a.result(t, func() { forPeople(t) })
		}),
	}
}

func (a *app) taskCreateCommand() *cobra.Command {
	var (
		spec     client.NewTask
		disabled bool
	)
	cmd := &cobra.Command{
		Use: "create NAME", Short: "Create a task", Args: takes(1, 1),
		Long: `Create a task. It is written to tasks/NAME/SKILL.md in the gateway's COORD_HOME,
where an edit takes effect without a restart. An agent's task waits for a
person's approval.

--cron takes five fields (minute, hour, day, month, weekday), six with seconds
first, a word such as @daily, or an interval of 1s or more such as "@every 15m".` + agentHelp,
		Example: `coord task create nightly-tests --target backend/api --cron "30 2 * * *" \
  --timezone Europe/Berlin --prompt "Run the tests and report what failed."`,
		RunE: a.calling(func(ctx context.Context, c *client.Client, args []string) (err error) {
			if spec.Prompt == "-" {
				if spec.Prompt, err = a.readStdin("prompt"); err != nil {
					return err
				}
			}
			firstLine, _, _ := strings.Cut(strings.TrimSpace(spec.Prompt), "\n")
			spec.Name, spec.Enabled, spec.Description = args[0], new(!disabled), cmp.Or(spec.Description, richtext.Cut(firstLine, 200), args[0])
			t, err := c.CreateTask(ctx, spec)
			if err != nil {
				return err
			}
			return a.result(t, func() { a.unlessAsked(a.printTask)(t) })
		}),
	}
	cmd.Flags().StringVar(&spec.Target, "target", "", "the `AGENT` that gets the prompt")
	cmd.Flags().StringVar(&spec.Prompt, "prompt", "", "what the agent is to do; - reads stdin")
	cmd.Flags().StringVar(&spec.Cron, "cron", "", "when it fires (default: only on demand)")
	cmd.Flags().StringVar(&spec.Timezone, "timezone", "", "the `ZONE` of --cron, such as Europe/Berlin (default: UTC)")
	cmd.Flags().StringVar(&spec.Description, "description", "", "what it is for (default: how the prompt begins)")
	cmd.Flags().StringVar(&spec.DisplayName, "display-name", "", "a title for its threads (default: NAME)")
	cmd.Flags().StringVar(&spec.MaxRuntime, "max-runtime", "", "end a run after this `DURATION`, such as 2h30m (default: the runner's limit)")
	cmd.Flags().BoolVar(&disabled, "disabled", false, "do not start its schedule yet")
	cobra.CheckErr(errors.Join(cmd.MarkFlagRequired("target"), cmd.MarkFlagRequired("prompt")))
	return cmd
}

// unlessAsked prints a task with done, unless the call only asked for approval.
func (a *app) unlessAsked(done func(client.Task)) func(client.Task) {
	return func(t client.Task) {
		if t.ApprovalID == "" {
			done(t)
			return
		}
		a.print("Task %s waits for a person to decide request %s; `coord approval wait %[2]s` waits with it", t.Name, t.ApprovalID)
	}
}

func (a *app) printTaskState(t client.Task) {
	if t.NextRun.IsZero() {
		a.print("Task %s is %s, and runs only on demand", t.Name, t.State)
		return
	}
	a.print("Task %s is %s; its next run is at %s", t.Name, t.State, nextRun(t))
}

func (a *app) printTasks(list []client.Task) {
	table(a, list, "there are no tasks; `coord task create` makes one", "NAME\tSTATE\tTARGET\tSCHEDULE\tNEXT RUN\tLAST RESULT",
		func(t client.Task) []string {
			return []string{t.Name, t.State, cmp.Or(t.Target, "-"), taskSchedule(t), cmp.Or(nextRun(t), "-"), lastResult(t)}
		})
	// Below the table, which would cut them short.
	if slices.ContainsFunc(list, func(t client.Task) bool { return t.Problem != "" }) {
		a.print("")
	}
	for _, t := range list {
		if t.Problem != "" {
			a.print("%s cannot fire: %s", t.Name, t.Problem)
		}
	}
}

func (a *app) printTask(t client.Task) {
	var history []string
	for _, run := range t.History {
		line := fmt.Sprintf("%s  %s (%s)", clock(run.At), runStatus(run), run.Cause)
		if run.ThreadID != "" {
			line += ", thread " + run.ThreadID
		}
		if words := strings.Fields(cmp.Or(run.Error, run.Summary)); len(words) > 0 {
			line += "\n  " + strings.Join(words, " ")
		}
		history = append(history, line)
	}
	a.fields("Task", t.Name, "Title", t.DisplayName, "About", t.Description, "State", t.State, "Problem", t.Problem, "Waits for", t.ApprovalID,
		"Target", t.Target, "Schedule", taskSchedule(t), "Next run", nextRun(t), "Time limit", t.MaxRuntime,
		"Owner", t.Owner, "Made by", t.Author, "File", t.File, "Prompt", t.Prompt, "History", strings.Join(history, "\n"))
}

func taskSchedule(t client.Task) string {
	switch {
	case t.Target == "":
		return "-" // its file has never been read
	case t.Cron == "":
		return "on demand"
	case strings.HasPrefix(t.Cron, "@every"):
		return t.Cron
	}
	return t.Cron + " (" + t.Timezone + ")"
}

// nextRun names its zone, which is this machine's and may not be the schedule's.
func nextRun(t client.Task) string {
	if t.NextRun.IsZero() {
		return ""
	}
	return clock(t.NextRun) + t.NextRun.Local().Format(" MST")
}

func lastResult(t client.Task) string {
	if t.LastRun == nil {
		return "-"
	}
	text := runStatus(*t.LastRun) + ", " + clock(t.LastRun.At)
	if newest := t.History[0]; newest.Status != t.LastRun.Status {
		text += "; then " + runStatus(newest)
	}
	return text
}

func runStatus(run client.TaskRun) string {
	if run.Count > 1 {
		return fmt.Sprintf("%s %d times", run.Status, run.Count)
	}
	return run.Status
}
