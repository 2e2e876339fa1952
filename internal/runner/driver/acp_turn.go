package driver

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/coder/acp-go-sdk"

	"github.com/coordigent/coordigent/internal/hooks"
)

// acpTurn answers what an agent sends while it works on a prompt. It offers no
// files and no terminal, so the agent uses its own tools, under its own permissions.
type acpTurn struct {
	job *Job
	run context.Context // a request's own context ends with the turn, which may be mid-grant

	mu      sync.Mutex
	cancel  func() // ends the turn; nil between turns
	words   head   // since the last tool call
	calls   map[acp.ToolCallId]acpCall
	allowed map[acp.ToolCallId]hooks.Prompt
	refusal *hooks.Ruling
}

func (t *acpTurn) begin(cancel func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cancel, t.words, t.refusal = cancel, head{limit: maxStdout}, nil
	t.calls, t.allowed = map[acp.ToolCallId]acpCall{}, map[acp.ToolCallId]hooks.Prompt{}
}

// end returns the turn's last words, and the refusal that cut it short, if any.
func (t *acpTurn) end() (string, *hooks.Ruling) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cancel = nil
	return t.words.String(), t.refusal
}

func (t *acpTurn) handle(_ context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch method {
	case acp.ClientMethodSessionUpdate:
		if t.cancel != nil { // else it is the replay of a session that was loaded
			t.update(params)
		}
		return nil, nil
	case acp.ClientMethodSessionRequestPermission:
		var request struct {
			ToolCall acpCall
			Options  []acp.PermissionOption
		}
		if err := json.Unmarshal(params, &request); err != nil {
			return nil, acp.NewInvalidParams(err.Error())
		}
		return acp.RequestPermissionResponse{Outcome: t.permit(request.ToolCall, request.Options)}, nil
	}
	return nil, acp.NewMethodNotFound(method)
}

func (t *acpTurn) update(params json.RawMessage) {
	var kind struct {
		Update struct {
			SessionUpdate string
			Content       struct{ Text string }
		}
	}
	_ = json.Unmarshal(params, &kind) // a tool call's content has another shape
	switch kind.Update.SessionUpdate {
	case "agent_message_chunk":
		_, _ = t.words.Write([]byte(kind.Update.Content.Text)) // which cannot fail
	case "tool_call", "user_message_chunk":
		t.words = head{limit: maxStdout}
		fallthrough
	case "tool_call_update":
		var about struct{ Update acpCall }
		_ = json.Unmarshal(params, &about) // what it lacks is missed if it asks for permission
		t.follow(about.Update)
	}
}

// follow keeps what is known of a call until it has ended.
func (t *acpTurn) follow(call acpCall) {
	if call.Status != acp.ToolCallStatusCompleted && call.Status != acp.ToolCallStatusFailed {
		t.calls[call.ID] = call.over(t.calls[call.ID])
		return
	}
	if prompt, allowed := t.allowed[call.ID]; allowed {
		prompt.Ended(t.run, call.Status == acp.ToolCallStatusFailed)
	}
	delete(t.calls, call.ID)
	delete(t.allowed, call.ID)
}

// permit only ever allows a call once: "always" would widen the agent's permissions.
func (t *acpTurn) permit(call acpCall, options []acp.PermissionOption) acp.RequestPermissionOutcome {
	cancelled := acp.NewRequestPermissionOutcomeCancelled()
	if t.cancel == nil || t.refusal != nil {
		return cancelled
	}
	ruling := hooks.Ruling{Reason: "That call was not run, since it could not be allowed just once."}
	if once := slices.IndexFunc(options, func(o acp.PermissionOption) bool { return o.Kind == acp.PermissionOptionKindAllowOnce }); once >= 0 {
		prompt := call.over(t.calls[call.ID]).prompt(t.job)
		if ruling = prompt.Rule(t.run); ruling.Allowed {
			t.allowed[call.ID] = prompt
			return acp.NewRequestPermissionOutcomeSelected(options[once].OptionId)
		}
	}
	t.refusal = &ruling
	t.cancel()
	return cancelled
}
