package e2e_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

// liveTerminal is the live view in a tmux server of its own.
type liveTerminal struct {
	rig.Shell

	program, socket string
}

func liveOpen(shell rig.Shell) liveTerminal {
	tb := shell.TB
	tb.Helper()
	program := rig.Program(tb, "tmux")
	// A test's own folder can be too long a path for a socket.
	dir := rig.Must(os.MkdirTemp("", "tmux"))(tb)
	term := liveTerminal{shell.With("LANG", "C.UTF-8"), program, filepath.Join(dir, "socket")}
	tb.Cleanup(func() {
		if tb.Failed() {
			tb.Logf("the screen:\n%s", term.screen())
		}
		term.tmux("kill-server")
		_ = os.RemoveAll(dir)
	})
	term.tmux("new-session", "-d", "-x", "80", "-y", "24", "sh", "-c", `coord; echo "exit status $?"; exec cat`)
	term.shows("● live")
	return term
}

func (l liveTerminal) tmux(args ...string) string {
	l.TB.Helper()
	out, err := l.Command(l.program, append([]string{"-u", "-S", l.socket, "-f", "/dev/null"}, args...)...).CombinedOutput()
	if err != nil {
		l.TB.Fatalf("tmux %v: %v: %s", args, err, out)
	}
	return string(out)
}

func (l liveTerminal) screen() string { return l.tmux("capture-pane", "-p") }

func (l liveTerminal) press(keys ...string) { l.tmux(append([]string{"send-keys"}, keys...)...) }

func (l liveTerminal) write(text string) { l.tmux("send-keys", "-l", text) }

func (l liveTerminal) shows(words ...string) {
	l.TB.Helper()
	rig.Until(l.TB, "the screen shows "+strings.Join(words, ", "), func() bool {
		screen := l.screen()
		return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(screen, word) })
	})
}

func TestLiveViewWritesToAnAgentAndFollowsTheThread(t *testing.T) {
	t.Parallel()
	g := relayStart(t, rig.Options{}, "shop/api", "shop/web")
	term := liveOpen(g.Shell)
	term.press("Down", "m")
	term.shows("Message to shop/web")
	term.write("rebase première")
	term.press("Enter")
	term.shows("✉ 1 waiting", "alice → shop/web  rebase première")
	thread := g.gets("web", "alice: rebase première").ThreadID

	term.press("Enter")
	term.shows("THREAD")
	g.send("web", "", thread, "rebased on main")
	term.shows("rebased on main")
	rig.Until(t, "the answer counts as read", func() bool {
		return rig.Must(g.Client().Inbox(rig.Context(t), "me", true, client.Page{}))(t).Waiting == 0
	})
	term.write("mthank you")
	term.press("Enter")
	threadGets(g.Gateway, thread, "thank you")

	term.press("C-c")
	term.shows("exit status 0")
}

func TestLiveViewDecides(t *testing.T) {
	t.Parallel()
	g := gateStart(t, rig.Options{})
	term := liveOpen(g.Shell)
	term.shows("None pending", "coord init")

	first := g.park("--title", "Drop the column", "--expires", "2h")
	term.shows("1 request needs you", "Drop the column", "./job.sh", "1h59m left")
	term.press("a")
	term.shows("APPROVE", first.id)
	term.press("C-y")
	first.Expect(0)
	g.ran(1)
	term.shows("None pending")

	second := g.park("--title", "Drop the table")
	term.shows("Drop the table")
	term.press("Down", "d")
	term.shows("DENY", second.id)
	term.write("back it up first")
	term.press("C-y")
	second.Expect(77, "back it up first")
	g.ran(1)
}

func TestLiveViewDecidesNothingByAccident(t *testing.T) {
	t.Parallel()
	g := gateStart(t, rig.Options{})
	first, second := g.park("--title", "First"), g.park("--title", "Second")
	term := liveOpen(g.Shell)

	// Without -p, tmux passes a paste off as keys.
	term.tmux("set-buffer", "a\nyes\nthe end")
	term.tmux("paste-buffer")
	term.shows("APPROVE", first.id, "yesthe end")
	term.tmux("paste-buffer", "-p")
	term.shows("a⏎yes⏎the end")
	g.is(first.id, client.Pending)

	g.Run("approval", "cancel", first.id)
	term.shows("This request has ended")
	term.press("C-y", "Escape")
	term.shows("APPROVALS")
	term.press("a", "C-y", "?")
	term.shows("HELP")
	g.is(second.id, client.Pending)
	g.ran(0)
}

func TestLiveViewShowsAPersonOnlyWhatIsTheirs(t *testing.T) {
	t.Parallel()
	g := relayStart(t, rig.Options{}, "shop/api")
	g.Run("approval", "request", "--as", "api", "--title", "classified request")
	g.send("", "api", "", "classified message")
	term := liveOpen(g.With("COORD_TOKEN", g.NewToken(client.NewToken{Person: "bob"})))
	term.press("Enter")
	term.shows("nothing needs you", "no recent thread with you")
	holdsNone(t, term.screen(), "classified", "✉")

	term.write("mhow is it going?")
	term.press("Enter")
	term.shows("bob → shop/api")
	term.press("Enter")
	term.shows("THREAD", "how is it going?")
	holdsNone(t, term.screen(), "classified")
}

func TestLiveViewFollowsResizes(t *testing.T) {
	t.Parallel()
	term := liveOpen(relayStart(t, rig.Options{}, "shop/api").Shell)
	for _, size := range [][2]int{{160, 50}, {50, 16}, {80, 24}} {
		term.tmux("resize-window", "-x", strconv.Itoa(size[0]), "-y", strconv.Itoa(size[1]))
		rig.Until(t, "the view fills the window", func() bool {
			lines := strings.Split(term.screen(), "\n")
			edge := lines[size[1]-2]
			return strings.Contains(lines[size[1]-1], "q quit") && strings.HasSuffix(edge, "╯") && len([]rune(edge)) == size[0]
		})
	}
}

func TestLiveViewFollowsNoColor(t *testing.T) {
	t.Parallel()
	g := relayStart(t, rig.Options{}, "shop/api")
	colour := regexp.MustCompile(`\x1b\[[0-9;]*3[0-8][;m]`)
	for value, want := range map[string]bool{"": true, "1": false, "yes": false} {
		screen := liveOpen(g.With("NO_COLOR", value)).tmux("capture-pane", "-p", "-e")
		relayEqual(t, "colour with NO_COLOR="+value, colour.MatchString(screen), want)
	}
}

func TestLiveViewRidesOutARestart(t *testing.T) {
	t.Parallel()
	g := relayStart(t, rig.Options{}, "shop/api")
	term := liveOpen(g.Shell)
	g.Kill()
	term.shows("disconnected")
	term.write("mstill there?")
	term.press("Enter")
	term.shows("Not sent", "still there?")

	g.Serve()
	g.Run("agent", "create", "late", "--namespace", "shop")
	term.shows("● live", "shop/late")
	term.press("Enter")
	term.shows("Sent to")
	g.gets("api", "alice: still there?")
}

func TestLiveViewEndsWithItsToken(t *testing.T) {
	t.Parallel()
	g := relayStart(t, rig.Options{})
	token := rig.Must(g.Client().CreateToken(rig.Context(t), client.NewToken{}))(t)
	term := liveOpen(g.With("COORD_TOKEN", token.Token))
	g.Run("token", "revoke", token.ID)
	term.shows("token", "exit status 1")
}

func TestLiveViewShowsEscapes(t *testing.T) {
	t.Parallel()
	const text = "\x1b]2;taken\a\x1b[2J"
	const shown = "‹U+001B›]2;taken‹U+0007›‹U+001B›[2J"
	g := relayStart(t, rig.Options{}, "shop/api")
	g.Run("approval", "request", "--as", "api", "--title", "Tidy", "--action", "rm "+text)
	g.send("api", "owner", "", "hi "+text)
	term := liveOpen(g.Shell)
	term.shows("rm "+shown, "hi "+shown)
	term.press("Enter")
	term.shows("REQUEST", "rm "+shown)
	term.press("q", "Tab", "Enter")
	term.shows("THREAD", "hi "+shown)
	holdsNone(t, term.tmux("display-message", "-p", "#{pane_title}"), "taken")
}

func TestPipedLiveViewIsASummary(t *testing.T) {
	t.Parallel()
	g := gateStart(t, rig.Options{})
	holdsAll(t, g.Run(), "None pending", "coord init", "coord msg")
	holdsAll(t, g.Run("--json"), `"approvals":[]`, `"agents":[]`, `"messages":[]`)

	g.Run("agent", "create", "api", "--namespace", "shop")
	g.Run("msg", "api", "rebase first")
	waiter := g.park("--title", "Drop the column")
	summary := g.Run()
	holdsAll(t, summary, waiter.id, "Drop the column", "./job.sh", "left", "shop/api", "✉ 1 waiting", "rebase first")
	holdsNone(t, summary, "\x1b")
	relayEqual(t, "the request in JSON", rig.JSON[struct{ Approvals []client.Approval }](g.Shell).Approvals[0].ID, waiter.id)

	g.Fail(2, []string{"aprove"}, "unknown command", "approve")
	g.Stop()
	g.With("COORD_URL", g.URL).Fail(69, nil, "coord serve", "coord --help")
}
