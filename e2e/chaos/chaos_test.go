//go:build chaos

package chaos

import (
	"flag"
	"testing"

	"github.com/coordigent/coordigent/e2e/chaos/history"
)

var (
	seed     = flag.Uint64("seed", 1, "chooses the workload and the faults")
	requests = flag.Int("requests", 10_200, "how many approvals are asked for")
	rounds   = flag.Int("rounds", 8, "how often each kind of fault is injected")
)

func TestChaos(t *testing.T) {
	h := play(t, size{*requests, *rounds}, faults)
	found := history.Check(h)
	t.Log("\n" + history.Report(h, found))
	if len(found) > 0 {
		t.Error("a promise was broken")
	}
}
