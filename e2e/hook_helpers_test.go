package e2e_test

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

const (
	hookForce  = "git push --force"
	hookPolicy = `rules:
  - {command: git push --force, action: ask, reason: it rewrites history}
  - {command: terraform apply, action: ask, approvers: [bob]}
  - {command: shutdown, action: deny, reason: the machine is shared}
  - {tool: edit, path: "prod/**", action: ask}
`
)

// hookFields is a JSON object as a client writes it. Each client has its own.
type hookFields = map[string]any

// hookWords are the clients' names for the same things.
var hookWords = map[string]struct{ start, prompt, before, after, stop, shell string }{
	"claude": {"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "Bash"},
	"codex":  {"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "Bash"},
	"gemini": {"SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent", "run_shell_command"},
	"cursor": {"sessionStart", "beforeSubmitPrompt", "preToolUse", "postToolUse", "stop", "Shell"},
	"kiro":   {"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "execute_bash"},
}

func hookClients() []string { return slices.Sorted(maps.Keys(hookWords)) }

// hookRepo makes the shell's folder a checkout of "shop", under hookPolicy.
func hookRepo(shell rig.Shell) rig.Shell {
	shell.Write(".git/HEAD", "ref: refs/heads/fix-cart\n")
	shell.Write(".git/config", "[remote \"origin\"]\n\turl = git@example.com:acme/shop.git\n")
	setPolicy(shell, hookPolicy)
	return shell
}

// setPolicy writes the policy of a shell's COORD_HOME.
func setPolicy(shell rig.Shell, text string) {
	rig.Shell{TB: shell.TB, Dir: shell.Env["COORD_HOME"]}.Write("policy.yaml", text)
}

func hookGateway(tb testing.TB, options rig.Options) *rig.Gateway {
	tb.Helper()
	g := rig.Start(tb, options)
	hookRepo(g.Shell)
	return g
}

// hookSession plays a coding client's session. The test's process is the client.
type hookSession struct {
	rig.Shell

	gateway    *rig.Gateway // nil if there is none
	client, id string
	flags      []string
	agent      client.Agent
}

func hookOffline(shell rig.Shell, name string, flags ...string) hookSession {
	return hookSession{Shell: shell, client: name, id: rand.Text(), flags: flags}
}

// hookBegin starts a session that has patience with a busy machine.
func hookBegin(g *rig.Gateway, name string, flags ...string) hookSession {
	g.TB.Helper()
	s := hookOffline(g.Shell, name, append(flags, "--patience", "30s")...)
	s.gateway = g
	s.fire(hookWords[name].start, nil)
	return s.found()
}

func (s hookSession) found() hookSession {
	s.TB.Helper()
	s.agent = rig.Must(s.gateway.Client().FindSession(rig.Context(s.TB), client.SessionClues{SessionIDs: []string{s.id}}))(s.TB)
	return s
}

func (s hookSession) with(flags ...string) hookSession {
	s.flags = slices.Concat(s.flags, flags)
	return s
}

func (s hookSession) payload(event string, fields hookFields) string {
	all := hookFields{"hook_event_name": event, "session_id": s.id, "cwd": s.Dir}
	if s.client == "cursor" {
		all = hookFields{"hook_event_name": event, "conversation_id": s.id, "workspace_roots": []string{s.Dir}, "cursor_version": "2.4.0"}
	}
	maps.Copy(all, fields)
	return string(rig.Must(json.Marshal(all))(s.TB))
}

func (s hookSession) args() []string { return append([]string{"hook", s.client}, s.flags...) }

func (s hookSession) start(event string, fields hookFields) hookRun {
	s.TB.Helper()
	return hookRun{s.Input(s.payload(event, fields)).Start(s.args()...), s}
}

func (s hookSession) fire(event string, fields hookFields) hookAnswer {
	s.TB.Helper()
	return s.start(event, fields).answer()
}

func hookTool(name string, input hookFields) hookFields {
	return hookFields{"tool_name": name, "tool_input": input}
}

func (s hookSession) command(line string) hookFields {
	return hookTool(hookWords[s.client].shell, hookFields{"command": line})
}

// try is the hook before a shell command.
func (s hookSession) try(line string) hookRun {
	s.TB.Helper()
	return s.start(hookWords[s.client].before, s.command(line))
}

// ran is the hook after one.
func (s hookSession) ran(line string) hookAnswer {
	s.TB.Helper()
	return s.fire(hookWords[s.client].after, s.command(line))
}

func (s hookSession) now() client.Agent {
	s.TB.Helper()
	return rig.Must(s.gateway.Client().Agent(rig.Context(s.TB), s.agent.ID))(s.TB)
}

func (s hookSession) is(state string) {
	s.TB.Helper()
	relayEqual(s.TB, "the session's state", s.now().State, state)
}

// tell has alice write to the session.
func (s hookSession) tell(text string) {
	s.TB.Helper()
	rig.Must(s.gateway.Client().Send(rig.Context(s.TB), client.NewMessage{To: s.agent.ID, Text: text}))(s.TB)
}

// requests returns the session's, newest first.
func (s hookSession) requests(status client.ApprovalStatus) []client.Approval {
	s.TB.Helper()
	list := rig.Must(s.gateway.Client().Approvals(rig.Context(s.TB), status, client.Page{}))(s.TB).Items
	return slices.DeleteFunc(list, func(a client.Approval) bool { return a.AgentID != s.agent.ID })
}

// asked waits for the session to have a request pending.
func (s hookSession) asked() client.Approval {
	s.TB.Helper()
	var list []client.Approval
	rig.Until(s.TB, "a request is pending", func() bool { list = s.requests(client.Pending); return len(list) > 0 })
	return list[0]
}

func (s hookSession) request(id string) client.Approval {
	s.TB.Helper()
	return rig.Must(s.gateway.Client().Approval(rig.Context(s.TB), id))(s.TB)
}

// hookRun is a hook that is running.
type hookRun struct {
	*rig.Process

	session hookSession
}

// hookAnswer is what a client makes of a hook's answer.
type hookAnswer struct {
	tb       testing.TB
	decision string // "", "allow", "deny" or "block"
	text     string // what the agent is shown
	input    json.RawMessage
}

// answer waits for the hook, and reads only what its own client would.
func (r hookRun) answer() hookAnswer {
	tb := r.session.TB
	tb.Helper()
	a := hookAnswer{tb: tb}
	if r.session.client == "kiro" && r.Wait() == 2 {
		a.decision, a.text = "deny", r.Stderr.String()
		return a
	}
	printed := r.Expect(0).Stdout.String()
	if r.session.client == "kiro" || printed == "" && r.session.client != "cursor" {
		a.text = printed
		return a
	}
	var out struct {
		Decision, Reason, Permission string
		AgentMessage                 string `json:"agent_message"`
		Context                      string `json:"additional_context"`
		HookSpecificOutput           struct {
			AdditionalContext, PermissionDecision, PermissionDecisionReason string
			Decision                                                        struct {
				Behavior, Message string
				UpdatedInput      json.RawMessage
			}
		}
	}
	if err := json.Unmarshal([]byte(printed), &out); err != nil {
		tb.Fatalf("the hook printed %q: %v", printed, err)
	}
	switch h := out.HookSpecificOutput; r.session.client {
	case "cursor":
		a.decision, a.text = out.Permission, out.AgentMessage+out.Context
	case "gemini":
		a.decision, a.text = out.Decision, out.Reason+h.AdditionalContext
	default:
		a.decision, a.input = out.Decision+h.PermissionDecision+h.Decision.Behavior, h.Decision.UpdatedInput
		a.text = out.Reason + h.AdditionalContext + h.PermissionDecisionReason + h.Decision.Message
	}
	return a
}

// is expects a decision, and words in that order.
func (a hookAnswer) is(decision string, words ...string) hookAnswer {
	a.tb.Helper()
	if a.decision != decision {
		a.tb.Fatalf("the hook decided %q, want %q; it said: %s", a.decision, decision, a.text)
	}
	relayHas(a.tb, a.text, words...)
	return a
}

// silent expects the hook to leave everything to the client.
func (a hookAnswer) silent() {
	a.tb.Helper()
	relayEqual(a.tb, "the hook's text", a.is("").text, "")
}

func hookLacks(tb testing.TB, text string, words ...string) {
	tb.Helper()
	for _, word := range words {
		if strings.Contains(text, word) {
			tb.Errorf("%q is in:\n%s", word, text)
		}
	}
}
