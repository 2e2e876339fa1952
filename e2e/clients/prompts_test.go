//go:build clients

package clients_test

import (
	"testing"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/clients/model"
	"github.com/coordigent/coordigent/e2e/rig"
)

const (
	// unruled is a command that no rule matches, and that a client asks about.
	unruled      = "echo ran >>runs"
	claudeDialog = "Do you want to proceed?"
)

func TestClaudeCodesDialogIsAnsweredInChat(t *testing.T) {
	t.Parallel()
	o := newOffice(t, claude)
	term := o.interactive("--permission-mode", "default", "go")
	o.next()

	o.model.Add(model.Shell("echo refused >>runs"))
	term.shows(claudeDialog)
	o.chat.Reply(o.chat.Alice, o.chat.Card("echo refused"), "deny use another word")
	o.tells(o.next(), "Denied by alice", "use another word")

	o.model.Add(model.Shell(unruled))
	card := o.chat.Card(unruled)
	term.shows(claudeDialog)
	o.chat.Reply(o.chat.Alice, card, "approved")
	o.next()
	o.holds("runs", "ran\n")
	term.hides(claudeDialog)
}

func TestACardIsWithdrawnWhenClaudeCodesDialogIsAnsweredInTheTerminal(t *testing.T) {
	t.Parallel()
	o := newOffice(t, claude)
	term := o.interactive("--permission-mode", "default", "go")
	o.next()

	o.model.Add(model.Shell(unruled))
	card := o.chat.Card(unruled)
	term.answer(claudeDialog, "Enter")
	o.next()
	o.chat.Becomes(card, "Withdrawn")

	o.model.Add(model.Shell("echo refused >>runs"))
	card = o.chat.Card("echo refused")
	term.answer(claudeDialog, "Escape")
	o.chat.Becomes(card, "Withdrawn")
	o.holds("runs", "ran\n")
	time.Sleep(3 * time.Second)
	t.Log(o.session(), term.screen(), o.chat.Transcript())
	o.chat.Command(o.chat.Alice, o.chat.Alice, "msg "+o.session().ShortID+" now the printer")
	time.Sleep(10 * time.Second)
	t.Log("woken after Esc:", len(o.model.Requests()) > 2)
}

func TestSomeoneAtTheKeyboardIsNotBuzzed(t *testing.T) {
	t.Parallel()
	o := bareOffice(t, claude, "1h")
	o.init()
	term := o.interactive("--permission-mode", "default", "go")
	o.next()

	o.model.Add(model.Shell(unruled))
	rig.Until(t, "the hook has asked", func() bool { return len(o.requests(client.Pending)) == 1 })
	term.answer(claudeDialog, "Enter")
	o.next()
	rig.Until(t, "the request is withdrawn", func() bool { return len(o.requests(client.Cancelled)) == 1 })

	// A later card shows that no earlier one is still on its way.
	o.Run("approval", "request", "--title", "later")
	o.chat.Card("later")
	if cards := o.chat.Transcript().Find(rig.FromBot(unruled)); len(cards) > 0 {
		t.Errorf("alice was sent %+v", cards)
	}
}

func TestClaudeCodesQuestionAndPlanAreAnsweredInChat(t *testing.T) {
	t.Parallel()
	o := newOffice(t, claude)
	term := o.interactive("--permission-mode", "plan", "go")
	o.next()

	o.model.Add(model.Call("AskUserQuestion", map[string]any{"questions": []any{map[string]any{
		"question": "Which database?", "header": "Database", "multiSelect": false,
		"options": []map[string]string{{"label": "Postgres", "description": "a server"}, {"label": "SQLite", "description": "a file"}},
	}}}))
	o.chat.Tap(o.chat.Alice, o.chat.Shows("Question: Which database?", "a server"), "2. SQLite")
	o.tells(o.next(), `"Which database?"="SQLite"`)

	o.model.Add(model.Call("ExitPlanMode", map[string]any{"plan": "First the schema, then the queries."}))
	card := o.chat.Shows("Approval needed: Go ahead with this plan", "First the schema, then the queries.")
	t.Log(term.screen())
	o.chat.Reply(o.chat.Alice, card, "approved")
	t.Log(o.next().Latest)
	term.hides("plan mode on")
	t.Log(o.chat.Transcript())
}

func TestProbeCodex(t *testing.T) {
	t.Parallel()
	o := bareOffice(t, codex, "20s")
	o.init()
	term := o.interactive()
	time.Sleep(20 * time.Second)
	t.Log(term.screen(), o.sessions())
	for _, p := range descendants(1) {
		t.Logf("%d<%d %.150q", p, parent(p), readProc(p, "cmdline"))
	}
	term.press("go")
	time.Sleep(time.Second)
	term.press("Enter")
	o.next()
	t.Log(o.sessions())
	o.model.Add(model.Call("exec_command", map[string]any{"cmd": unruled, "sandbox_permissions": "require_escalated", "justification": "it writes"}))
	rig.Until(t, "the hook has asked", func() bool { return len(o.requests(client.Pending)) == 1 })
	time.Sleep(5 * time.Second)
	t.Log(term.screen())
	card := o.chat.Card(unruled)
	t.Log(term.screen())
	o.chat.Reply(o.chat.Alice, card, "approved")
	t.Log(o.next().Latest)
	o.holds("runs", "ran\n")
	t.Log(o.do(model.Shell("coord msg owner hello")).Latest)
	o.model.Add(model.Call("exec_command", map[string]any{"cmd": "echo second >>runs", "sandbox_permissions": "require_escalated", "justification": "it writes"}))
	rig.Until(t, "the hook has asked", func() bool { return len(o.requests(client.Pending)) == 1 })
	term.press("Escape")
	time.Sleep(5 * time.Second)
	t.Log(term.screen(), o.requests(client.Pending), o.sessions(), o.chat.Transcript())
}
