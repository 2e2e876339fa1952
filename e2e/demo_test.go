package e2e_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/demo"
)

// demoShell has a temporary folder of its own, which must end up empty, and
// settings that would break the demo if it read them.
func demoShell(t *testing.T) rig.Shell {
	scratch := t.TempDir()
	shell := rig.NewShell(t).With("TMPDIR", scratch, "CLAUDECODE", "1", "COORD_AGENT", "nobody", "COORD_MAX_HOPS", "many",
		"COORD_REDIS_URL", "redis://"+rig.FreeAddr(t), "COORD_URL", "http://"+rig.FreeAddr(t))
	t.Cleanup(func() {
		for _, dir := range []string{scratch, shell.Dir, shell.Env["HOME"]} {
			if left := rig.Must(os.ReadDir(dir))(t); len(left) > 0 {
				t.Errorf("the demo left %v in %s", left, dir)
			}
		}
	})
	return shell
}

func TestDemoRunsTheMigrationOnlyOnceApproved(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		input  string
		status client.ApprovalStatus
		note   string
		story  []string // in order
	}{
		"approved":         {"approved\n", client.Approved, "", []string{"simulated", "fax", "Approval needed", "alice> approved", "exit status 0", "ran once"}},
		"approved twice":   {"\uFEFF\r\napproved\r\napproved\r\n", client.Approved, "", nil},
		"denied":           {"denied: still in use", client.Denied, "still in use", []string{"Denied by alice", "did not run"}},
		"no answer":        {"", client.Cancelled, "", []string{"Approval needed", "withdraws", "Withdrawn", "did not run"}},
		"a question":       {"who uses it?\n2\n", client.Denied, "", []string{"alice writes: who uses it?", "You press “Deny”"}},
		"a condition":      {"approved but back it up\n", client.Cancelled, "", []string{"Nothing was decided", "Withdrawn"}},
		"confirmed":        {"approved but back it up\n1\n", client.Approved, "but back it up", []string{"Nothing was decided", "alice> 1", "ran once"}},
		"a button's label": {"/pending\nApprove\n", client.Approved, "", []string{"Waiting for you", "You press “Approve”"}},
		"odd input":        {"\x1b[2J\xff" + strings.Repeat("x", 100_000) + "\n", client.Cancelled, "", nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := demoShell(t).Input(c.input).Start("demo", "--json").Expect(0)
			var result demo.Result
			if err := json.Unmarshal([]byte(p.Stdout.String()), &result); err != nil {
				t.Fatal(err)
			}
			wantRuns := 0
			if c.status == client.Approved {
				wantRuns = 1
			}
			if result.Approval.Status != c.status || result.Runs != wantRuns || strings.Contains(result.After, "fax") != (wantRuns == 0) {
				t.Errorf("got %s, %d runs and the table %q; want %s and %d runs", result.Approval.Status, result.Runs, result.After, c.status, wantRuns)
			}
			if !strings.Contains(result.Approval.Note, c.note) || !strings.Contains(result.Card, result.Approval.Ending) {
				t.Errorf("the note is %q and the card %q; want %q and %q in them", result.Approval.Note, result.Card, c.note, result.Approval.Ending)
			}
			demoCheckStory(t, p.Stderr.String(), c.story...)
		})
	}
}

func demoCheckStory(t *testing.T, story string, inOrder ...string) {
	t.Helper()
	for line := range strings.Lines(story) {
		if utf8.RuneCountInString(line) > 80 || strings.Contains(line, "\x1b") {
			t.Errorf("a line is too wide, or holds an escape: %q", line)
		}
	}
	rest := story
	for _, words := range inOrder {
		var found bool
		if _, rest, found = strings.Cut(rest, words); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", words, story)
		}
	}
}

func TestDemoWithdrawsAtCtrlC(t *testing.T) {
	t.Parallel()
	shell := demoShell(t)
	silent, keptOpen, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	defer keptOpen.Close()
	shell.Stdin = silent
	p := shell.Start("demo")
	rig.Until(t, "the card is up", func() bool { return strings.Contains(p.Stdout.String(), "[1 Approve]") })
	p.Signal(os.Interrupt)
	demoCheckStory(t, p.Expect(75).Stdout.String(), "Withdrawn", "did not run", "fax")
}

func TestDemoColoursATerminalUnlessToldNotTo(t *testing.T) {
	t.Parallel()
	for _, noColor := range []string{"", "1"} {
		t.Run("NO_COLOR="+noColor, func(t *testing.T) {
			t.Parallel()
			terminal := setupOpenTerminal(t, demoShell(t).With("NO_COLOR", noColor), "demo")
			terminal.answers("alice> ", "2\n")
			terminal.shows("did not run")
			terminal.exits(0)
			if coloured := strings.Contains(terminal.screen.String(), "\x1b["); coloured != (noColor == "") {
				t.Errorf("coloured = %t:\n%s", coloured, &terminal.screen)
			}
		})
	}
}
