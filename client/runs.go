package client

import (
	"context"
	"net/http"
	"time"

	"github.com/coordigent/coordigent/internal/wire"
)

// Answer is an agent's answer to a question.
type Answer struct {
	Reply    string `json:"reply" doc:"Markdown"`
	ThreadID string `json:"thread_id"`
	From     string `json:"from" doc:"The agent that answered, as namespace/name"`
}

// longestQuestion is the most that a gateway lets a question take.
const longestQuestion = 10 * time.Minute

// Ask puts a question to an agent and returns its answer. The agent is started
// afresh for it, and only reads. If ctx has a deadline, that is how long the agent
// has, up to ten minutes; otherwise it has five.
func (c *Client) Ask(ctx context.Context, target, question string) (Answer, error) {
	q := wire.Question{Target: target, Message: question}
	if deadline, bounded := ctx.Deadline(); bounded {
		q.Timeout = min(max(time.Until(deadline), time.Second), longestQuestion).String()
	}
	return call[Answer](ctx, c, request{method: http.MethodPost, path: "/api/chat/turn", body: q, wait: longestQuestion})
}

// Paused says whom a pause or a resume was for.
type Paused struct {
	Agents string `json:"agents" doc:"In words for people"`
	Paused bool   `json:"paused"`
}

// Pause ends the runs of an agent, or of "all", and has its tool calls refused
// until Resume. Its mail waits.
func (c *Client) Pause(ctx context.Context, agent string) (Paused, error) {
	return post[Paused](ctx, c, path("/api/agents/%s/pause", agent), nil)
}

// Resume undoes Pause.
func (c *Client) Resume(ctx context.Context, agent string) (Paused, error) {
	return post[Paused](ctx, c, path("/api/agents/%s/resume", agent), nil)
}

// Assignment is one start of an agent, to handle one message.
type Assignment struct {
	ID      string  `json:"id" doc:"Empty if there was nothing to claim"`
	Agent   Agent   `json:"agent"`
	Message Message `json:"message"`
	// Question says that Message is a question, which must change nothing. Its
	// token can only ask other agents.
	Question bool `json:"question,omitempty" doc:"The message is a question: the run must only read"`
	// Nested says that another run waits for this one's answer.
	Nested bool `json:"nested,omitempty" doc:"Another run waits for its answer"`
	// Origin is the id of the message that began the work. It is that of Message,
	// unless the agent was parked and Message is about its request.
	Origin string `json:"origin,omitempty" doc:"The id of the message that began the work"`
	// Resumes is the id of the request whose outcome Message is, if any.
	Resumes    string `json:"resumes,omitempty" doc:"The id of the request whose outcome the message is"`
	ToolCall   bool   `json:"tool_call,omitempty" doc:"That request is for a tool call that a hook stopped"`
	MaxRuntime string `json:"max_runtime,omitempty" doc:"A task's own time limit"`

	StartedAt time.Time `json:"started_at,omitzero" doc:"By the gateway's clock"`

	// Token has the agent's rights for as long as the run lasts, and Client calls
	// with it. A run that ends with a request of theirs pending is parked, and
	// the outcome starts the next.
	Token  string  `json:"-"`
	Client *Client `json:"-"`
}
