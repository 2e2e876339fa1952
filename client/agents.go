package client

import (
	"context"
	"net/http"
	"strconv"
	"time"
)

// Agent sends and receives messages on a person's behalf.
//
// Wherever an agent is named, any of these will do: its id, a unique prefix of
// it, its name, its username, {org}-{username}, namespace/name, or its subject.
type Agent struct {
	ID           string    `json:"id"`
	ShortID      string    `json:"short_id"`
	Name         string    `json:"name"`
	Username     string    `json:"username"`
	Namespace    string    `json:"namespace"`
	Subject      string    `json:"subject" doc:"Its relay address: relay.agent.{namespace}.{id}"`
	Kind         string    `json:"kind" doc:"resident, session, or job for one made for a single request"`
	State        string    `json:"state" doc:"idle, working, waiting (for a person) or ended"`
	Client       string    `json:"client,omitempty" doc:"The coding client of a session, or what a runner starts for a resident"`
	Paused       bool      `json:"paused,omitempty" doc:"It is not woken, and its tool calls are refused"`
	Branch       string    `json:"branch,omitempty"`
	Remote       string    `json:"remote,omitempty" doc:"Where its branch is pushed, as host/owner/name. Shown only to its owner"`
	Task         string    `json:"task,omitempty" doc:"What it says it is working on"`
	Owner        string    `json:"owner"`
	Dir          string    `json:"dir,omitempty" doc:"Shown only to its owner"`
	Waiting      int       `json:"waiting" doc:"Messages it has not picked up; 0 to all but its owner"`
	WaitingSince time.Time `json:"waiting_since,omitzero" doc:"When the oldest of those was sent"`
	CreatedAt    time.Time `json:"created_at"`
}

// NewAgent describes an agent to register.
type NewAgent struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty" doc:"Default: default"`
	Username  string `json:"username,omitempty" doc:"Default: the name"`
	Dir       string `json:"dir,omitempty" maxLength:"4096" doc:"The folder it works in"`
	// Client says that a runner starts the agent, and with what. It is only a
	// label: a runner starts what is registered on its own machine.
	Client string `json:"client,omitempty" maxLength:"64" doc:"What a runner starts for it, as a label. Empty for a mailbox"`
	Branch string `json:"branch,omitempty" maxLength:"500" doc:"What its folder has checked out"`
	Remote string `json:"remote,omitempty" maxLength:"500" doc:"Where that branch is pushed, as host/owner/name"`
}

// Checkout is the branch that an agent works on, by which it hears of its pull
// request. The zero Checkout is none.
type Checkout struct {
	Branch string `json:"branch,omitempty" maxLength:"500"`
	Remote string `json:"remote,omitempty" maxLength:"500" doc:"Where the branch is pushed, as host/owner/name"`
}

// AgentFilter selects agents. The zero filter selects all live ones.
type AgentFilter struct {
	Namespace string
	Ended     bool // those that have ended, and not the live ones
}

// CreateAgent registers an agent that the caller owns.
func (c *Client) CreateAgent(ctx context.Context, a NewAgent) (Agent, error) {
	return post[Agent](ctx, c, "/api/agents", a)
}

// Agents lists agents, the live ones by namespace and name.
func (c *Client) Agents(ctx context.Context, f AgentFilter, page Page) (List[Agent], error) {
	return get[List[Agent]](ctx, c, "/api/agents", page.query("namespace", f.Namespace, "ended", strconv.FormatBool(f.Ended)))
}

// Agent returns one agent.
func (c *Client) Agent(ctx context.Context, agent string) (Agent, error) {
	return get[Agent](ctx, c, path("/api/agents/%s", agent), nil)
}

// SetCheckout says which branch an agent of the caller's works on. Hooks and
// runners do so for the agents that they serve.
func (c *Client) SetCheckout(ctx context.Context, agent string, checkout Checkout) (Agent, error) {
	return call[Agent](ctx, c, request{method: http.MethodPut, path: path("/api/agents/%s/checkout", agent), body: checkout})
}

// RemoveAgent ends an agent, and withdraws its pending requests.
func (c *Client) RemoveAgent(ctx context.Context, agent string) (Agent, error) {
	return call[Agent](ctx, c, request{method: http.MethodDelete, path: path("/api/agents/%s", agent)})
}
