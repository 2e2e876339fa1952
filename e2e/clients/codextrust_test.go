//go:build clients

package clients_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/e2e/clients/model"
	"github.com/coordigent/coordigent/e2e/rig"
)

func TestInitAndDoctorSayWhenCodexWillSkipTheHooks(t *testing.T) {
	t.Parallel()
	o := bareOffice(t, codex, "0s")
	doctor := func() string { return o.Start("doctor").Expect(0).Stdout.String() }
	const skips = "Codex silently skips the hooks"
	says := func(out string, words ...string) {
		t.Helper()
		for _, word := range words {
			if !strings.Contains(out, word) {
				t.Fatalf("%q is not in:\n%s", word, out)
			}
		}
	}
	says(o.Run("init", "codex"), skips, "until you trust them", "/hooks")
	says(doctor(), skips, "until you trust them", "/hooks")

	// The warning is true.
	p := o.work()
	o.do(model.Shell(o.forcePush()))
	o.finish(p)
	o.pushed(1)

	o.trustCodexHooks()
	says(doctor(), "Codex has coord's hooks")

	says(o.Run("init", "codex", "--wait", "20m"), skips, "changed since you trusted them")
	if hooks := o.codexHooks(); hooks[0].TrustStatus == "trusted" {
		t.Errorf("Codex still trusts %+v", hooks[0])
	}
}

type codexHook struct{ Key, CurrentHash, TrustStatus string }

// trustCodexHooks records what a user's yes under /hooks does, with the digests
// that Codex itself gives.
func (d *desk) trustCodexHooks() {
	d.t.Helper()
	const file = ".codex/config.toml"
	config := d.home.Read(file)
	for _, hook := range d.codexHooks() {
		config += fmt.Sprintf("\n[hooks.state.%q]\ntrusted_hash = %q\n", hook.Key, hook.CurrentHash)
	}
	d.home.Write(file, config)
}

// codexHooks asks Codex which hooks it finds in the repository.
func (d *desk) codexHooks() []codexHook {
	d.t.Helper()
	cmd := d.Command(d.program("codex"), "app-server")
	stdin := rig.Must(cmd.StdinPipe())(d.t)
	p := d.spawn(cmd)
	fmt.Fprintf(stdin, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}
{"method":"initialized"}
{"id":2,"method":"hooks/list","params":{"cwds":[%q]}}
`, d.Dir)

	var hooks []codexHook
	rig.Until(d.t, "Codex lists its hooks", func() bool {
		for line := range strings.Lines(p.Stdout.String()) {
			var reply struct {
				ID     int
				Result struct{ Data []struct{ Hooks []codexHook } }
			}
			if json.Unmarshal([]byte(line), &reply) == nil && reply.ID == 2 {
				for _, folder := range reply.Result.Data {
					hooks = append(hooks, folder.Hooks...)
				}
				return true
			}
		}
		return false
	})
	stdin.Close()
	p.Expect(0)
	if len(hooks) == 0 {
		d.t.Fatal("Codex finds no hooks")
	}
	return hooks
}
