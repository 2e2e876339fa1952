package api

import (
	"context"
	"fmt"
	"math"
	"net/http"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/safetext"
	"github.com/coordigent/coordigent/internal/skill"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/tasks"
	"github.com/coordigent/coordigent/relay"
)

type taskPath struct {
	Name string `path:"name"`
}

func (s *server) taskRoutes() {
	taskQuery(s, op{route: "GET /api/tasks", id: "list-tasks", summary: "List tasks"},
		func(tx *store.Tx, caller people.Caller, in *Paging) (client.List[client.Task], error) {
			return listOf(tasks.List(tx, caller, in.page()), func(t tasks.Task) client.Task { return s.taskView(tx, caller, t) }), nil
		})

	taskQuery(s, op{route: "GET /api/tasks/{name}", id: "get-task", summary: "Get a task and its history"},
		func(tx *store.Tx, caller people.Caller, in *taskPath) (client.Task, error) {
			t, err := tasks.Get(tx, caller, in.Name)
			return s.taskView(tx, caller, t), err
		})

	taskChange(s, op{"POST /api/tasks", "create-task", "Create a task; an agent's waits for approval", http.StatusCreated},
		func(tx *store.Tx, caller people.Caller, in *struct{ Body client.NewTask }) (tasks.Task, error) {
			b := in.Body
			limit, err := parseDuration("maxRuntime", b.MaxRuntime)
			if err != nil {
				return tasks.Task{}, err
			}
			return s.Tasks.Create(tx, caller, skill.Skill{
				Name: b.Name, DisplayName: b.DisplayName, Description: b.Description, Cron: b.Cron, Timezone: b.Timezone,
				Enabled: b.Enabled == nil || *b.Enabled, Target: b.Target, MaxRuntime: limit, Prompt: b.Prompt,
			})
		})

	taskChange(s, op{route: "POST /api/tasks/{name}/run", id: "run-task", summary: "Fire a task now; an agent asks for approval"},
		func(tx *store.Tx, caller people.Caller, in *taskPath) (tasks.Task, error) {
			return s.Tasks.Run(tx, caller, in.Name)
		})

	taskChange(s, op{route: "POST /api/tasks/{name}/enable", id: "enable-task", summary: "Start a task's schedule; an agent asks for approval"},
		func(tx *store.Tx, caller people.Caller, in *taskPath) (tasks.Task, error) {
			return s.Tasks.SetEnabled(tx, caller, in.Name, true)
		})

	taskChange(s, op{route: "POST /api/tasks/{name}/disable", id: "disable-task", summary: "Stop a task's schedule"},
		func(tx *store.Tx, caller people.Caller, in *taskPath) (tasks.Task, error) {
			return s.Tasks.SetEnabled(tx, caller, in.Name, false)
		})

	taskChange(s, op{route: "DELETE /api/tasks/{name}", id: "remove-task", summary: "Delete a task and its file"},
		func(tx *store.Tx, caller people.Caller, in *taskPath) (tasks.Task, error) {
			return s.Tasks.Remove(tx, caller, in.Name)
		})
}

// taskQuery is query that sees a file which was saved just before the call.
func taskQuery[I, O any](s *server, o op, handle func(*store.Tx, people.Caller, *I) (O, error)) {
	route(s, o, func(ctx context.Context, c call, in *I) (out O, err error) {
		if _, err := s.TaskFolder.Sync(ctx); err != nil {
			return out, err
		}
		return store.Read(ctx, s.Store, func(tx *store.Tx) (O, error) { return handle(tx, c.caller, in) })
	})
}

// taskChange is change that starts from the files as they are, and has written
// them by the time it answers.
func taskChange[I any](s *server, o op, handle func(*store.Tx, people.Caller, *I) (tasks.Task, error)) {
	route(s, o, func(ctx context.Context, c call, in *I) (client.Task, error) {
		if _, err := s.TaskFolder.Sync(ctx); err != nil {
			return client.Task{}, err
		}
		view, err := commit(ctx, s, c, o, in, func(tx *store.Tx) (client.Task, error) {
			t, err := handle(tx, c.caller, in)
			return s.taskView(tx, c.caller, t), err
		})
		if err == nil {
			_, _ = s.TaskFolder.Sync(ctx) // the change is stored, and the folder's loop tries again
		}
		return view, err
	})
}

func (s *server) taskView(tx *store.Tx, caller people.Caller, t tasks.Task) client.Task {
	t = t.Current(tx).ShownTo(caller)
	view := client.Task{
		Name: t.Name, DisplayName: t.Skill.DisplayName, Description: t.Skill.Description, Prompt: t.Skill.Prompt, Target: t.Skill.Target,
		Cron: t.Skill.Cron, Timezone: t.Skill.Zone(), Enabled: t.State() == tasks.Enabled, MaxRuntime: t.Skill.Runtime(),
		State: string(t.State()), Problem: s.Tasks.Obstacle(tx, t), ApprovalID: string(t.Asked.Request),
		Owner: t.Owner.Name, Author: t.Author.String(), CreatedAt: t.CreatedAt, NextRun: t.NextAt, History: mapped(t.History, firingView),
	}
	if t.State() != tasks.Pending {
		view.File = tasks.Path(t.Name)
	}
	if last, ok := t.Last(); ok {
		view.LastRun = new(firingView(last))
	}
	return view
}

func firingView(f tasks.Firing) client.TaskRun {
	return client.TaskRun{
		At: f.At, Count: f.Count, Cause: string(f.Cause), Status: string(f.Status), Summary: f.Summary, Error: f.Error,
		ThreadID: string(f.Thread), MessageID: string(f.Message),
	}
}

// checkTasks reports the caller's tasks that cannot fire and, to the admin, any
// trouble with the folder.
func (s *server) checkTasks(ctx context.Context, caller people.Caller) ([]client.Check, error) {
	trouble, err := s.TaskFolder.Sync(ctx)
	if err != nil {
		return nil, err
	}
	return store.Read(ctx, s.Store, func(tx *store.Tx) (checks []client.Check, _ error) {
		if caller.RequireAdmin("see the tasks folder") == nil {
			checks = mapped(trouble, func(text string) client.Check { return client.Check{Level: "warning", Text: text} })
		}
		for _, t := range tasks.List(tx, caller, relay.Page{Limit: math.MaxInt}).Items {
			if obstacle := s.Tasks.Obstacle(tx, t); obstacle != "" {
				checks = append(checks, client.Check{
					Level: "problem", Text: fmt.Sprintf("Task %s cannot fire: %s", t.Name, safetext.Mask(obstacle)),
					Fix: "Put that right, or remove the task with `coord task remove`; the gateway needs no restart",
				})
			}
		}
		return checks, nil
	})
}
