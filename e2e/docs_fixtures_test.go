package e2e_test

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

// docException names an example by its page and how it starts. Whatever is not
// listed is run; what is listed still has its commands and flags checked.
type docException struct{ page, start, reason string }

var docBlocksNotRun = []docException{
	{"README.md", "go install", "it needs the network"},
	{"README.md", "sha256sum", "it needs a release, and would install it on this machine"},
	{"docs/files.md", "go test", "it is a test itself"},
	{"docs/init.md", "coord service install", "it would install a service on this machine"},
	{"docs/operations.md", "cd deploy/compose", "it needs Docker"},
	{"docs/operations.md", "kubectl", "it needs a cluster"},
	{"docs/operations.md", "sudo", "it would install a service on this machine"},
	{"docs/operations.md", "make release", "it compiles for every system"},
	{"docs/performance.md", "", "they are benchmarks"},
}

var docLinesNotRun = []docException{
	{"docs/demo.md", "COORD_HOME=/tmp/coord-demo-1322274166/home code", "it needs VS Code"},
	{"docs/vscode.md", "make vsix", ".ci/run does that"},
	{"docs/vscode.md", "code ", "it needs VS Code"},
}

// docFixtures make what a page takes its reader to have.
var docFixtures = map[string]func(e *docExample){
	"README.md": func(e *docExample) { e.fill(`(?m)^coord demo\b`, "<<<approved coord demo") },
	"docs/api.md": func(e *docExample) {
		e.fill(`/ID\b`, "/$(coord approval list --json | jq -r '.[0].id')")
	},
	"docs/ask.md": func(e *docExample) { e.home.Write("notes/health/tests.md", "# Blood test\n\nIn March.\n") },
	"docs/audit.md": func(e *docExample) {
		request := rig.JSON[client.Approval](e.Shell, "approval", "request", "--title", "Ship it")
		e.Run("approve", request.ID)
		e.fill(`7k2m9xqp`, request.ID)
		e.fill(`1204:\w+`, rig.JSON[struct{ Anchor string }](e.Shell, "audit", "verify").Anchor)
	},
	"docs/backup.md":  func(e *docExample) { e.Stop() },
	"docs/clients.md": func(e *docExample) { e.fill(`3f2a`, e.agent("api").ShortID) },
	"docs/demo.md": func(e *docExample) {
		demo := e.Start("demo", "--serve", "--json")
		e.TB.Cleanup(func() { demo.Signal(syscall.SIGTERM); demo.Wait() })
		var ready struct{ Home string }
		rig.Until(e.TB, "the demo is ready", func() bool { return json.Unmarshal([]byte(demo.Stdout.String()), &ready) == nil })
		e.fill(`/tmp/coord-demo-\d+/home`, ready.Home)
		e.Shell = e.With("COORD_LISTEN", "") // it would outrank the demo's own address
	},
	"docs/discovery.md": func(e *docExample) {
		e.home.Write("projects/backend/api/CLAUDE.md", "")
		e.home.Write("projects/books/.dork/agent.json", `{"name": "ledger", "namespace": "finance", "runtime": "codex"}`)
		e.home.Write("projects/scratch/CLAUDE.md", "")
		e.home.Write("projects/web/site/GEMINI.md", "")
		e.agent("site", "--namespace", "web", "--client", "gemini", "--dir", filepath.Join(e.home.Dir, "projects/web/site"))
	},
	"docs/files.md": func(e *docExample) { e.agent("api") },
	"docs/live.md":  func(e *docExample) { e.Run("approval", "request", "--title", "Ship it") },
	"docs/messages.md": func(e *docExample) {
		e.fill(`THREAD_ID`, "$(coord thread list --as finance | jq -r '.[0].thread_id')")
		e.fill(`\$COORD_TOKEN`, e.Token())
	},
	"docs/people.md": func(e *docExample) {
		if !strings.Contains(e.script, "coord login") {
			e.agent("api")
			e.Run("people", "add", "carol")
			return
		}
		e.reader = e.chat.NewUser("carol")
		e.fill(`telegram:333`, "telegram:"+e.reader)
		e.fill(`coord login`, "export COORD_HOME=~/laptop; coord login")
		e.fill(`coord agent share`, "coord agent create api; coord agent share")
	},
	"docs/policy.md": func(e *docExample) { e.Run("init", "claude") },
	"docs/runner.md": func(e *docExample) { e.home.Write("projects/backend/go.mod", "") },
	"docs/tasks.md":  func(e *docExample) { e.agent("api", "--namespace", "backend") },
}

func (e *docExample) agent(name string, flags ...string) client.Agent {
	return rig.JSON[client.Agent](e.Shell, append([]string{"agent", "create", name}, flags...)...)
}
