package e2e_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

func TestHookFiveMessagesArriveAsThreeThenTwo(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		s := hookBegin(hookGateway(t, rig.Options{Store: store}), "claude")
		for _, text := range []string{"apple", "banana", "cherry", "damson", "elder"} {
			s.tell(text)
		}
		hookLacks(t, s.try("ls").answer().is("", `from="alice"`, "apple", "banana", "cherry", "2 more").text, "damson")
		hookLacks(t, s.ran("ls").is("", "damson", "elder").text, "cherry", "more waiting")
		s.try("ls").answer().silent()
	})
}

func TestHookDeliversAtEachClientsChances(t *testing.T) {
	chances := map[string][]string{
		"claude": {"UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"},
		"codex":  {"UserPromptSubmit", "PreToolUse", "PostToolUse"},
		"gemini": {"AfterTool"},
		"cursor": {"postToolUse"},
	}
	relayOnEach(t, hookClients(), func(t *testing.T, name string) {
		s, words := hookBegin(hookGateway(t, rig.Options{}), name), hookWords[name]
		for _, event := range []string{words.prompt, words.before, words.after, words.stop} {
			if s.now().Waiting == 0 {
				s.tell("rebase first")
			}
			a, takes := s.fire(event, s.command("ls")), slices.Contains(chances[name], event)
			relayEqual(t, "mail shown at "+event, strings.Contains(a.text, "rebase first"), takes)
			relayEqual(t, "mail recorded as delivered at "+event, s.now().Waiting == 0, takes)
			relayEqual(t, "the turn goes on at "+event, a.decision == "block", takes && event == words.stop)
		}
	})
}

func TestHookThatDiesFirstLosesNoMail(t *testing.T) {
	t.Parallel()
	s := hookBegin(hookGateway(t, rig.Options{}), "claude")
	s.tell("mind the index")

	// The client has gone, so the hook is killed as it writes.
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	defer writer.Close()
	cmd := s.Input(s.payload("PreToolUse", s.command("ls"))).Command(rig.Binary, s.args()...)
	if cmd.Stdout = writer; cmd.Run() == nil {
		t.Fatal("the hook outlived its write")
	}
	if err := s.Input(s.payload("PreToolUse", s.command("ls"))).Command(rig.Binary, s.args()...).Run(); err != nil { // to the null device
		t.Fatal(err)
	}
	ofSubagent := s.command("ls")
	ofSubagent["agent_id"] = "explorer"
	s.fire("PreToolUse", ofSubagent).silent()

	var told string
	for _, run := range []hookRun{s.try("ls"), s.try("pwd"), s.try("date")} {
		told += run.answer().text
	}
	relayEqual(t, "times that parallel hooks gave the message", strings.Count(told, "mind the index"), 1)
}

func TestHookWakesAnIdleSessionForAPerson(t *testing.T) {
	t.Parallel()
	g := hookGateway(t, rig.Options{Settings: map[string]string{"COORD_MAX_HOPS": "2"}})
	s, peer := hookBegin(g, "claude"), hookBegin(g, "codex")
	write := func(from, to hookSession) error {
		_, err := g.Client().Being(from.agent.ID).Send(rig.Context(t), client.NewMessage{To: to.agent.ID, Text: "over to you"})
		return err
	}
	s.fire("Stop", nil).silent()
	listener := s.with("--wake").start("Stop", nil)
	s.tell("one more thing")
	nudge := listener.Expect(2).Stderr.String()
	relayEqual(t, "mail waiting after the wake-up alone", s.now().Waiting, 1)
	woken := hookFields{"prompt": "<task-notification>\n</task-notification>\n" + nudge}
	s.fire("UserPromptSubmit", woken).is("", "one more thing")

	// A wake-up is not a person's prompt, so the hop budget goes on.
	for _, err := range []error{write(s, peer), write(peer, s)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	s.fire("UserPromptSubmit", woken).is("", "over to you")
	if write(s, peer) == nil {
		t.Fatal("a wake-up gave the session a fresh budget")
	}
	s.fire("UserPromptSubmit", hookFields{"prompt": "answer them"}).silent()
	if err := write(s, peer); err != nil {
		t.Fatal(err)
	}
}

func TestStatuslineBesideTheUsersOwn(t *testing.T) {
	t.Parallel()
	g := hookGateway(t, rig.Options{})
	s := hookBegin(g, "claude", "--wait", "300ms")
	s.Write("own.sh", "#!/bin/sh\ngrep -q "+s.id+" && printf '\\033[1mfix-cart\\033[0m\\n'\n")
	const own = "\033[1mfix-cart\033[0m"
	line := func(flags ...string) string {
		return s.Input(s.payload("", nil)).Run(append([]string{"statusline", "--patience", "30s"}, flags...)...)
	}
	relayEqual(t, "the line with nothing waiting", line("--after", "./own.sh"), own+"\n")
	s.try(hookForce).answer().is("deny", "pending")
	s.tell("first")
	s.tell("second")
	relayEqual(t, "the line alone", line(), "2 ✉ · waiting for approval: git push --force\n")
	relayEqual(t, "the line", line("--after", "./own.sh"), own+" · 2 ✉ · waiting for approval: git push --force\n")
	g.Kill()
	relayEqual(t, "the line with no gateway", line("--after", "./own.sh"), own+"\n")
}
