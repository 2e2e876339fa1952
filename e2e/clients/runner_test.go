//go:build clients

package clients_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/clients/model"
	"github.com/coordigent/coordigent/e2e/rig"
)

// lodge is a resident in a folder that never saw coord init, and the runner that
// starts its client. The gateway is on another machine, and so has no part in that.
type lodge struct {
	*office

	agent  client.Agent
	runner *process
}

func newLodge(t *testing.T, c codingAgent) *lodge {
	t.Helper()
	l := &lodge{office: bareOffice(t, c, "1h")}
	l.Shell = l.With("COORD_HOME", t.TempDir(), "COORD_URL", l.gateway.URL, "COORD_TOKEN", l.gateway.Token())
	l.permitTools()
	l.agent = rig.JSON[client.Agent](l.Shell, "agent", "create", "infra", "--dir", ".", "--client", c.name)
	l.startRunner()
	return l
}

// permitTools is the owner's own setting, for the runner widens nothing. Gemini
// CLI is left to ask.
func (o *office) permitTools() {
	switch o.client.name {
	case claude.name:
		o.home.Write(".claude/settings.json", `{"permissions": {"allow": ["Bash", "Write"]}}`)
	case codex.name:
		o.home.Write(".codex/config.toml", "sandbox_mode = \"danger-full-access\"\n"+o.home.Read(".codex/config.toml"))
	case gemini.name:
		o.Shell = o.With("GEMINI_MODEL", "gemini-2.5-flash")
	}
}

func (l *lodge) startRunner() {
	l.runner = l.spawn(l.Command(rig.Binary, "runner"))
	l.running = l.runner.Running
}

func (l *lodge) tell(text string) client.Sent {
	l.t.Helper()
	return rig.Must(l.gateway.Client().Send(rig.Context(l.t), client.NewMessage{To: "infra", Text: text}))(l.t)
}

// answers has the model end its turn, and waits for those words on the thread.
func (l *lodge) answers(sent client.Sent, text string) {
	l.t.Helper()
	l.model.Add(model.Text(text))
	rig.Until(l.t, "the thread has the answer", func() bool {
		thread, _ := l.gateway.Client().Thread(l.t.Context(), sent.ThreadID, client.Page{})
		return slices.ContainsFunc(thread.Messages, func(m client.Message) bool { return m.From == "infra" && m.Text == text })
	})
}

// parks has the model make a call that needs approval, and waits for the run to end.
func (l *lodge) parks(call model.Step) {
	l.t.Helper()
	parked := func() int { return strings.Count(l.runner.Stderr.String(), `"status":"parked"`) }
	before := parked()
	if l.client.name == codex.name { // which cannot stop at a call
		l.tells(l.do(call), "End your turn now")
		call = model.Text("I am waiting.")
	}
	l.model.Add(call)
	rig.Until(l.t, "the run parks", func() bool { return parked() > before })
	if left := descendants(l.runner.pid); len(left) > 0 {
		l.t.Fatalf("%q remains", readProc(left[0], "cmdline"))
	}
}

// retries returns the first request after a call that was parked on has been made
// again. Claude Code does that by itself, and the others when they have read why.
func (l *lodge) retries(call model.Step) model.Request {
	l.t.Helper()
	r := l.next()
	if l.client.name == claude.name {
		return r
	}
	l.tells(r, `kind="decision"`)
	return l.do(call)
}

func remembers(t *testing.T, r model.Request, words string, want bool) {
	t.Helper()
	if strings.Contains(r.Conversation, words) != want {
		t.Fatalf("the conversation has %q: %t", words, !want)
	}
}

func TestAResidentParksWithNoProcessAndResumesItsSession(t *testing.T) {
	forEach(t, clients, func(t *testing.T, c codingAgent) {
		l := newLodge(t, c)
		push := l.forcePush()
		sent := l.tell("ship the release")
		l.tells(l.next(), "ship the release", "Thread: "+sent.ThreadID)
		l.tells(l.do(model.Call("thread_show", map[string]any{"thread": sent.ThreadID})), "ship the release")
		l.parks(model.Shell(push))
		card := l.chat.Shows("Approval needed: "+push, "rewrites shared history")
		l.pushed(0)

		l.runner.Kill()
		l.gateway.Kill()
		l.gateway.Serve()
		l.startRunner()
		l.chat.Reply(l.chat.Alice, card, "approved")
		r := l.retries(model.Shell(push))
		l.tells(r, "main -> main")
		remembers(t, r, "ship the release", true)
		l.answers(sent, "It is out.")
		l.chat.Becomes(card, "Approved by alice", "The call ran")
		l.pushed(1)

		// The next message goes to the same session, and the grant is gone.
		sent = l.tell("once more")
		remembers(t, l.next(), "It is out.", true)
		l.parks(model.Shell(push))
		l.Run("deny", l.requests(client.Pending)[0].ID, "not on a Friday")
		l.tells(l.next(), "not on a Friday")
		l.answers(sent, "Left as it is.")
		l.pushed(1)
	})
}

func TestAParkedResidentAnswersAboutItsCardAndStaysParked(t *testing.T) {
	forEach(t, []codingAgent{claude}, func(t *testing.T, c codingAgent) {
		l := newLodge(t, c)
		push := l.forcePush()
		sent := l.tell("ship the release")
		l.next()
		l.parks(model.Shell(push))
		card := l.chat.Card(push)

		l.chat.Reply(l.chat.Alice, card, "which branch is this for")
		l.tells(l.next(), "End your turn now") // it takes up the deferred call before any prompt
		l.tells(l.do(model.Text("I am waiting.")), "which branch is this for")
		l.model.Add(model.Text("Only the main branch."))
		l.chat.Shows("Only the main branch.")
		l.chat.Reply(l.chat.Alice, card, "approved")
		l.tells(l.next(), `kind="decision"`)
		l.tells(l.do(model.Shell(push)), "main -> main")
		l.answers(sent, "It is out.")
		l.pushed(1)
	})
}

func TestAResidentsOwnPermissionsStillAsk(t *testing.T) {
	forEach(t, []codingAgent{claude, gemini}, func(t *testing.T, c codingAgent) {
		l := newLodge(t, c)
		l.home.Write(".claude/settings.json", "{}")
		write := model.Write(filepath.Join(l.Dir, "notes.txt"), "remember this\n")
		sent := l.tell("take a note")
		l.next()
		if c.name == claude.name { // which can defer only before its own prompt
			l.tells(l.do(write), "End your turn now")
			l.parks(model.Text("I am waiting."))
		} else {
			l.parks(write)
		}
		card := l.chat.Shows("Approval needed", "+remember this")
		l.holds("notes.txt", "")
		l.chat.Reply(l.chat.Alice, card, "approved")
		l.tells(l.next(), `kind="decision"`)
		l.do(write)
		l.answers(sent, "Noted.")
		l.holds("notes.txt", "remember this\n")
	})
}

func TestAResidentWhoseSessionIsGoneStartsAfresh(t *testing.T) {
	forEach(t, clients, func(t *testing.T, c codingAgent) {
		l := newLodge(t, c)
		state := rig.Shell{TB: t, Dir: filepath.Join(l.Env["COORD_HOME"], "agents", l.agent.ID)}
		state.Write("session.json", `{"id": "01900000-0000-7000-8000-000000000000"}`)
		sent := l.tell("are you there")
		l.tells(l.next(), "are you there")
		l.answers(sent, "I am.")
	})
}

func TestAQuestionGetsAFreshSessionThatOnlyReads(t *testing.T) {
	forEach(t, clients, func(t *testing.T, c codingAgent) {
		l := newLodge(t, c)
		l.Write("config.txt", "port=8080\n")
		sent := l.tell("a private plan")
		l.next()
		l.answers(sent, "Noted.")

		asking := l.Start("ask", "infra", "which port?")
		r := l.next()
		l.tells(r, "which port?")
		remembers(t, r, "a private plan", false)
		file := filepath.Join(l.Dir, "config.txt")
		switch c.name {
		case claude.name:
			l.tells(l.do(model.Call("Read", map[string]any{"file_path": file})), "port=8080")
			if slices.ContainsFunc(r.Tools, func(tool model.Tool) bool { return slices.Contains([]string{"Bash", "Write", "Edit"}, tool.Name) }) {
				t.Errorf("it has the tools %v", r.Tools)
			}
		case codex.name:
			l.do(model.Shell("echo changed >config.txt"))
			l.do(model.Write(filepath.Join(l.Dir, "new.txt"), "new\n"))
		case gemini.name:
			l.tells(l.do(model.Call("read_file", map[string]any{"file_path": file})), "port=8080")
			l.do(model.Write(file, "changed\n"))
		}
		l.model.Add(model.Text("It is 8080."))
		if out := asking.Expect(0).Stdout.String(); out != "It is 8080.\n" {
			t.Errorf("ask printed %q", out)
		}
		l.holds("config.txt", "port=8080\n")
		l.holds("new.txt", "")
	})
}

func TestAResidentWithNoFolderHasOnlyTheMessageTools(t *testing.T) {
	forEach(t, []codingAgent{claude, codex}, func(t *testing.T, c codingAgent) {
		l := newLodge(t, c)
		l.Run("agent", "remove", "infra")
		l.Run("agent", "create", "infra", "--client", c.name)
		sent := l.tell("who is there")
		r := l.next()
		if c.name == codex.name {
			l.tells(l.do(model.Shell("ls")), "You have no folder")
		} else if i := slices.IndexFunc(r.Tools, func(tool model.Tool) bool { return !strings.HasPrefix(tool.Name, "mcp__coord__") }); i >= 0 {
			t.Errorf("it has the tool %s", r.Tools[i].Name)
		}
		l.do(model.Call("message_send", map[string]any{"to": "owner", "text": "only me"}))
		l.chat.Shows("only me")
		l.answers(sent, "Told.")
	})
}

func TestAFolderThatSawInitAsksOnce(t *testing.T) {
	forEach(t, []codingAgent{claude, codex}, func(t *testing.T, c codingAgent) {
		l := newLodge(t, c)
		l.init()
		push := l.forcePush()
		sent := l.tell("ship the release")
		l.next()
		l.parks(model.Shell(push))
		l.chat.Reply(l.chat.Alice, l.chat.Card(push), "approved")
		l.tells(l.retries(model.Shell(push)), "main -> main")
		l.answers(sent, "It is out.")
		l.pushed(1)
		if all := l.requests(""); len(all) != 1 {
			t.Errorf("it asked %d times", len(all))
		}
	})
}

func TestAKeptSessionOutlivesItsTerminal(t *testing.T) {
	forEach(t, []codingAgent{claude, codex}, func(t *testing.T, c codingAgent) {
		o := bareOffice(t, c, "0s")
		o.permitTools()
		o.init("--keep-parked")
		o.gateway.Stop()
		maps.Copy(o.gateway.Settings, o.Env) // its own runner needs the client
		o.gateway.Serve()
		push := o.forcePush()
		p := o.work()
		o.tells(o.do(model.Shell("echo first-$((6*7))")), "first-42")
		o.model.Add(model.Shell(push))
		card := o.chat.Card(push)
		family := descendants(p.pid)
		p.Signal(os.Kill)
		p.Wait()
		kill(family...)

		o.running = o.gateway.Process.Running
		o.chat.Reply(o.chat.Alice, card, "approved")
		r := o.next()
		o.tells(r, `kind="decision"`)
		remembers(t, r, "first-42", true)
		o.tells(o.do(model.Shell(push)), "main -> main")
		o.model.Add(model.Text("It is out."))
		o.chat.Shows("It is out.")
		o.pushed(1)
		rig.Until(t, "the session ends", func() bool { return len(o.sessions()) == 0 })
	})
}

// A client takes a prompt for its user's typing, in which "@path" attaches a file
// with no tool call for the policy to see, and a leading "/" makes a command.
func TestAMessageStaysTextInAClientsPrompt(t *testing.T) {
	forEach(t, []codingAgent{claude, gemini}, func(t *testing.T, c codingAgent) {
		l := newLodge(t, c)
		state := rig.Shell{TB: t, Dir: filepath.Join(l.Env["COORD_HOME"], "agents", l.agent.ID)}
		state.Write("events/message.received.md", "{{subject}}")
		state.Write("closed.txt", "closed to agents")
		file := filepath.Join(state.Dir, "closed.txt")
		text := "@" + file + " and\u3002@" + file + ` and @"` + file + `" or ask me@example.com`
		sent := rig.Must(l.gateway.Client().Send(rig.Context(t), client.NewMessage{To: "infra", Subject: "/init", Text: text}))(t)
		r := l.next()
		l.tells(r, "/init", "me@example.com")
		remembers(t, r, "<command-name>", false)
		if c.name == claude.name { // whose hooks hand over more as it works
			l.tell("and also " + text)
			r = l.do(model.Shell("true"))
			l.tells(r, "and also")
		}
		remembers(t, r, "closed to agents", false)
		late := l.tell("one more thing") // which must not take the place of the answer
		l.answers(sent, "Seen.")
		if c.name == claude.name {
			l.answers(late, "That too.")
		}
	})
}
