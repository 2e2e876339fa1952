// Package metrics serves counters, gauges and histograms in Prometheus's text
// format. Prometheus's own client does a millisecond's work as a program starts,
// and coord starts at every tool call.
package metrics

import (
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Set is the metrics of one page. Add them all before it is served.
type Set struct{ families []func(*strings.Builder) }

// Labels tell apart the series of one metric.
type Labels string

var escapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// Label returns one label.
func Label(name, value string) Labels { return Labels("").And(name, value) }

// And returns l with one more label.
func (l Labels) And(name, value string) Labels {
	if l != "" {
		l += ","
	}
	return l + Labels(name+`="`+escapes.Replace(value)+`"`)
}

// ServeHTTP serves the page.
func (s *Set) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	var page strings.Builder
	for _, write := range s.families {
		write(&page)
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	fmt.Fprint(w, page.String())
}

func (s *Set) add(name, kind, help string, samples func(*strings.Builder)) {
	s.families = append(s.families, func(page *strings.Builder) {
		fmt.Fprintf(page, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, kind)
		samples(page)
	})
}

func number(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }

func sample(page *strings.Builder, name string, labels Labels, value float64) {
	if labels != "" {
		name += "{" + string(labels) + "}"
	}
	fmt.Fprintln(page, name, number(value))
}

func samples(page *strings.Builder, name string, series map[Labels]float64) {
	for _, labels := range slices.Sorted(maps.Keys(series)) {
		sample(page, name, labels, series[labels])
	}
}

// Gauge adds a value that is read each time the page is.
func (s *Set) Gauge(name, help string, read func() float64) {
	s.Gauges(name, help, func() map[Labels]float64 { return map[Labels]float64{"": read()} })
}

// Gauges is Gauge for several series.
func (s *Set) Gauges(name, help string, read func() map[Labels]float64) {
	s.add(name, "gauge", help, func(page *strings.Builder) { samples(page, name, read()) })
}

// Total adds a counter that is kept elsewhere, and read each time the page is.
func (s *Set) Total(name, help string, read func() uint64) {
	s.add(name, "counter", help, func(page *strings.Builder) { sample(page, name, "", float64(read())) })
}

// Counter adds a counter, and returns the function that counts one.
func (s *Set) Counter(name, help string) func(Labels) {
	var mu sync.Mutex
	series := map[Labels]float64{}
	s.add(name, "counter", help, func(page *strings.Builder) {
		mu.Lock()
		defer mu.Unlock()
		samples(page, name, series)
	})
	return func(labels Labels) {
		mu.Lock()
		defer mu.Unlock()
		series[labels]++
	}
}

// Histogram adds a histogram with rising bounds, and returns the function that
// records a value.
func (s *Set) Histogram(name, help string, bounds ...float64) func(Labels, float64) {
	bounds = slices.Concat(bounds, []float64{math.Inf(1)})
	var mu sync.Mutex
	counts, sums := map[Labels][]float64{}, map[Labels]float64{}
	s.add(name, "histogram", help, func(page *strings.Builder) {
		mu.Lock()
		defer mu.Unlock()
		for _, labels := range slices.Sorted(maps.Keys(counts)) {
			var total float64
			for i, bound := range bounds {
				total += counts[labels][i]
				sample(page, name+"_bucket", labels.And("le", number(bound)), total)
			}
			sample(page, name+"_sum", labels, sums[labels])
			sample(page, name+"_count", labels, total)
		}
	})
	return func(labels Labels, value float64) {
		bucket, _ := slices.BinarySearch(bounds, value)
		mu.Lock()
		defer mu.Unlock()
		if counts[labels] == nil {
			counts[labels] = make([]float64, len(bounds))
		}
		counts[labels][bucket]++
		sums[labels] += value
	}
}
