package e2e_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

// resident is an agent that a script stands for, in a folder of its own.
type resident struct {
	client.Agent

	folder rig.Shell // where it works
	files  rig.Shell // its owner's prompt files
}

func newResident(s rig.Shell, name, script string, flags ...string) resident {
	s.TB.Helper()
	r := resident{folder: s}
	r.folder.Dir = filepath.Join(s.Dir, name)
	r.folder.Write("agent.sh", "#!/bin/sh\nset -e\n"+script+"\n")
	r.Agent = rig.JSON[client.Agent](s, append([]string{"agent", "create", name, "--dir", name, "--run", "./agent.sh"}, flags...)...)
	r.files = rig.Shell{TB: s.TB, Dir: filepath.Join(s.Env["COORD_HOME"], "agents", r.ID)}
	return r
}

// pid waits for the resident to write a process's id to the file of that name.
func (r resident) pid() int {
	tb := r.folder.TB
	tb.Helper()
	rig.Until(tb, "the agent has started", func() bool { return strings.HasSuffix(r.folder.Read("pid"), "\n") })
	return rig.Must(strconv.Atoi(strings.TrimSpace(r.folder.Read("pid"))))(tb)
}

// isGone waits for the process whose id the resident wrote to the file "pid" to end.
func (r resident) isGone() {
	tb := r.folder.TB
	tb.Helper()
	pid := r.pid()
	rig.Until(tb, "the agent's process is gone", func() bool {
		stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat") // an orphan may never be reaped
		return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
	})
}

func (r resident) becomes(g *rig.Gateway, state string) {
	g.TB.Helper()
	rig.Until(g.TB, r.Name+" is "+state, func() bool {
		now, _ := g.Client().Agent(g.TB.Context(), r.ID)
		return now.State == state
	})
}

func tell(g *rig.Gateway, m client.NewMessage) client.Sent {
	g.TB.Helper()
	return rig.Must(g.Client().Send(rig.Context(g.TB), m))(g.TB)
}

// threadGets waits for a message with all of words on a thread.
func threadGets(g *rig.Gateway, thread string, words ...string) (found client.Message) {
	g.TB.Helper()
	rig.Until(g.TB, "the thread has "+strings.Join(words, ", "), func() bool {
		now, _ := g.Client().Thread(g.TB.Context(), thread, client.Page{})
		return slices.ContainsFunc(now.Messages, func(m client.Message) bool {
			found = m
			return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(m.Text, word) })
		})
	})
	return found
}

// pendingRequest waits for the pending request with a title.
func pendingRequest(g *rig.Gateway, title string) (found client.Approval) {
	g.TB.Helper()
	rig.Until(g.TB, title+" is pending", func() bool {
		pending, _ := g.Client().Approvals(g.TB.Context(), client.Pending, client.Page{})
		return slices.ContainsFunc(pending.Items, func(a client.Approval) bool {
			found = a
			return strings.Contains(a.Title, title)
		})
	})
	return found
}

// parks waits for the gateway's own runner to have parked so many runs.
func parks(g *rig.Gateway, runs int) {
	g.TB.Helper()
	rig.Until(g.TB, "the run parks", func() bool { return strings.Count(g.Process.Stderr.String(), `"status":"parked"`) >= runs })
}

func holdsAll(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q is missing from:\n%s", word, text)
		}
	}
}

func holdsNone(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if strings.Contains(text, word) {
			t.Errorf("%q should not be in:\n%s", word, text)
		}
	}
}

// laptop returns a shell on another machine than the gateway's, with alice's rights.
func laptop(g *rig.Gateway) rig.Shell {
	return rig.NewShell(g.TB).With("COORD_URL", g.URL, "COORD_TOKEN", g.NewToken(client.NewToken{}))
}

// liveSession registers a coding client's session in a folder, and returns its id.
func liveSession(g *rig.Gateway, e client.SessionEvent) string {
	g.TB.Helper()
	e.Client, e.SessionID = "claude", "live"
	return rig.Must(g.Client().ReportSession(rig.Context(g.TB), e))(g.TB).AgentID
}
