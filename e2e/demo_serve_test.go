package e2e_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/demo"
)

func TestTheServedDemoIsLivelyAndAnswers(t *testing.T) {
	t.Parallel()
	shell := demoShell(t).With("CLAUDECODE", "")
	p := shell.Start("demo", "--serve", "--json")
	var served struct {
		demo.Served

		LiveView string `json:"live_view"`
	}
	rig.Until(t, "the demo is open", func() bool { return json.Unmarshal([]byte(p.Stdout.String()), &served) == nil })

	// The line works as printed, even in a shell whose settings lead elsewhere.
	listed := rig.Spawn(t, shell.Command("sh", "-c", served.LiveView+" agent list")).Expect(0).Stdout.String()
	relayHas(t, listed, "guide", "idle", "2 waiting", "oncall", "working", "release", "waiting", "Ship this week's releases")

	token := strings.TrimSpace(rig.Shell{Dir: served.Home}.Read("token"))
	c, ctx := rig.Must(client.New(client.Config{URL: served.URL, Token: token}))(t), rig.Context(t)
	pending := rig.Must(c.Approvals(ctx, client.Pending, client.Page{}))(t).Items
	if len(pending) != 3 {
		t.Fatalf("%d requests are pending, want 3", len(pending))
	}
	deploy, edit := pending[0], pending[1]
	relayHas(t, edit.Action, "Edit src/checkout/payments.ts\n--- ", "@@", "\n-    timeoutMs", "\n+    retries")
	relayEqual(t, "files held", len(rig.Must(c.Files(ctx, client.FileFilter{}, client.Page{}))(t).Items), 7)
	relayEqual(t, "namespaces", len(rig.Must(c.Topology(ctx, client.Page{}))(t).Namespaces), 3)
	relayEqual(t, "the task's state", rig.Must(c.Task(ctx, "smoke-tests"))(t).State, "enabled")

	rig.Must(c.Approve(ctx, deploy.ID, ""))(t)
	rig.Must(c.Deny(ctx, edit.ID, "too eager"))(t)
	rig.Must(c.Send(ctx, client.NewMessage{To: "docs/guide", Text: "How far are you?"}))(t)
	for agent, words := range map[string]string{"release": "rolled out", "web": "too eager", "guide": "How far are you?"} {
		rig.Until(t, agent+" has answered", func() bool {
			return slices.ContainsFunc(rig.Must(c.Messages(ctx, agent, client.Page{}))(t).Items, func(m client.Message) bool {
				return m.From == agent && strings.Contains(m.Text, words)
			})
		})
	}
	relayEqual(t, "the grant is open", rig.Must(c.Approval(ctx, deploy.ID))(t).Grant.SpentAt.IsZero(), false)
	relayEqual(t, "the woken agent's mail", rig.Must(c.Agent(ctx, "guide"))(t).Waiting, 0)

	found := rig.Must(c.Discovery(ctx))(t)
	relayEqual(t, "the approved candidate", rig.Must(c.ApproveCandidate(ctx, filepath.Join(found.Folders[0], "books")))(t).Name, "ledger")
	p.Signal(os.Interrupt)
	p.Expect(0)
}

func TestTheServedDemoSaysWhatToOpenAndCleansUpAtAHangUp(t *testing.T) {
	t.Parallel()
	p := demoShell(t).Start("demo", "--serve")
	rig.Until(t, "the demo is open", func() bool { return strings.Contains(p.Stdout.String(), "Ctrl-C") })
	relayHas(t, p.Stdout.String(), "http://127.0.0.1:", "COORD_HOME=", "coord\n", "COORD_HOME=", "coord web\n", "COORD_HOME=", " code\n")
	p.Signal(syscall.SIGHUP)
	p.Expect(0)
}
