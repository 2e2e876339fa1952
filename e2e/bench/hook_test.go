//go:build bench

package bench_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

// BenchmarkHook times the whole process of a hook that has nothing to deliver and
// matches no rule of the starter policy, in a namespace with 10,000 claims on files.
// The baselines only ask the same gateway for /healthz.
func BenchmarkHook(b *testing.B) {
	node, err := exec.LookPath("node")
	if err != nil {
		b.Fatal("this benchmark compares with Node; put node on PATH")
	}
	script := rig.Must(filepath.Abs("testdata/onerequest.js"))(b)
	onEachStore(b, func(b *testing.B, store rig.Store) {
		g := prepare(b, store)
		g.Write(".git/HEAD", "ref: refs/heads/main\n")
		g.Write(".git/config", "[remote \"origin\"]\n\turl = git@example.com:acme/shop.git\n")
		g.Serve()
		claimMany(b, g, 10_000 / *shrink)

		run := func(input string, argv ...string) func(int) float64 {
			return timed(b, func(int) error {
				out, err := g.Input(input).Command(argv[0], argv[1:]...).CombinedOutput()
				if len(out) > 0 {
					return fmt.Errorf("%s printed %q", argv, out)
				}
				return err
			})
		}
		event := func(name, more string) string {
			return fmt.Sprintf(`{"session_id":"s1","cwd":%q,"hook_event_name":%q%s}`, g.Dir, name, more)
		}
		g.Input(event("SessionStart", "")).Run("hook", "claude")
		command := event("PreToolUse", `,"tool_name":"Bash","tool_input":{"command":"go test ./... 2>&1 | tail -20"}`)
		edit := event("PreToolUse", fmt.Sprintf(`,"tool_name":"Edit","tool_input":{"file_path":%q,"old_string":"a","new_string":"b"}`, g.Dir+"/src/part7/mine.ts"))
		took := inTurn(300,
			run(command, rig.Binary, "hook", "claude"), run(edit, rig.Binary, "hook", "claude"),
			run("", build(b, "./testdata/onerequest"), g.URL+"/healthz"), run("", node, script, g.URL+"/healthz"))

		// A hook that could not reach the gateway would be silent too.
		if held := rig.Must(g.Client().Files(b.Context(), client.FileFilter{Namespace: "shop", Path: "src/part7/mine.ts"}, client.Page{}))(b); len(held.Items) != 1 {
			b.Fatalf("the edit made %d claims", len(held.Items))
		}
		report("Hook, against Go", store, took[0].median(), took[2].median(), "ms", atMost(2.5))
		report("Hook, against Node", store, took[0].median(), took[3].median(), "ms", atMost(0.33))
		report("Hook before an edit, against Go", store, took[1].median(), took[2].median(), "ms", atMost(2.5))
	})
}

// claimMany has other agents of the namespace hold n files, a hundred each.
func claimMany(b *testing.B, g *rig.Gateway, n int) {
	for a := range n / 100 {
		_, agent := newAgent(g, fmt.Sprint("other", a))
		var claim client.NewFileClaim
		for f := range 100 {
			claim.Paths = append(claim.Paths, fmt.Sprintf("src/part%d/file%d.ts", f, a))
		}
		must(b, only(agent.ClaimFiles(b.Context(), claim)))
	}
}
