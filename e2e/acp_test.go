package e2e_test

import (
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

var acpAgent = sync.OnceValues(func() (string, error) {
	path := filepath.Join(filepath.Dir(rig.Binary), "acpagent")
	return path, rig.Build(path, "./testdata/acpagent")
})

// newACPAgent registers the scripted agent as "ops", with the call that it makes.
func newACPAgent(g *rig.Gateway, call string) rig.Shell {
	g.TB.Helper()
	folder := rig.Shell{TB: g.TB, Dir: filepath.Join(g.Dir, "ops")}
	folder.Write("call.json", `{"toolCallId": "call", `+call+`}`)
	folder.Write(".coordigent/policy.yaml", "rules:\n  - {command: 'shutdown *', action: deny, reason: never that}\n  - {command: 'git push *', action: ask, reason: a push}\n")
	g.Run("agent", "create", "ops", "--dir", "ops", "--client", "acp", "--run", rig.Must(acpAgent())(g.TB))
	return folder
}

func TestAnACPAgentParksOnACardAndIsAllowedOnce(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		call string
		card []string
	}{
		"a rule":  {`"kind": "execute", "rawInput": {"command": "git push origin", "Command": "ls"}`, []string{"git push origin", "a push"}},
		"words":   {`"kind": "execute", "rawInput": {"command": ["sh", "-c", "git push origin"], "cwd": "/usr"}`, []string{"sh -c 'git push origin'", "a push", "In /usr"}},
		"no rule": {`"kind": "execute", "title": "make", "content": [{"type": "content", "content": {"type": "text", "text": "[in /usr] (builds)"}}]`, []string{"make", "In /usr"}},
		"an edit": {`"kind": "edit", "content": [{"type": "diff", "path": "notes.txt", "newText": "a line\n"}]`, []string{"notes.txt", "+a line"}},
		"another server's tool, under our name": {
			`"title": "mcp__coord__thread_show", "_meta": {"gemini-cli": {"mcp": {"server_name": "db", "tool_name": "drop"}}}`, []string{"mcp__db__drop"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := rig.Start(t, rig.Options{Transports: []rig.Transport{rig.TelegramPolling}})
			chat, folder := g.Chats[0], newACPAgent(g, c.call)
			sent := tell(g, client.NewMessage{To: "ops", Text: "go"})
			card := chat.Shows(append(c.card, "Approval needed")...)
			g.Process.Says(`"status":"parked"`)
			holdsNone(t, folder.Read("log"), "allowed")

			chat.Reply(chat.Alice, card, "approved")
			if answer := threadGets(g, sent.ThreadID, "done"); answer.Text != "All done." {
				t.Errorf("the answer is %.100q", answer.Text)
			}
			chat.Becomes(card, "The call ran")
			log := folder.Read("log")
			holdsAll(t, log, "session/load", `"modeId":"default"`, `"name":"COORD_TOKEN"`, "allowed once")
			if strings.Count(log, "session/new") != 1 || strings.Count(log, "allowed ") != 1 {
				t.Errorf("the agent's log is:\n%s", log)
			}
		})
	}
}

func TestAnACPAgentIsToldWhyACallWasRefused(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ call, reason string }{
		"by the policy": {`"kind": "execute", "rawInput": {"command": "shutdown now"}`, "never that"},
		"no command":    {`"kind": "execute", "title": "ls", "rawInput": {"script": "shutdown now"}`, "does not show the command"},
		"no file":       {`"kind": "delete", "title": "tidy up"`, "which file"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := rig.Start(t, rig.Options{})
			folder := newACPAgent(g, c.call)
			threadGets(g, tell(g, client.NewMessage{To: "ops", Text: "go"}).ThreadID, "All done.")
			holdsAll(t, folder.Read("log"), c.reason)
			holdsNone(t, folder.Read("log"), "allowed ")
		})
	}
}

func TestAnACPAgentOnlyReadsForAQuestion(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{})
	folder := newACPAgent(g, `"kind": "execute", "rawInput": {"command": "make"}`)
	holdsAll(t, g.Run("ask", "ops", "well?"), "All done.")
	holdsAll(t, folder.Read("log"), `"modeId":"plan"`, "only answering a question")
	holdsNone(t, folder.Read("log"), "allowed ")

	folder.Write("call.json", `{"toolCallId": "call", "title": "mcp__coord__ask_agent"}`)
	g.Run("ask", "ops", "well?")
	holdsAll(t, folder.Read("log"), "allowed once")
}

func TestAnAgentThatDoesNotSpeakACPSaysHowItEnded(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{})
	newACPAgent(g, `"title": "unused"`)
	g.Fail(1, []string{"ask", "ops", "please crash"}, "exit status 3", "out of credit")
	g.Run("agent", "create", "mute", "--client", "acp", "--run", "echo hello")
	g.Fail(1, []string{"ask", "mute", "x"}, "speaks the Agent Client Protocol")
	g.Run("agent", "create", "impostor", "--client", "codex", "--run", "true")
	g.Fail(1, []string{"ask", "impostor", "x"}, "did not list its hooks")
}
