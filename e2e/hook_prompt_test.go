package e2e_test

import (
	"syscall"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

func hookAway(t *testing.T, after string) (*rig.Gateway, *rig.Chat) {
	t.Parallel()
	g := hookGateway(t, rig.Options{Transports: []rig.Transport{rig.TelegramPolling}, Settings: map[string]string{"COORD_AWAY_AFTER": after}})
	return g, g.Chats[0]
}

func TestPromptAnsweredAtTheKeyboardBuzzesNobody(t *testing.T) {
	g, chat := hookAway(t, "1h")
	s := hookBegin(g, "claude")
	for how, answer := range map[string]func(hookRun){
		"yes":        func(hookRun) { s.ran("make lint") },
		"escape":     func(run hookRun) { run.Signal(syscall.SIGTERM) },
		"new prompt": func(hookRun) { s.fire("UserPromptSubmit", hookFields{"prompt": "never mind"}) },
	} {
		run := s.start("PermissionRequest", s.command("make lint"))
		id := s.asked().ID
		s.ran("another call").silent()
		relayEqual(t, "the request before "+how, s.request(id).Status, client.Pending)
		answer(run)
		run.answer().silent()
		relayEqual(t, "the request after "+how, s.request(id).Status, client.Cancelled)
		relayEqual(t, "the mail after "+how, s.now().Waiting, 0)
	}
	// Cards go out in order, so any for the prompts would have come before this one.
	s.try(hookForce)
	g.Card(hookForce)
	hookLacks(t, chat.Transcript().String(), "make lint")
}

func TestPromptGoesToChatAndIsWithdrawn(t *testing.T) {
	g, chat := hookAway(t, "100ms")
	s := hookBegin(g, "claude")
	call := hookTool("Bash", hookFields{"command": "make lint", "description": "Check the style", "dangerouslyDisableSandbox": true})
	run := s.start("PermissionRequest", call)
	card := g.Card("make lint")
	relayHas(t, card.Text, "outside the client's sandbox", "Check the style")
	s.fire("PostToolUse", call).silent()
	run.answer().silent()
	chat.Becomes(card, "Withdrawn", "answered in the terminal")
}

func TestPromptThatTheTerminalCannotAnswerGoesToChatAtOnce(t *testing.T) {
	g, chat := hookAway(t, "1h")
	s := hookBegin(g, "codex")
	run := s.start("PermissionRequest", s.command("make lint"))
	chat.Reply(chat.Alice, g.Card("make lint"), "approved")
	run.answer().is("allow")
}

func TestPromptForAnEditShowsTheDiff(t *testing.T) {
	g, chat := hookAway(t, "100ms")
	s := hookBegin(g, "claude")
	s.Write("cart.go", "package cart\n\nconst tax = 19\n")
	edit := hookTool("Edit", hookFields{"file_path": s.Dir + "/cart.go", "old_string": "19", "new_string": "20"})
	run := s.start("PermissionRequest", edit)
	card := g.Card("Edit cart.go")
	relayHas(t, card.Text, "-const tax = 19\n+const tax = 20")
	chat.Reply(chat.Alice, card, "no, it is 21")
	run.answer().is("deny", "alice", "it is 21")
}

func TestPromptForAPlan(t *testing.T) {
	g, chat := hookAway(t, "100ms")
	s := hookBegin(g, "claude")
	run := s.start("PermissionRequest", hookTool("ExitPlanMode", hookFields{"plan": hookForce}))
	card := g.Card("Go ahead with this plan")
	relayHas(t, card.Text, hookForce)
	chat.Tap(chat.Alice, card, "Approve for this session (1 h)")
	relayEqual(t, "the input", string(run.answer().is("allow").input), `{"plan":"git push --force"}`)

	// A plan that is worded like a command is no approval of that command.
	s.with("--wait", "300ms").try(hookForce).answer().is("deny", "pending")
}

func TestPromptForAQuestion(t *testing.T) {
	g, chat := hookAway(t, "100ms")
	s := hookBegin(g, "claude")
	ask := func(question string) hookRun {
		options := []hookFields{{"label": "Postgres", "description": "a server"}, {"label": "SQLite"}}
		return s.start("PermissionRequest", hookTool("AskUserQuestion", hookFields{"questions": []hookFields{{"question": question, "options": options}}}))
	}
	run := ask("Which store?")
	chat.Tap(chat.Alice, chat.Shows("Question: Which store?", "Postgres: a server"), "2. SQLite")
	relayHas(t, string(run.answer().is("allow").input), `"answers":{"Which store?":"SQLite"}`, `"questions"`)

	run = ask("And for tests?")
	chat.Reply(chat.Alice, chat.Shows("Question: And for tests?"), "no database at all")
	relayHas(t, string(run.answer().is("allow").input), `"And for tests?":"no database at all"`)
	relayEqual(t, "the mail left", s.now().Waiting, 0)
}

func TestPromptThatChatCannotAnswerIsAnnounced(t *testing.T) {
	g, chat := hookAway(t, "100ms")
	s := hookBegin(g, "gemini")
	s.fire("Notification", hookFields{"notification_type": "ToolPermission", "message": "Confirm", "details": hookFields{"command": "make lint"}}).silent()
	s.is("waiting")
	chat.Shows("waiting for you in my terminal", "make lint")
	s.ran("make lint")
	s.is("working")
}
