package e2e_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/standin"
)

func TestSessionStates(t *testing.T) {
	t.Parallel()
	g := hookGateway(t, rig.Options{})
	s := hookBegin(g, "claude")
	a := s.agent
	relayEqual(t, "the session", [6]string{a.Kind, a.Client, a.Owner, a.Dir, a.Branch, a.Namespace},
		[6]string{"session", "claude", "alice", s.Dir, "fix-cart", "shop"})
	relayHas(t, g.Run("sessions"), a.ShortID)
	s.is("idle")
	s.fire("UserPromptSubmit", hookFields{"prompt": "ship it"})
	s.is("working")
	run := s.try(hookForce)
	id := s.asked().ID
	s.is("waiting")

	// Its shell speaks as the session, and so cannot decide.
	inside := g.With("CLAUDECODE", "1", "CLAUDE_CODE_SESSION_ID", s.id)
	inside.Fail(1, []string{"approve", id})
	peer := hookBegin(g, "gemini")
	inside.Run("msg", peer.agent.ShortID, "pushing soon")
	peer.ran("ls").is("", `from="`+a.Name+`"`, "pushing soon")

	g.Run("approve", id)
	run.answer().is("allow")
	s.is("working")
	s.fire("Stop", nil).silent()
	s.is("idle")
	s.fire("SessionEnd", nil).silent()
	s.is("ended")
	s.ran("ls").silent()
	s.is("ended")
	s.fire("SessionStart", hookFields{"source": "resume"}).is("", a.Name)
	s.is("idle")
}

// ownProcess runs one hook under a client that can be killed.
func (s hookSession) ownProcess(event string, fields hookFields) *rig.Process {
	s.Write("event.json", s.payload(event, fields))
	s.Write("client.sh", `sh -c 'coord hook claude --patience 30s || exit 2' <event.json >answer.json 2>errors.txt &
wait; exec sleep 600`)
	return rig.Spawn(s.TB, s.Command("sh", "client.sh"))
}

func TestSessionEndsWithItsProcess(t *testing.T) {
	t.Parallel()
	g := hookGateway(t, rig.Options{Transports: []rig.Transport{rig.TelegramPolling}})
	s := hookOffline(g.Shell, "claude")
	s.gateway = g
	process := s.ownProcess("PreToolUse", s.command(hookForce))
	card := g.Card(hookForce)
	s = s.found()
	process.Kill()
	g.Chats[0].Becomes(card, "Withdrawn", "the agent has ended")
	s.is("ended")
	rig.Until(t, "the hook that was left has answered", func() bool { return s.Read("answer.json") != "" })
	relayHas(t, s.Read("answer.json"), `"deny"`)
}

func TestSessionEndIsReportedToADistantGateway(t *testing.T) {
	t.Parallel()
	var ended atomic.Bool
	distant := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var e client.SessionEvent
		if json.NewDecoder(r.Body).Decode(&e) == nil && e.Type == client.SessionEnd {
			ended.Store(true)
		}
		_ = json.NewEncoder(w).Encode(client.Session{AgentID: "far", Unwatched: e.Type == client.SessionStart})
	}))
	defer distant.Close()
	s := hookOffline(rig.NewShell(t).With("COORD_URL", distant.URL, "COORD_TOKEN", "any"), "claude")
	process := s.ownProcess("SessionStart", nil)
	rig.Until(t, "the session has begun", func() bool { return s.Read("answer.json") != "" })
	relayEqual(t, "ended while the client lives", ended.Load(), false)
	process.Kill()
	rig.Until(t, "the end is reported", ended.Load)
}

func TestSessionClearedGainsNothingFromItsOldCard(t *testing.T) {
	relayOnEach(t, []string{"end reported", "end lost", "same id"}, func(t *testing.T, how string) {
		g := hookGateway(t, rig.Options{})
		old := hookBegin(g, "claude", "--wait", "300ms")
		old.try(hookForce).answer().is("deny", "pending")
		id := old.asked().ID
		if how == "end reported" {
			old.fire("SessionEnd", hookFields{"reason": "clear"})
		}
		s := old
		if how != "same id" {
			s.id += "-next"
		}
		s.fire("SessionStart", hookFields{"source": "clear"})
		g.Fail(1, []string{"approve", id}, "Withdrawn")
		hookLacks(t, s.try(hookForce).answer().is("deny", "pending").text, id)
	})
}

func TestSessionInChat(t *testing.T) {
	relayOnEach(t, relayPlatforms, func(t *testing.T, transport rig.Transport) {
		g := hookGateway(t, rig.Options{Transports: []rig.Transport{transport}})
		chat := g.Chats[0]
		hookBegin(g, "codex").fire("Stop", hookFields{"last_assistant_message": "unmirrored words"})
		s := hookBegin(g, "claude", "--mirror")
		chat.Shows(s.agent.Name, "fix-cart")
		s.fire("UserPromptSubmit", hookFields{"prompt": "a private prompt"})
		s.try("cat private-file").answer().silent()
		rig.Must(g.Client().Being(s.agent.ID).SetTask(rig.Context(t), "the cart total"))(t)
		const token = "ghp_0123456789abcdefghijABCDEFGHIJ"
		s.fire("Stop", hookFields{"last_assistant_message": "The total is mended. I used " + token})
		chat.Shows("Working on: the cart total")
		chat.Reply(chat.Alice, chat.Shows("The total is mended."), "now add a test")

		s.with("--wake").start("Stop", nil).Expect(2)
		s.fire("UserPromptSubmit", hookFields{"prompt": "<task-notification>"}).is("", `from="alice"`, "now add a test")
		hookLacks(t, chat.Transcript().String(), "private", "unmirrored", token)
		elsewhere := chat.Transcript().Find(func(m standin.Message) bool { return m.Chat != chat.Alice })
		relayEqual(t, "messages outside the owner's chat", len(elsewhere), 0)
	})
}

func TestSessionClearedInCodexLeavesItsOtherTerminalsAlone(t *testing.T) {
	t.Parallel()
	g := hookGateway(t, rig.Options{})
	other := hookBegin(g, "codex", "--wait", "300ms")
	other.try(hookForce).answer().is("deny", "pending")
	s := other
	s.id += "-next"
	s.fire("SessionStart", hookFields{"source": "clear"})
	other.is("waiting")
	g.Run("approve", other.asked().ID)
	s.try(hookForce).answer().is("deny", "pending")
}

func TestSessionTakesOverTheOneThatStoodInForIt(t *testing.T) {
	t.Parallel()
	g := hookGateway(t, rig.Options{})
	report := func(kind client.SessionEventType, id, dir string, provisional bool) string {
		return rig.Must(g.Client().ReportSession(rig.Context(t), client.SessionEvent{
			Type: kind, Client: "codex", SessionID: id, Dir: dir, Provisional: provisional, Process: &client.Process{Machine: "far", PID: 7},
		}))(t).AgentID
	}
	standIn := report(client.SessionStart, "server", "/shop", true)
	relayEqual(t, "taken over from another folder", report(client.SessionStart, "elsewhere", "/blog", false) == standIn, false)
	relayEqual(t, "the hooks' agent", report(client.SessionStart, "first", "/shop", false), standIn)
	relayEqual(t, "taken over twice", report(client.SessionStart, "second", "/shop", false) == standIn, false)
	report(client.SessionEnd, "server", "/shop", false)
	relayEqual(t, "the agent after the server has gone", report(client.SessionToolDone, "first", "/shop", false), standIn)
}
