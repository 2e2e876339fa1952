package client

import (
	"context"
	"net/http"
	"time"
)

// NewTask describes a task: a prompt that an agent gets on a schedule, or on demand.
type NewTask struct {
	Name        string `json:"name" doc:"Up to 64 of a-z, 0-9 and -" example:"nightly-tests"`
	DisplayName string `json:"displayName,omitempty"`
	Description string `json:"description"`
	Prompt      string `json:"prompt"`
	Target      string `json:"target" doc:"The agent that gets the prompt" example:"backend/api"`
	Cron        string `json:"cron,omitempty" doc:"Without it, the task runs only on demand" example:"30 2 * * *"`
	Timezone    string `json:"timezone,omitempty" doc:"Default: UTC" example:"Europe/Berlin"`
	Enabled     *bool  `json:"enabled,omitempty" doc:"Default: true"`
	MaxRuntime  string `json:"maxRuntime,omitempty" doc:"Default: the runner's limit" example:"2h30m"`
}

// Task is a stored task. While its file is broken, it shows what the file last
// said without a mistake.
type Task struct {
	Name        string `json:"name"`
	DisplayName string `json:"displayName,omitempty"`
	Description string `json:"description"`
	Prompt      string `json:"prompt"`
	Target      string `json:"target"`
	Cron        string `json:"cron,omitempty"`
	Timezone    string `json:"timezone"`
	Enabled     bool   `json:"enabled" doc:"Whether its schedule is in force: its state is enabled"`
	MaxRuntime  string `json:"maxRuntime,omitempty"`

	State      string    `json:"state" doc:"enabled, disabled, pending (a person's approval) or broken"`
	Problem    string    `json:"problem,omitempty" doc:"Why it cannot fire: a mistake in its file, with the line, or a target out of reach"`
	ApprovalID string    `json:"approval_id,omitempty" doc:"The request that an agent's wish to create, enable or run it waits for"`
	File       string    `json:"file,omitempty" doc:"Its SKILL.md, within the gateway's COORD_HOME"`
	Owner      string    `json:"owner"`
	Author     string    `json:"author,omitempty" doc:"The agent that made it"`
	CreatedAt  time.Time `json:"created_at"`

	NextRun time.Time `json:"next_run,omitzero"`
	LastRun *TaskRun  `json:"last_run,omitempty" doc:"The latest in the history that was not skipped"`
	History []TaskRun `json:"history" nullable:"false" doc:"The last ten, newest first"`
}

// TaskRun is one firing of a task, or a row of them that were skipped or refused
// for the same reason.
type TaskRun struct {
	At        time.Time `json:"at" doc:"Of the last in the row"`
	Count     int       `json:"count"`
	Cause     string    `json:"cause" doc:"schedule, missed (and made up) or manual"`
	Status    string    `json:"status" doc:"queued, running, parked, done or failed; delivered or expired if no runner took it; skipped or refused if nothing was sent"`
	Summary   string    `json:"summary,omitempty" doc:"The start of the agent's answer"`
	Error     string    `json:"error,omitempty"`
	ThreadID  string    `json:"thread_id,omitempty"`
	MessageID string    `json:"message_id,omitempty"`
}

// CreateTask stores a task that the caller owns. An agent's is pending until a
// person approves the request that ApprovalID names.
func (c *Client) CreateTask(ctx context.Context, t NewTask) (Task, error) {
	return post[Task](ctx, c, "/api/tasks", t)
}

// Tasks lists the caller's tasks by name, and for the admin everybody's.
func (c *Client) Tasks(ctx context.Context, page Page) (List[Task], error) {
	return get[List[Task]](ctx, c, "/api/tasks", page.query())
}

// Task returns one task.
func (c *Client) Task(ctx context.Context, name string) (Task, error) {
	return get[Task](ctx, c, path("/api/tasks/%s", name), nil)
}

// RunTask fires a task now, and does not wait for the run. From an agent it is a
// request for approval.
func (c *Client) RunTask(ctx context.Context, name string) (Task, error) {
	return post[Task](ctx, c, path("/api/tasks/%s/run", name), nil)
}

// EnableTask starts a task's schedule. From an agent it is a request for approval.
func (c *Client) EnableTask(ctx context.Context, name string) (Task, error) {
	return post[Task](ctx, c, path("/api/tasks/%s/enable", name), nil)
}

// DisableTask stops a task's schedule.
func (c *Client) DisableTask(ctx context.Context, name string) (Task, error) {
	return post[Task](ctx, c, path("/api/tasks/%s/disable", name), nil)
}

// RemoveTask deletes a task, its file and its history, and returns it as it was.
func (c *Client) RemoveTask(ctx context.Context, name string) (Task, error) {
	return call[Task](ctx, c, request{method: http.MethodDelete, path: path("/api/tasks/%s", name)})
}
