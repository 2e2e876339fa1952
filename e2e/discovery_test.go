package e2e_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/discover"
)

func scanLists(t *testing.T, shell rig.Shell, want ...string) {
	t.Helper()
	var got []string
	for _, c := range rig.JSON[discover.Report](shell, "agent", "scan", "projects").Candidates {
		got = append(got, c.Address()+" "+string(c.Status))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the scan lists %q, want %q", got, want)
	}
}

func TestScannedProjectsAreApprovedOrDeniedByAPerson(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{})
	for _, marker := range []string{"backend/api/.codex/config.toml", "old/CLAUDE.md", "old/tool/CLAUDE.md", "web/api/CLAUDE.md", "web/site/.windsurfrules"} {
		g.Write("projects/"+marker, "")
	}
	g.Start("agent", "scan", "projects").Expect(0, "coord agent approve backend/api")
	g.Fail(1, []string{"agent", "approve", "api"}, "backend/api", "web/api")
	agentToken := g.NewToken(client.NewToken{Agent: rig.JSON[client.Agent](g.Shell, "agent", "create", "bot").ID})
	g.With("COORD_TOKEN", agentToken).Fail(1, []string{"agent", "approve", "backend/api"}, "only a person")
	for _, verb := range []string{"approve", "deny"} {
		g.With("CLAUDECODE", "1").Fail(1, []string{"agent", verb, "backend/api"}, "agent's shell")
	}

	api := rig.JSON[client.Agent](g.Shell, "agent", "approve", "backend/api")
	if api.Name != "api" || api.Namespace != "backend" || api.Client != "codex" || api.Dir != filepath.Join(g.Dir, "projects/backend/api") {
		t.Errorf("approved %+v", api)
	}
	if out := g.Run("agent", "approve", "site"); !strings.Contains(out, "mailbox") {
		t.Errorf("with no client to start, it printed %s", out)
	}
	g.Run("agent", "approve", "./projects/web/api", "--namespace", "shop", "--name", "cart", "--run", `echo "working in $PWD"`)
	if answer := g.Run("ask", "shop/cart", "Where are you?"); !strings.Contains(answer, "working in "+filepath.Join(g.Dir, "projects/web/api")) {
		t.Errorf("the approved agent answered %q", answer)
	}
	g.Fail(1, []string{"agent", "approve", "backend/api"}, "already the folder of agent backend/api")

	g.Run("agent", "deny", "old")
	g.Fail(1, []string{"agent", "approve", "tool"}, "denied", "--undo")
	scanLists(t, g.Shell, "backend/api registered", "shop/cart registered", "web/site registered")
	g.Run("agent", "deny", "--undo", "old")
	g.Run("agent", "remove", "cart")
	scanLists(t, g.Shell, "backend/api registered", "old/old new", "old/tool new", "web/api new", "web/site registered")
}

func TestAProjectBringsItsNamespacePersonaAndTasks(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{})
	g.Write("projects/x/.dork/agent.json", `{"name":"ledger","namespace":"finance","runtime":"claude-code","persona":"Count twice.","isSystem":true}`)
	g.Write("projects/x/.dork/tasks/close/SKILL.md", "---\ndescription: Close the books\ncron: 0 3 1 1 *\nenabled: false\ntarget: someone/else\nmax-runtime: 5m\n---\nAdd it all up.\n")
	g.Write("projects/x/.dork/tasks/audit/SKILL.md", "---\ndescription: Audit\ncron: yearly-ish\n---\nCheck.\n")
	if out := g.Run("agent", "scan", "projects"); !strings.Contains(out, "finance (from agent.json)") {
		t.Errorf("the scan printed %s", out)
	}

	out := g.Start("agent", "approve", "ledger").Expect(0, "coord agent approve finance/ledger --import-tasks").Stdout.String()
	if !strings.Contains(out, "Close the books") || !strings.Contains(out, "audit/SKILL.md: line 3") || !strings.Contains(out, "Count twice.") {
		t.Errorf("approving printed %s", out)
	}
	c, ctx := g.Client(), rig.Context(t)
	agent := rig.Must(c.Agent(ctx, "finance/ledger"))(t)
	if soul := (rig.Shell{Dir: g.Env["COORD_HOME"]}).Read("agents/" + agent.ID + "/soul.md"); soul != "Count twice.\n" {
		t.Errorf("soul.md is %q", soul)
	}
	if tasks := rig.Must(c.Tasks(ctx, client.Page{}))(t).Items; len(tasks) != 0 {
		t.Errorf("imported %+v unasked", tasks)
	}

	importing := []string{"agent", "approve", "finance/ledger", "--import-tasks"}
	g.Fail(1, importing, "not every task")
	task := rig.Must(c.Task(ctx, "close"))(t)
	if task.Target != "finance/ledger" || task.Prompt != "Add it all up." || task.Enabled || !strings.HasPrefix(task.MaxRuntime, "5m") {
		t.Errorf("imported %+v", task)
	}
	g.Write("projects/x/.dork/tasks/audit/SKILL.md", "---\ndescription: Audit\n---\nCheck.\n")
	g.Run(importing...)
	rig.Must(c.Task(ctx, "audit"))(t)
}

func TestServeScansItsFolders(t *testing.T) {
	t.Parallel()
	g := rig.Prepare(t, rig.Options{})
	g.Write("projects/backend/api/CLAUDE.md", "")
	g.Write("projects/junk/CLAUDE.md", "")
	g.Write("empty/readme.txt", "")
	g.Start("agent", "scan", "empty").Expect(0, "without knowing which folders are registered", "no agent was found", ".claude/", "5 folders down")
	g.Run("agent", "deny", "./projects/junk")
	g.Fail(1, []string{"serve", "--dir", "typo"}, "cannot scan typo")

	serve := g.Start("serve", "--dir", "projects", "--dir", "empty")
	serve.Says("coord agent approve backend/api")
	serve.Says("no agent was found")
	if strings.Contains(serve.Stderr.String(), "junk") {
		t.Error("the gateway offered a denied folder")
	}
	g.Run("agent", "approve", "api")
}
