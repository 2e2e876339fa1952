package hooks

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
)

// moment is a point in a client's work at which it runs a hook.
type moment int

const (
	ignored moment = iota
	start
	prompt
	beforeTool
	permission // the client is asking in its terminal, and a hook may answer
	attention  // the same, and no hook can
	afterTool
	toolFailed
	stop
	end
)

// payload is what the clients write to a hook. They differ little, so it has the
// fields of them all.
type payload struct {
	Name      string          `json:"hook_event_name"`
	SessionID string          `json:"session_id"`
	Cwd       string          `json:"cwd"`
	Reason    string          `json:"reason"`
	Source    string          `json:"source"`
	Prompt    string          `json:"prompt"`
	ToolName  string          `json:"tool_name"`
	ToolInput json.RawMessage `json:"tool_input"`
	Continued bool            `json:"stop_hook_active"`
	Subagent  string          `json:"agent_id"`

	LastAssistantMessage string `json:"last_assistant_message"`
	PromptResponse       string `json:"prompt_response"`
	AssistantResponse    string `json:"assistant_response"`

	NotificationType string `json:"notification_type"`
	Message          string `json:"message"`
	Details          struct {
		Command  string `json:"command"`
		FilePath string `json:"filePath"`
	} `json:"details"`

	CursorVersion  string   `json:"cursor_version"`
	ConversationID string   `json:"conversation_id"`
	WorkspaceRoots []string `json:"workspace_roots"`
}

// event is a payload in terms that no client owns.
type event struct {
	moment  moment
	name    string // the client's own, which its answer repeats
	session string
	dir     string
	project string // the folder that the session began in
	text    string // the prompt, the turn's last words, or what the terminal asks
	tool    tool

	cleared   bool // the session ends, or begins, by being cleared
	continued bool // a hook has already kept this turn going
	subagent  bool
}

// readPayload reads one JSON object, and does not wait for its input to close.
// With an error it still returns what it could make out.
func readPayload(stdin io.Reader) (payload, error) {
	const byteOrderMark = "\ufeff"
	var seen bytes.Buffer
	in := bufio.NewReader(stdin)
	if head, _ := in.Peek(len(byteOrderMark)); string(head) == byteOrderMark {
		_, _ = in.Discard(len(head)) // Peek has shown that they are there
	}
	var p payload
	err := json.NewDecoder(io.TeeReader(in, &seen)).Decode(&p)
	if err == nil && p.Name == "" {
		err = errors.New("it has no hook_event_name")
	}
	if err != nil {
		p.Name = cmp.Or(p.Name, eventName(&seen))
		return p, fmt.Errorf("the event on stdin cannot be read (%w); `coord doctor` checks how the hook is installed", err)
	}
	return p, nil
}

// eventName finds the name in an object that breaks off further on.
func eventName(in io.Reader) string {
	decoder := json.NewDecoder(in)
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return ""
	}
	for {
		var value json.RawMessage
		key, err := decoder.Token()
		if err != nil || decoder.Decode(&value) != nil {
			return ""
		}
		if key == "hook_event_name" {
			return asText(value)
		}
	}
}

// read translates a payload.
func (d *dialect) read(p payload, getenv func(string) string) event {
	e := event{
		moment: d.moments[strings.ToLower(p.Name)], name: p.Name, session: p.SessionID, dir: p.Cwd,
		cleared: p.Source == "clear" || p.Reason == "clear", continued: p.Continued, subagent: p.Subagent != "",
	}
	switch e.moment {
	case prompt:
		e.text = p.Prompt
	case stop:
		e.text = cmp.Or(p.LastAssistantMessage, p.PromptResponse, p.AssistantResponse)
	}
	if d.amend != nil {
		d.amend(&e, p, getenv)
	}
	e.dir = cmp.Or(e.dir, e.project, absolute("", "."))
	e.project = cmp.Or(e.project, e.dir)
	if p.ToolName != "" {
		e.tool = d.readTool(p.ToolName, p.ToolInput, e.dir)
	}
	return e
}
