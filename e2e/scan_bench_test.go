package e2e_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coordigent/coordigent/e2e/rig"
)

// BenchmarkScan times coord agent scan and find in turns, over 100,000 files in
// 100 projects, and reports their medians. The target for scan/find is at most 1.
// In "dependencies" 70% of the files are in node_modules; in "sources" the scan
// can skip none.
func BenchmarkScan(b *testing.B) {
	for _, tree := range []struct{ name, bulk string }{{"dependencies", "node_modules"}, {"sources", "lib"}} {
		b.Run(tree.name, func(b *testing.B) {
			g := rig.Start(b, rig.Options{})
			growProjects(b, g.Dir, tree.bulk)
			var scans, finds []time.Duration
			for b.Loop() {
				start := time.Now()
				listed := g.Run("agent", "scan", ".")
				scans, start = append(scans, time.Since(start)), time.Now()
				found := rig.Must(g.Command("find", ".", "-name", "CLAUDE.md").Output())(b)
				finds = append(finds, time.Since(start))
				if strings.Count(listed, " new ") != 100 || strings.Count(string(found), "\n") != 100 {
					b.Fatalf("want 100 projects from each:\n%s\n%s", listed, found)
				}
			}
			slices.Sort(scans)
			slices.Sort(finds)
			scan, find := scans[len(scans)/2].Seconds(), finds[len(finds)/2].Seconds()
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(1000*scan, "ms-scan")
			b.ReportMetric(1000*find, "ms-find")
			b.ReportMetric(scan/find, "scan/find")
		})
	}
}

// growProjects gives each project a marker and 100 folders of 10 files, 70 of
// them under bulk.
func growProjects(b *testing.B, root, bulk string) {
	for p := range 100 {
		project := filepath.Join(root, fmt.Sprint("team", p%10), fmt.Sprint("service", p))
		files := []string{filepath.Join(project, "CLAUDE.md")}
		for i := range 1000 {
			parent := bulk
			if i < 300 {
				parent = "src"
			}
			files = append(files, filepath.Join(project, parent, fmt.Sprint("module", i/10), fmt.Sprintf("file%d.js", i)))
		}
		for _, file := range files {
			if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
				b.Fatal(err)
			}
			if err := os.WriteFile(file, nil, 0o644); err != nil {
				b.Fatal(err)
			}
		}
	}
}
