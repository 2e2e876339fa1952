package e2e_test

import (
	"bufio"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

// census counts what a gateway stores, by kind. It leaves out what has a fixed
// life of its own, whatever the setting.
func census(g *rig.Gateway) map[string]int {
	g.TB.Helper()
	operator(g).Run("backup", "census")
	file := rig.Must(os.Open(filepath.Join(g.Dir, "census")))(g.TB)
	defer file.Close()
	present := map[[2]string]bool{}
	for lines := json.NewDecoder(bufio.NewReader(rig.Must(gzip.NewReader(file))(g.TB))); lines.More(); {
		var w struct{ Op, Name, Value string }
		if err := lines.Decode(&w); err != nil {
			g.TB.Fatal(err)
		}
		if w.Op == "P" || w.Op == "D" {
			w.Value = ""
		}
		present[[2]string{w.Name, w.Value}] = w.Op == "P" || w.Op == "+"
	}
	counts := map[string]int{}
	for item, there := range present {
		kind, _, _ := strings.Cut(item[0], "/")
		if there && !slices.Contains([]string{"events", "timers", "chat-event", "chat-receipt", "chat-answer", "run", "idempotency"}, kind) {
			counts[kind]++
		}
	}
	return counts
}

// aDaysWork has sessions come and go, ask, talk, and wake a resident, with chat on.
func aDaysWork(g *rig.Gateway, day int) {
	g.TB.Helper()
	chat, title := g.Chats[0], fmt.Sprint("Day ", day)
	waiter := g.Start("gate", "--key", title, "--title", title, "--", "true")
	card := g.Card(title)
	chat.Reply(chat.Alice, card, "what is this for")
	chat.Reply(chat.Alice, card, "approved")
	waiter.Expect(0)

	ctx := rig.Context(g.TB)
	asked := rig.Must(g.Client().AskPerson(ctx, client.PersonQuestion{Question: "Which on " + title, Choices: []string{"This", "That"}, Key: "which on " + title}))(g.TB)
	chat.Tap(chat.Alice, chat.Shows("Question: Which on "+title), "2. That")
	rig.Must(g.Client().WaitApproval(ctx, asked.ID, time.Minute, 0))(g.TB)

	waiter = g.Start("gate", "--title", "Joint "+title, "--approvers", "alice,bob", "--quorum", "2", "--", "true")
	card = g.Card("Joint " + title)
	chat.Reply(chat.Alice, card, "approved")
	chat.Reply(chat.Bob, card, "approved")
	waiter.Expect(0)

	report := func(e client.SessionEvent) string {
		e.Client, e.SessionID, e.Mirror = "claude", title, true
		return rig.Must(g.Client().ReportSession(rig.Context(g.TB), e))(g.TB).AgentID
	}
	session := report(client.SessionEvent{Type: client.SessionStart})
	sent := rig.Must(g.Client().Being(session).Send(rig.Context(g.TB), client.NewMessage{To: "api", Text: "news of " + title}))(g.TB)
	chat.Reply(chat.Alice, chat.Shows("news of "+title), "thanks")
	threadGets(g, sent.ThreadID, "noted")
	g.Run("ask", "api", "anything?")
	report(client.SessionEvent{Type: client.SessionEnd})
}

func TestTheStoreStopsGrowingAndKeepsWhatIsStillOpen(t *testing.T) {
	t.Parallel()
	for _, store := range rig.Stores {
		t.Run(string(store), func(t *testing.T) {
			t.Parallel()
			g := rig.Start(t, rig.Options{Store: store, Transports: []rig.Transport{rig.SlackSocket}, Shared: true, Settings: map[string]string{"COORD_MIRROR": "*"}})
			chat := g.Chats[0]
			newResident(g.Shell, "api", "echo noted")
			g.Run("agent", "create", "mailbox")
			unread := tell(g, client.NewMessage{To: "mailbox", Text: "for later"})
			pending := g.Start("gate", "--title", "Still open", "--", "true")
			card := g.Card("Still open")

			// The work is done with retention off, so that no step is swept from under it.
			settled := func(day int) map[string]int {
				aDaysWork(g, day)
				g.Stop()
				g.Settings["COORD_RETENTION"], g.Settings["COORD_AUDIT_RETENTION"] = "1s", "1s"
				g.Serve()
				var counts map[string]int
				defer func() { t.Log(counts) }()
				rig.Until(t, "only what is open is left", func() bool {
					counts = census(g)
					return counts["message"] == 1 && counts["thread"] == 2 && counts["agent"] == 3 && counts["chat-binding"] == 1 &&
						counts["retention"] == 2 && counts["outbox-job"] == 0 && counts["audit"] == 1
				})
				g.Stop()
				g.Settings["COORD_RETENTION"], g.Settings["COORD_AUDIT_RETENTION"] = "off", "off"
				g.Serve()
				return counts
			}
			if first, second := settled(1), settled(2); !maps.Equal(first, second) {
				t.Errorf("the store has grown from\n%v to\n%v", first, second)
			}

			g.Run("audit", "verify")
			holdsAll(t, g.Run("message", "inbox", "--as", "mailbox"), unread.MessageID)
			chat.Reply(chat.Alice, card, "approved")
			pending.Expect(0)
		})
	}
}
