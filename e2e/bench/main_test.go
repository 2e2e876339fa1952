//go:build bench

// Package bench_test sets each piece of work beside its baseline, turn by turn in one
// run, and ends by printing the ratios. docs/performance.md has the method.
package bench_test

import (
	"flag"
	"fmt"
	"os"
	"testing"
	"text/tabwriter"

	"github.com/coordigent/coordigent/e2e/rig"
)

var shrink = flag.Int("shrink", 1, "divide each large number of things by this, for a quick look")

func TestMain(m *testing.M) { rig.Main(m, printTable) }

// target is what a ratio must reach.
type target struct {
	atLeast bool
	ratio   float64
}

func atMost(ratio float64) target  { return target{false, ratio} }
func atLeast(ratio float64) target { return target{true, ratio} }

var table []string

// report adds a row to the table.
func report(work string, store rig.Store, ours, baseline float64, unit string, want target) {
	ratio, sign, verdict := ours/baseline, "≤", "yes"
	if want.atLeast {
		sign = "≥"
	}
	if ratio != want.ratio && ratio > want.ratio != want.atLeast {
		verdict = "**no**"
	}
	table = append(table, fmt.Sprintf("| %s\t| %s\t| %s %s\t| %s\t| %.2f\t| %s %g\t| %s\t|", work, store, figure(ours), unit, figure(baseline), ratio, sign, want.ratio, verdict))
}

func figure(value float64) string {
	if value >= 100 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.3g", value)
}

func printTable() {
	if len(table) == 0 {
		return
	}
	if *shrink > 1 {
		fmt.Printf("\nEach large number below was divided by %d.\n", *shrink)
	}
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 1, ' ', 0)
	fmt.Fprintln(w, "\n| Work\t| Store\t| Measured\t| Baseline\t| Ratio\t| Target\t| Met\t|\n|---\t|---\t|---\t|---\t|---\t|---\t|---\t|")
	for _, row := range table {
		fmt.Fprintln(w, row)
	}
	_ = w.Flush() // there is nowhere else to say so
}

// onEachStore runs a benchmark once on each store. It makes its own samples, so b.N
// and the time of the whole mean nothing.
func onEachStore(b *testing.B, run func(b *testing.B, store rig.Store)) {
	for _, store := range rig.Stores {
		b.Run(string(store), func(b *testing.B) {
			for b.Loop() {
				run(b, store)
			}
		})
	}
}
