package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/coordigent/coordigent/e2e/rig"
)

// BenchmarkHook times the whole process of a hook that has nothing to deliver and
// matches no rule of the starter policy. It takes turns with two programs that
// only ask the same gateway for /healthz, and reports medians of the time that
// passes and of the processor time that each uses.
//
// The targets are x-go at most 2.5, and x-node at most 0.33.
func BenchmarkHook(b *testing.B) {
	node, err := exec.LookPath("node")
	if err != nil {
		b.Fatal("this benchmark compares with Node; put node on PATH")
	}
	script, minimal := rig.Must(filepath.Abs("testdata/onerequest.js"))(b), filepath.Join(b.TempDir(), "onerequest")
	if err := rig.Build(minimal, "./testdata/onerequest"); err != nil {
		b.Fatal(err)
	}
	g := hookGateway(b, rig.Options{})
	if err := os.Remove(filepath.Join(g.Env["COORD_HOME"], "policy.yaml")); err != nil {
		b.Fatal(err)
	}
	s := hookBegin(g, "claude")
	const line = "go test ./... 2>&1 | tail -20"
	s.try(line).answer().silent()
	event := s.payload("PreToolUse", s.command(line))

	programs := []struct {
		name      string
		argv      []string
		wall, cpu []time.Duration
	}{
		{name: "hook", argv: append([]string{rig.Binary}, s.args()...)},
		{name: "go", argv: []string{minimal, g.URL + "/healthz"}},
		{name: "node", argv: []string{node, script, g.URL + "/healthz"}},
	}
	for round := 0; b.Loop(); round++ {
		for turn := range programs {
			p := &programs[(round+turn)%len(programs)]
			cmd, began := s.Input(event).Command(p.argv[0], p.argv[1:]...), time.Now()
			if out, err := cmd.CombinedOutput(); err != nil || len(out) > 0 {
				b.Fatalf("%s printed %q: %v", p.name, out, err)
			}
			p.wall, p.cpu = append(p.wall, time.Since(began)), append(p.cpu, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
		}
	}
	median := func(times []time.Duration) float64 {
		return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	for i, p := range programs {
		b.ReportMetric(median(p.wall), p.name+"-ms")
		b.ReportMetric(median(p.cpu), p.name+"-cpu-ms")
		if i > 0 {
			b.ReportMetric(median(programs[0].wall)/median(p.wall), "x-"+p.name)
		}
	}
}
