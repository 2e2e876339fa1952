package tui

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"github.com/coordigent/coordigent/client"
)

// desk is a model before a stand-in gateway, which notes what is posted to it.
type desk struct {
	*model

	t      *testing.T
	status int // of the answer to a post
	posts  []post
	rival  string // who gives the same decision first, if anybody
}

type post struct{ Path, Key, Decision, Note, To, Text string }

func newDesk(t *testing.T, s Snapshot) *desk {
	d := &desk{t: t, status: http.StatusOK}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && strings.HasPrefix(r.URL.Path, "/api/threads/") {
			_ = json.NewEncoder(w).Encode(client.Thread{ThreadInfo: client.ThreadInfo{Subject: s.Messages[0].Subject}, Messages: s.Messages})
			return
		}
		if r.Method == http.MethodPost {
			p := post{Path: r.URL.Path, Key: r.Header.Get("Idempotency-Key")}
			_ = json.NewDecoder(r.Body).Decode(&p)
			if d.posts = append(d.posts, p); d.status != http.StatusOK {
				w.WriteHeader(d.status)
				fmt.Fprint(w, `{"code":"no","detail":"not today"}`)
				return
			}
			if p.Decision != "" {
				_ = json.NewEncoder(w).Encode(d.decided(p))
				return
			}
		}
		fmt.Fprint(w, `{"ending":"Denied by bob"}`)
	}))
	t.Cleanup(server.Close)
	c, err := client.New(client.Config{URL: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	d.model = newModel(t.Context(), c, s)
	d.send(tea.WindowSizeMsg{Width: 80, Height: 24})
	return d
}

func (d *desk) decided(p post) client.Approval {
	by, note := "alice", p.Note
	if d.rival != "" {
		by, note = d.rival, ""
	}
	if p.Decision == "deny" {
		return client.Approval{Status: client.Denied, DecidedBy: by, Note: note, Ending: "Denied by " + by}
	}
	return client.Approval{Status: client.Approved, Votes: []client.Vote{{By: by, Note: note}}, Ending: "Approved by " + by}
}

// send does what Bubble Tea's loop does, up to the last of the commands that follow.
func (d *desk) send(msg tea.Msg) {
	cmds, ok := msg.(tea.BatchMsg)
	if !ok {
		cmds = tea.BatchMsg{d.update(msg)}
		d.View()
	}
	for _, cmd := range cmds {
		if cmd != nil {
			d.send(cmd())
		}
	}
}

var namedKeys = map[string]tea.KeyPressMsg{
	"<enter>": {Code: tea.KeyEnter}, "<esc>": {Code: tea.KeyEscape}, "<tab>": {Code: tea.KeyTab},
	"<up>": {Code: tea.KeyUp}, "<down>": {Code: tea.KeyDown}, "<left>": {Code: tea.KeyLeft}, "<pgdown>": {Code: tea.KeyPgDown},
	"<backspace>": {Code: tea.KeyBackspace}, "<confirm>": {Code: 'y', Mod: tea.ModCtrl}, "<ctrl+w>": {Code: 'w', Mod: tea.ModCtrl},
}

// keys types text, in which <enter> and the like are single keys.
func (d *desk) keys(text string) {
	for _, name := range regexp.MustCompile(`<[a-z+]+>|.`).FindAllString(text, -1) {
		key, named := namedKeys[name]
		if !named {
			key = tea.KeyPressMsg{Code: []rune(name)[0], Text: name}
		}
		d.send(key)
	}
}

var styles = regexp.MustCompile(`\x1b\[[0-9;]*m`)

func (d *desk) screen() string { return styles.ReplaceAllString(d.View().Content, "") }

func (d *desk) shows(words ...string) {
	d.t.Helper()
	for _, word := range words {
		if !strings.Contains(d.screen(), word) {
			d.t.Fatalf("%q is not on the screen:\n%s", word, d.screen())
		}
	}
}

func (d *desk) posted(want ...post) {
	d.t.Helper()
	if !slices.EqualFunc(d.posts, want, func(got, want post) bool { got.Key = ""; return got == want }) {
		d.t.Fatalf("the gateway got %+v, want %+v", d.posts, want)
	}
}

// pending is a snapshot with two agents, and a request for each id.
func pending(ids ...string) Snapshot {
	s := Snapshot{Me: client.Identity{Person: "alice", MayDecide: true}, Agents: []client.Agent{
		{ID: "1", Namespace: "shop", Name: "api", Owner: "alice", State: "working", Task: "Fix the cart", Waiting: 2},
		{ID: "2", Namespace: "shop", Name: "web", Owner: "alice", State: "idle"},
	}}
	for _, id := range ids {
		s.Approvals = append(s.Approvals, client.Approval{
			ID: id, Status: client.Pending, Title: "Title " + id, Scope: client.Scope{Action: "run " + id},
			Awaiting: []string{"alice"}, ExpiresAt: time.Now().Add(time.Hour),
		})
	}
	return s
}

func TestSelectionStaysOnItsRequest(t *testing.T) {
	d := newDesk(t, pending("b", "c"))
	d.send(pending("a", "b", "c"))
	d.keys("aok")
	d.send(pending("z", "a", "b"))
	d.keys("<confirm>")
	d.posted(post{Path: "/api/approvals/b/decision", Decision: "approve", Note: "ok"})
}

func TestNoRequestInheritsTheSelection(t *testing.T) {
	d := newDesk(t, pending("a", "b"))
	d.send(pending("b"))
	d.keys("a")
	d.shows("Select a request first")
	d.keys("<confirm>")
	d.posted()
}

func TestRequestThatEndsCannotBeDecided(t *testing.T) {
	d := newDesk(t, pending("a", "b"))
	d.keys("amy note")
	d.send(pending("b"))
	d.keys("<confirm>")
	d.shows("This request has ended", "Denied by bob", "my note")
	d.posted()
}

func TestNoteStaysIfAnotherDecidesFirst(t *testing.T) {
	for key, ending := range map[string]string{"a": "Approved by ", "d": "Denied by "} {
		d := newDesk(t, pending("a"))
		d.rival = "bob"
		d.keys(key + "my note<confirm>")
		d.shows("yours changed nothing", ending+"bob", "Your note: my note")

		d = newDesk(t, pending("a"))
		d.keys(key + "my note<confirm>")
		d.shows("APPROVALS", ending+"alice")
	}
}

func TestOnlyTheConfirmKeyDecides(t *testing.T) {
	d := newDesk(t, pending("a"))
	d.send(tea.PasteMsg{Content: "a\x19\n"})
	d.keys("<confirm>")
	d.shows("APPROVALS")
	d.keys("<enter><confirm>ay<enter>")
	d.send(tea.PasteMsg{Content: "\x19\r\n"})
	d.posted()
}

func TestApprovalWaitsUntilTheCommandIsRead(t *testing.T) {
	s := pending("a")
	s.Approvals[0].Action = "ls" + strings.Repeat("\n", 25) + "rm -rf data"
	d := newDesk(t, s)
	d.keys("a<confirm>")
	d.shows("Read to its end")
	d.posted()
	d.keys("<pgdown>")
	d.shows("rm -rf data")
	d.keys("<confirm>")
	d.posted(post{Path: "/api/approvals/a/decision", Decision: "approve"})

	d = newDesk(t, s)
	d.keys("d<confirm>")
	d.posted(post{Path: "/api/approvals/a/decision", Decision: "deny"})
}

func TestWindowTooSmallToShowARequestDecidesNothing(t *testing.T) {
	d := newDesk(t, pending("a"))
	d.keys("a")
	d.send(tea.WindowSizeMsg{Width: 60, Height: 3})
	d.keys("<confirm>")
	d.shows("at least 40×14")
	d.posted()
}

func TestLoginThatCannotDecideIsTold(t *testing.T) {
	s := pending("a")
	s.Me.MayDecide = false
	d := newDesk(t, s)
	d.keys("a")
	d.shows("cannot decide")
	d.keys("<confirm>")
	d.posted()
}

func TestQuestionIsAnsweredWithAChoice(t *testing.T) {
	s := pending("a")
	s.Approvals[0].Question, s.Approvals[0].Choices = true, []string{"red", "blue"}
	d := newDesk(t, s)
	d.keys("a<tab><tab>")
	d.shows("ANSWER")
	d.keys("<confirm>")
	d.posted(post{Path: "/api/approvals/a/decision", Decision: "approve", Note: "blue"})
}

func TestFailureKeepsTheTextAndARetryCountsOnce(t *testing.T) {
	for open, submit := range map[string]string{"d": "<confirm>", "<tab>m": "<enter>"} {
		d := newDesk(t, pending("a"))
		d.keys(open + "keep this")
		for _, d.status = range []int{http.StatusServiceUnavailable, http.StatusForbidden} {
			d.keys(submit)
			d.shows("keep this")
		}
		d.shows("not today")
		d.status = http.StatusOK
		d.keys(submit)
		if p := d.posts; p[0].Key != p[1].Key || p[1].Key == p[2].Key || p[2].Note+p[2].Text != "keep this" {
			t.Errorf("want one key until there is an answer, and then another; got %+v", p)
		}
	}
}

func TestDraftIsEditedAndKeptForItsAgent(t *testing.T) {
	d := newDesk(t, pending())
	d.keys("mhéllo wrong<ctrl+w>thre<left><left>e<esc><down>mother<esc><up>m<backspace>e<enter>m<enter>")
	d.posted(post{Path: "/api/messages", To: "1", Text: "héllo there"})
}

func TestRowSaysACommandOnceAndThatItGoesOn(t *testing.T) {
	s := pending("a", "b")
	s.Approvals[0].Title, s.Approvals[0].Action, s.Approvals[0].Detail = "make deploy", "make deploy", "It changes production."
	s.Approvals[1].Action, s.Approvals[1].Detail = "ls\nrm -rf data\n", "It is harmless."
	d := newDesk(t, s)
	d.shows("It changes production.", "Title b", "ls  (line 1 of 2)")
	if n := strings.Count(d.screen(), "make deploy"); n != 1 {
		t.Errorf("the command is there %d times:\n%s", n, d.screen())
	}
}

func TestFilter(t *testing.T) {
	d := newDesk(t, pending("a"))
	d.keys("/CART shop<enter>")
	d.shows("1 of 2 match", "No match", "▌ ● shop/api", "✉ 2 waiting")
	d.keys("<esc>")
	d.shows("shop/web", "run a")
}

func TestLongListScrollsToTheSelection(t *testing.T) {
	s := pending()
	for i := range 100 {
		s.Agents = append(s.Agents, client.Agent{ID: fmt.Sprint("id", i), Name: fmt.Sprint("agent", i), State: "idle"})
	}
	d := newDesk(t, s)
	d.keys(strings.Repeat("<pgdown>", 5))
	d.shows("▌ ○ agent48", "↓ 51 more")
}

func TestExactBlockLosesNothing(t *testing.T) {
	command := strings.Repeat("rm  -rf 日本語 'a  b' 👍🏽 ", 20)
	for width := 10; width < 60; width++ {
		var got strings.Builder
		for _, line := range exactBlock(command, width, plain) {
			if widthOf(line) > width {
				t.Fatalf("%q is wider than %d", line, width)
			}
			got.WriteString(string([]rune(styles.ReplaceAllString(line, ""))[2:]))
		}
		if got.String() != command {
			t.Fatalf("at width %d: %q", width, got.String())
		}
	}
}

func TestEveryScreenFitsAndObeysNothing(t *testing.T) {
	text := strings.Repeat("\x1b[2J\x1b]2;x\a\u009b\r\u202e\t日本語 👩‍💻 word\n", 12)
	s := pending("a", "b")
	r := &s.Approvals[0]
	r.Title, r.Action, r.Dir, r.Detail, r.Rule, r.Agent, r.Tally, r.Choices = text, text, text, text, text, text, text, []string{text}
	r.ThreadID = "t"
	s.Agents[0].Task, s.Agents[1].Branch, s.Agents[1].Name = text, text, text
	s.Messages = []client.Message{{Stub: client.Stub{MessageID: "m", ThreadID: "t", From: text, Subject: text}, Text: text}}

	for _, size := range [][2]int{{minWidth, minHeight}, {80, 24}, {wideFrom, minHeight}, {160, 50}} {
		for _, keys := range []string{"", "?", "/", "<enter>", "<enter>m", "a", "a<confirm>", "m", "m<enter>", "t", "tm", "<tab>a"} {
			d := newDesk(t, s)
			d.send(tea.WindowSizeMsg{Width: size[0], Height: size[1]})
			d.keys(keys)
			d.send(tea.PasteMsg{Content: text})
			lines := strings.Split(d.screen(), "\n")
			if len(lines) != size[1] || slices.ContainsFunc(lines, func(line string) bool {
				return widthOf(line) > size[0] || strings.ContainsFunc(line, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) })
			}) {
				t.Errorf("after %q at %v:\n%q", keys, size, lines)
			}
		}
	}
}
