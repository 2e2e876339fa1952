//go:build clients

package clients_test

import (
	"path/filepath"
	"testing"

	"github.com/coordigent/coordigent/e2e/clients/model"
	"github.com/coordigent/coordigent/e2e/rig"
)

// If this fails, the fault is in the rig or in a client, and not in Coordigent.
func TestAClientFollowsTheScriptWithoutCoordigent(t *testing.T) {
	forEach(t, clients, func(t *testing.T, c codingAgent) {
		d := newDesk(t, c, rig.NewShell(t))
		p := d.work()

		d.tells(d.do(model.Shell("echo ran >>runs; echo sum=$((6*7))")), "sum=42")
		d.do(model.Write(filepath.Join(d.Dir, "notes.txt"), "one\ntwo\n"))
		d.finish(p)

		d.holds("runs", "ran\n")
		d.holds("notes.txt", "one\ntwo\n")
	})
}
