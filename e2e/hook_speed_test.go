package e2e_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/coordigent/coordigent/client"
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
	claimMany(g, 10_000)
	s.edit("src/part7/mine.ts").silent()

	programs := []struct {
		name      string
		input     string
		argv      []string
		wall, cpu []time.Duration
	}{
		{name: "edit", input: s.payload("PreToolUse", s.editing("src/part7/mine.ts")), argv: append([]string{rig.Binary}, s.args()...)},
		{name: "hook", input: event, argv: append([]string{rig.Binary}, s.args()...)},
		{name: "go", argv: []string{minimal, g.URL + "/healthz"}},
		{name: "node", argv: []string{node, script, g.URL + "/healthz"}},
	}
	for round := 0; b.Loop(); round++ {
		for turn := range programs {
			p := &programs[(round+turn)%len(programs)]
			cmd, began := s.Input(p.input).Command(p.argv[0], p.argv[1:]...), time.Now()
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
		if i > 1 {
			b.ReportMetric(median(programs[0].wall)/median(p.wall), "edit-x-"+p.name)
			b.ReportMetric(median(programs[1].wall)/median(p.wall), "hook-x-"+p.name)
		}
	}
}

// claimMany has other agents of the namespace hold n files, a hundred each.
func claimMany(g *rig.Gateway, n int) {
	ctx := rig.Context(g.TB)
	for a := range n / 100 {
		agent := rig.Must(g.Client().CreateAgent(ctx, client.NewAgent{Name: fmt.Sprint("other", a), Namespace: "shop"}))(g.TB)
		var claim client.NewFileClaim
		for f := range 100 {
			claim.Paths = append(claim.Paths, fmt.Sprintf("src/part%d/file%d.ts", f, a))
		}
		rig.Must(g.Client().As(agent.ID).ClaimFiles(ctx, claim))(g.TB)
	}
}
