//go:build clients

package clients_test

import (
	"regexp"
	"testing"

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
	planFile := regexp.MustCompile(`/\S+/plans/\S+\.md`).FindString(o.next().Latest)

	o.model.Add(model.Call("AskUserQuestion", map[string]any{"questions": []any{map[string]any{
		"question": "Which database?", "header": "Database", "multiSelect": false,
		"options": []map[string]string{{"label": "Postgres", "description": "a server"}, {"label": "SQLite", "description": "a file"}},
	}}}))
	o.chat.Tap(o.chat.Alice, o.chat.Shows("Question: Which database?", "a server"), "2. SQLite")
	o.tells(o.next(), `"Which database?"="SQLite"`)

	o.do(model.Write(planFile, "First the schema, then the queries.\n"))
	o.model.Add(model.Call("ExitPlanMode", map[string]any{}))
	card := o.chat.Shows("Approval needed: Go ahead with this plan", "First the schema, then the queries.")
	term.shows("Would you like to proceed?")
	o.chat.Reply(o.chat.Alice, card, "approved")
	o.tells(o.next(), "approved")
	term.hides("Would you like to proceed?")
	term.hides("plan mode on")
}

// Codex shows its own prompt only after the hook has answered, so the card does
// not wait for anyone at the keyboard.
func TestCodexsPromptIsAnsweredInChat(t *testing.T) {
	t.Parallel()
	o := bareOffice(t, codex, "1h")
	o.init()
	term := o.interactive()

	// It runs no hook before the first prompt, and yet can be written to.
	rig.Until(t, "the session begins", func() bool { return len(o.sessions()) > 0 })
	self := o.session()
	o.Run("msg", self.ShortID, "sent before the first prompt")
	term.prompt("carry on")
	o.tells(o.next(), "You are "+self.Name, "sent before the first prompt")

	escalated := func(command string) model.Step {
		return model.Call("exec_command", map[string]any{"cmd": command, "sandbox_permissions": "require_escalated", "justification": "it writes"})
	}
	o.model.Add(escalated("echo refused >>runs"))
	o.chat.Reply(o.chat.Alice, o.chat.Card("echo refused"), "deny use another word")
	o.tells(o.next(), "Denied by alice", "use another word")

	o.model.Add(escalated(unruled))
	o.chat.Reply(o.chat.Alice, o.chat.Card(unruled), "approved")
	o.next()
	o.holds("runs", "ran\n")

	// With no gateway, the prompt is the terminal's again.
	o.gateway.Kill()
	o.model.Add(escalated("echo unasked >>runs"))
	term.shows("Would you like to run")
	o.holds("runs", "ran\n")
}
