package web

import (
	"cmp"
	"context"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/coordigent/coordigent/client"
)

func showTasks(ctx context.Context, v *visit) (view, error) {
	list, err := v.api.Tasks(ctx, v.page())
	if err != nil {
		return view{}, err
	}
	agents, err := v.api.Agents(ctx, client.AgentFilter{}, client.Page{Limit: pageSize})
	none := empty("No task yet", "A task is a prompt that an agent gets on a schedule, or when you run it. Make the first one below.")
	return view{"Tasks", []g.Node{
		heading("Tasks"),
		h.Div(live("tasks"), rows(list.Items, none, taskRow), v.pager(list.Next, "More tasks", "First tasks")),
		section("New task", v.taskForm(agents.Items)),
	}}, err
}

func taskRow(t client.Task) g.Node {
	last := cmp.Or(t.LastRun, &client.TaskRun{})
	return row(
		g.Group{link(pathOf("tasks", t.Name), cmp.Or(t.DisplayName, t.Name)), h.Div(text(t.Description))},
		joined(
			text(t.Target), schedule(t), g.If(!t.NextRun.IsZero(), g.Group{g.Text("next run "), moment(t.NextRun, "clock")}),
			g.If(t.LastRun != nil, g.Group{g.Text("last run " + last.Status + " "), moment(last.At, "ago")}),
			g.If(t.Problem != "", advice(t.Problem)),
		),
		badge(t.State),
	)
}

func schedule(t client.Task) g.Node {
	if t.Cron == "" {
		return g.Text("on demand")
	}
	return g.Group{exact(t.Cron), text(" " + t.Timezone)}
}

func (v *visit) taskForm(suggested []client.Agent) g.Node {
	return form(h.Class("card stack"), nonce(),
		h.Div(h.Class("pair"),
			field("Name", "Lower-case letters, digits and hyphens.", v.input("name", h.Required(), h.Placeholder("nightly-tests"))),
			field("Agent", "Who gets the prompt.", v.input("target", h.Required(), h.List("targets"), h.Placeholder("backend/api"))),
		),
		h.DataList(h.ID("targets"), g.Map(suggested, func(a client.Agent) g.Node { return h.Option(h.Value(a.Namespace + "/" + a.Name)) })),
		field("Description", "", v.input("description", h.Required(), h.Placeholder("Run the tests, and report what fails"))),
		field("Prompt", "", v.textarea("prompt", h.Rows("4"), h.Required())),
		h.Div(h.Class("pair"),
			field("Schedule", "Cron: `30 2 * * *` is 02:30 each day. With none, it runs on demand.", v.input("cron", h.Placeholder("30 2 * * *"))),
			field("Time zone", "Such as `Europe/Berlin`.", v.input("timezone", h.Placeholder("UTC"))),
		),
		h.Div(button("create", "Create the task", h.Class("primary"))),
	)
}

func createTask(ctx context.Context, v *visit) (outcome, error) {
	t, err := v.once().CreateTask(ctx, client.NewTask{
		Name: v.word("name"), Target: v.word("target"), Description: v.word("description"), Prompt: v.typed("prompt"),
		Cron: v.word("cron"), Timezone: v.word("timezone"),
	})
	return outcome{"Created " + t.Name + ".", pathOf("tasks", t.Name)}, err
}

func showTask(ctx context.Context, v *visit) (view, error) {
	t, err := v.api.Task(ctx, v.id)
	title := cmp.Or(t.DisplayName, t.Name)
	return view{title, []g.Node{
		h.Div(live("task"),
			heading(title, badge(t.State)),
			g.If(t.Problem != "", h.P(h.Class("banner bad"), advice(t.Problem))),
			h.Div(h.Class("card stack"),
				facts(
					fact("Description", text(t.Description)),
					fact("Agent", link(pathOf("agents", t.Target), t.Target)),
					fact("Schedule", schedule(t)),
					fact("Next run", moment(t.NextRun, "clock")),
					fact("Owner", joined(text(t.Owner), g.If(t.Author != "", text("made by "+t.Author)))),
					fact("Waits for", g.If(t.ApprovalID != "", link(pathOf("approvals", t.ApprovalID), "request "+t.ApprovalID))),
					fact("File", exact(t.File)),
				),
				h.Pre(text(t.Prompt)),
				form(h.Class("buttons"), decides,
					button("run", "Run now", h.Class("primary")),
					g.If(t.Enabled, button("disable", "Disable")), g.If(!t.Enabled, button("enable", "Enable")),
				),
			),
			section("History", rows(t.History, empty("It has not run yet", "Press Run now, or wait for its schedule."), runRow)),
		),
		h.Details(h.Summary(g.Text("Remove this task")),
			form(h.Class("stack"), hint("Its file and its history are deleted."), h.Div(button("remove", "Remove "+t.Name, h.Class("danger"))))),
	}}, err
}

func runRow(r client.TaskRun) g.Node {
	return row(
		g.Group{moment(r.At, "clock"), h.Div(masked(r.Summary)), h.Div(advice(r.Error))},
		joined(text(r.Cause), g.If(r.Count > 1, g.Text(plural(r.Count, "time"))), g.If(r.ThreadID != "", link(pathOf("threads", r.ThreadID), "Thread"))),
		badge(r.Status),
	)
}

func tendTask(ctx context.Context, v *visit) (outcome, error) {
	change, known := map[string]struct {
		call func(context.Context, string) (client.Task, error)
		done outcome
	}{
		"run":     {v.api.RunTask, outcome{notice: "Started. Its history shows how it goes."}},
		"enable":  {v.api.EnableTask, outcome{notice: "Enabled."}},
		"disable": {v.api.DisableTask, outcome{notice: "Disabled."}},
		"remove":  {v.api.RemoveTask, outcome{"Removed " + v.id + ".", "/tasks"}},
	}[v.word("do")]
	if !known {
		return outcome{}, errUnknownForm
	}
	_, err := change.call(ctx, v.id)
	return change.done, err
}
