package hooks

import (
	"encoding/json"
	"time"

	"github.com/coordigent/coordigent/internal/policy"
)

// Claude Code's tools that put something to a person.
const (
	planTool     = "ExitPlanMode"
	questionTool = "AskUserQuestion"
)

func claude() *dialect {
	return &dialect{
		name: "claude",
		moments: map[string]moment{
			"sessionstart": start, "userpromptsubmit": prompt, "pretooluse": beforeTool, "permissionrequest": permission,
			"posttooluse": afterTool, "posttoolusefailure": toolFailed, "stop": stop, "sessionend": end,
		},
		tools: map[string]policy.Kind{
			"bash": policy.Shell, "powershell": policy.Shell,
			"read": policy.Read, "grep": policy.Read, "glob": policy.Read,
			"write": policy.Edit, "edit": policy.Edit, "multiedit": policy.Edit, "notebookedit": policy.Edit,
		},
		chances: []moment{prompt, beforeTool, afterTool, toolFailed, stop},
		wait:    9 * time.Minute,
		amend: func(e *event, _ payload, getenv func(string) string) {
			e.project = getenv("CLAUDE_PROJECT_DIR")
		},
		render: renderClaude,
	}
}

// reply is the answer that Claude Code defined, and Codex and Gemini CLI took up.
type reply struct {
	Decision string        `json:"decision,omitempty"`
	Reason   string        `json:"reason,omitempty"`
	Specific specificReply `json:"hookSpecificOutput,omitzero"`
}

type specificReply struct {
	Event      string      `json:"hookEventName"`
	Context    string      `json:"additionalContext,omitempty"`
	Permission string      `json:"permissionDecision,omitempty"`
	Reason     string      `json:"permissionDecisionReason,omitempty"`
	Prompt     promptReply `json:"decision,omitzero"`
}

type promptReply struct {
	Behavior string          `json:"behavior"`
	Message  string          `json:"message,omitempty"`
	Input    json.RawMessage `json:"updatedInput,omitempty"`
}

func renderClaude(e event, a answer) output {
	specific := specificReply{Event: e.name}
	switch {
	case e.moment == permission && a.decision == denied:
		specific.Prompt = promptReply{Behavior: "deny", Message: a.text}
	case e.moment == permission && a.decision == allowed:
		specific.Prompt = promptReply{Behavior: "allow", Input: a.input}
	case a.decision == denied:
		specific.Permission, specific.Reason = "deny", a.text
	case a.decision == deferred:
		specific.Permission = "defer"
	case a.decision == allowed:
		specific.Permission, specific.Context = "allow", a.text
	case a.text == "":
		return output{}
	case e.moment == stop:
		return jsonOutput(reply{Decision: "block", Reason: a.text})
	default:
		specific.Context = a.text
	}
	return jsonOutput(reply{Specific: specific})
}
