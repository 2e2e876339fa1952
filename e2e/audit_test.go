package e2e_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

// trail returns each entry as "kind by via".
func trail(s rig.Shell, flags ...string) (entries []string) {
	s.TB.Helper()
	for line := range strings.Lines(s.Run(append([]string{"audit", "--json"}, flags...)...)) {
		var e client.AuditEntry
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			s.TB.Fatal(err)
		}
		entries = append(entries, strings.Join(strings.Fields(e.Kind+" "+e.By+" "+e.Via), " "))
	}
	return entries
}

func TestTheAuditTrailSaysWhoApprovedWhat(t *testing.T) {
	t.Parallel()
	for _, store := range rig.Stores {
		t.Run(string(store), func(t *testing.T) {
			t.Parallel()
			g := rig.Start(t, rig.Options{Store: store, Transports: []rig.Transport{rig.TelegramPolling}, Shared: true})
			chat, bob := g.Chats[0], g.With("COORD_TOKEN", g.NewToken(client.NewToken{Person: "bob"}))
			gate := []string{"gate", "--key", "k", "--title", "Migrate", "--", "echo", "postgres://app:hunter2secret@db/prod"}
			waiter := g.Start(gate...)
			card := g.Card("Migrate")
			id := rig.JSON[[]client.Approval](g.Shell, "approval", "list")[0].ID
			chat.Reply(chat.Mallory, card, "approved")
			chat.Tap(chat.Mallory, card, "Approve")
			chat.Settle()
			bob.Fail(1, []string{"approve", id}, "not bob")
			chat.Reply(chat.Alice, card, "approved")
			waiter.Expect(0)
			g.Run("approve", id) // a repeat is no refusal
			g.Fail(1, []string{"deny", id}, "has ended")
			g.Run("access", "allow", "a", "b")
			g.Kill()
			g.Serve()

			want := []string{
				"request.made", "decision.refused telegram", "decision.refused telegram", "decision.refused bob api", "request.approved alice telegram",
				"grant.spent", "grant.ran", "decision.refused alice api",
			}
			if got := trail(g.Shell, "--request", strings.ToUpper(id)); !slices.Equal(got, want) {
				t.Errorf("the trail is %q", got)
			}
			if got := trail(g.Shell, "--kind", "access", "--by", "Alice", "--since", "1h"); !slices.Equal(got, []string{"access.changed alice api"}) {
				t.Errorf("the rule changes are %q", got)
			}
			if got := trail(bob, "--request", id); !slices.Equal(got, []string{"decision.refused bob api"}) {
				t.Errorf("bob reads %q", got)
			}
			bob.Fail(1, []string{"audit", "verify"}, "admin")
			g.Fail(2, []string{"audit", "--since", "last week"}, "2026-03-01")
			holdsAll(t, g.Run("audit"), "request.approved", "Migrate")

			export := g.Run("audit", "--json")
			holdsAll(t, export, "postgres://app:")
			holdsNone(t, export, "hunter2secret")
			anchor := rig.JSON[struct{ Anchor string }](g.Shell, "audit", "verify").Anchor
			lines := slices.Collect(strings.Lines(export))
			hash := regexp.MustCompile(`"hash":"(\w+)",`).FindStringSubmatch(lines[0])
			if sum := fmt.Sprintf("%x", sha256.Sum256([]byte(strings.TrimSpace(strings.Replace(lines[0], hash[0], "", 1))))); sum != hash[1] {
				t.Errorf("the hash is not that of the line without it: %s", lines[0])
			}

			g.Write("saved.jsonl", "\ufeff"+strings.ReplaceAll(export, "\n", "\r\n\r\n"))
			g.Run("audit", "verify", "saved.jsonl", "--anchor", anchor)
			for reason, text := range map[string]string{
				"has been altered":   strings.Replace(export, `"by":"bob"`, `"by":"eve"`, 1),
				"entry 2 is missing": strings.Replace(export, lines[1], "", 1),
				" is missing":        strings.TrimSuffix(export, lines[len(lines)-1]),
				"is no entry":        export + "{",
				"is empty":           "",
			} {
				g.Write("tampered.jsonl", text)
				g.Fail(1, []string{"audit", "verify", "tampered.jsonl", "--anchor", anchor}, reason)
			}
		})
	}
}
