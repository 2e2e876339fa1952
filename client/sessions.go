package client

import (
	"context"
	"net/http"
	"time"

	"github.com/coordigent/coordigent/internal/wire"
)

// Process is one process, told apart from any other that had its id.
type Process struct {
	Machine string `json:"machine" maxLength:"200" doc:"The same for processes that share one table of process ids"`
	PID     int    `json:"pid"`
	Started int64  `json:"started" doc:"When it began, in the system's own units"`
}

// SessionEventType is what a coding client is doing.
type SessionEventType string

// The types of SessionEvent.
const (
	SessionStart     SessionEventType = "start"
	SessionRestart   SessionEventType = "restart"     // it takes the place of its process's other sessions
	SessionPrompt    SessionEventType = "prompt"      // a person's, which starts a fresh hop budget
	SessionContinue  SessionEventType = "continue"    // a turn that no person's prompt began
	SessionTool      SessionEventType = "tool"        // about to make the tool call Call
	SessionToolDone  SessionEventType = "tool_done"   // Call has run
	SessionToolError SessionEventType = "tool_failed" // Call has run and failed
	SessionAttention SessionEventType = "attention"   // it shows a prompt, Text, that only its terminal can answer
	SessionStop      SessionEventType = "stop"        // its turn ends with the words Text
	SessionListen    SessionEventType = "listen"      // Listener now waits to wake it
	SessionEnd       SessionEventType = "end"
)

// SessionEvent is a step in the life of a coding client's session. The first one
// registers the session as an agent of the caller's.
type SessionEvent struct {
	Type      SessionEventType `json:"type" enum:"start,restart,prompt,continue,tool,tool_done,tool_failed,attention,stop,listen,end"`
	Client    string           `json:"client" minLength:"1" maxLength:"200" example:"claude"`
	SessionID string           `json:"session_id" minLength:"1" maxLength:"200" doc:"The client's own id for the session"`

	Dir       string   `json:"dir,omitempty" maxLength:"4096"`
	Namespace string   `json:"namespace,omitempty"`
	Branch    string   `json:"branch,omitempty" maxLength:"500"`
	Remote    string   `json:"remote,omitempty" maxLength:"500" doc:"Where the branch is pushed" example:"github.com/acme/api"`
	Process   *Process `json:"process,omitempty" doc:"The client's process. The session ends with it"`
	Mirror    bool     `json:"mirror,omitempty" doc:"Give the session a thread in its owner's private chat"`
	// KeepParked keeps the session when its client goes with a request pending. The
	// outcome is then offered to a runner.
	KeepParked bool `json:"keep_parked,omitempty" doc:"Keep the session if its client goes with a request pending"`
	// Provisional is for a session that something other than the client's hooks
	// registers. Should they report a new one in the same process and folder, it
	// becomes that session.
	Provisional bool `json:"provisional,omitempty" doc:"The client's hooks may take this session over"`

	Call     string    `json:"call,omitempty" maxLength:"200" doc:"The same in each event and clearance about one tool call"`
	Edit     *FileEdit `json:"edit,omitempty" doc:"With tool, claims the files; with tool_failed, gives them up again"`
	Text     string    `json:"text,omitempty"`
	Listener string    `json:"listener,omitempty" maxLength:"200"`
	// WantMail asks for the waiting mail. A stop that gets some is no stop.
	WantMail bool `json:"want_mail,omitempty" doc:"Return the waiting mail. A stop that gets some leaves the session working"`
	// PolicySeen asks for the gateway's policy, unless this is its digest.
	PolicySeen string `json:"policy_seen,omitempty" maxLength:"64" doc:"Return the gateway's policy, unless this is the SHA-256 of its text and problem"`
}

// Session is the answer to a SessionEvent.
type Session struct {
	AgentID   string `json:"agent_id" doc:"Empty if the event was for a session that has ended"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Kind      string `json:"kind,omitempty" doc:"session, unless the client runs as another agent"`
	Mail      Mail   `json:"mail"`
	// Unwatched says that this event registered a session whose process the
	// gateway cannot see, so its machine should report when that ends.
	Unwatched bool          `json:"unwatched,omitempty" doc:"The session is new, and the gateway cannot see its process"`
	Policy    *Policy       `json:"policy,omitempty" doc:"Present if policy_seen is out of date"`
	Conflict  *FileConflict `json:"conflict,omitempty" doc:"Present if other agents hold files of the edit"`
}

// Policy is the gateway's policy file. It is empty if the gateway has none.
type Policy struct {
	Text    string `json:"text,omitempty"`
	Problem string `json:"problem,omitempty" doc:"Why the file cannot be read"`
}

// Mail is the oldest of an agent's waiting messages, three at most. They stay
// waiting until MarkDelivered.
type Mail struct {
	Messages []Message `json:"messages" nullable:"false"`
	More     int       `json:"more" doc:"How many others are waiting"`
}

// ReportSession tells the gateway what a session is doing. If nothing has
// changed, the gateway writes nothing.
func (c *Client) ReportSession(ctx context.Context, e SessionEvent) (Session, error) {
	return post[Session](ctx, c, "/api/sessions/events", e)
}

// SessionClues are what a program knows of the session that it runs under.
type SessionClues struct {
	SessionIDs []string  `json:"session_ids,omitempty" maxItems:"10" doc:"The clients' own ids"`
	Ancestors  []Process `json:"ancestors,omitempty" maxItems:"64" doc:"Its parent first"`
}

// FindSession returns the caller's live session that the clues point to. If
// there is none, the error's Code is "session_not_found".
func (c *Client) FindSession(ctx context.Context, clues SessionClues) (Agent, error) {
	return post[Agent](ctx, c, "/api/sessions/find", clues)
}

// Mail returns what the calling agent should be handed next.
func (c *Client) Mail(ctx context.Context) (Mail, error) {
	return get[Mail](ctx, c, "/api/session/mail", nil)
}

// Wake says what a listener should do.
type Wake struct {
	Wake bool `json:"wake" doc:"The session is idle, and a person's message or decision waits for it"`
	Over bool `json:"over" doc:"A new turn or a newer listener has taken this one's place"`
}

// WaitWake returns when the calling session should be woken, when the listener
// is no longer wanted, or when wait has passed.
func (c *Client) WaitWake(ctx context.Context, listener string, wait time.Duration) (Wake, error) {
	query := Page{}.query("listener", listener, "wait", wait.String())
	return call[Wake](ctx, c, request{method: http.MethodGet, path: "/api/session/wake", query: query, wait: wait})
}

// SetTask sets the calling agent's task line.
func (c *Client) SetTask(ctx context.Context, task string) (Agent, error) {
	return call[Agent](ctx, c, request{method: http.MethodPut, path: "/api/session/task", body: wire.TaskLine{Task: task}})
}
