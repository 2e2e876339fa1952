package web

import (
	"fmt"
	"math"
	"slices"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/coordigent/coordigent/client"
)

// bucket counts the decisions that took less than its limit, and no less than the one before's.
type bucket struct {
	label            string
	limit            time.Duration
	approved, denied int
}

// histogram counts the requests that a person decided, and returns how long each took, in order.
func histogram(requests []client.Approval) (buckets []bucket, took []time.Duration) {
	buckets = []bucket{
		{label: "<10s", limit: 10 * time.Second}, {label: "<1m", limit: time.Minute},
		{label: "<5m", limit: 5 * time.Minute}, {label: "<30m", limit: 30 * time.Minute},
		{label: "<2h", limit: 2 * time.Hour}, {label: "<8h", limit: 8 * time.Hour}, {label: "longer", limit: math.MaxInt64},
	}
	for _, r := range requests {
		if r.DecidedBy == "" || r.Status != client.Approved && r.Status != client.Denied {
			continue
		}
		d := max(r.DecidedAt.Sub(r.CreatedAt), 0)
		took = append(took, d)
		b := &buckets[slices.IndexFunc(buckets, func(b bucket) bool { return d < b.limit })]
		if r.Status == client.Approved {
			b.approved++
		} else {
			b.denied++
		}
	}
	slices.Sort(took)
	return buckets, took
}

// plot draws a histogram of the time from a request to its decision.
func plot(requests []client.Approval) g.Node {
	buckets, took := histogram(requests)
	if len(took) == 0 {
		return empty("No decision yet", "Once a request is approved or denied, this shows how long it waited.")
	}
	tallest := 0
	for _, b := range buckets {
		tallest = max(tallest, b.approved+b.denied)
	}
	return h.Figure(h.Class("card plot"),
		h.Ol(g.Map(buckets, func(b bucket) g.Node { return column(b, tallest) })),
		h.FigCaption(
			h.Span(g.Textf("%s among the latest %s. Median %s, slowest %s.", plural(len(took), "decision"), plural(len(requests), "request"),
				((took[(len(took)-1)/2]+took[len(took)/2])/2).Round(time.Second), took[len(took)-1].Round(time.Second))),
			h.Span(h.Class("end"), badge("approved"), badge("denied")),
		),
	)
}

func column(b bucket, tallest int) g.Node {
	const room = 86.0 // percent of the height; the count stands in the rest
	percent := func(name string, value float64) g.Node { return g.Attr(name, fmt.Sprintf("%.1f%%", value)) }
	height := func(n int) float64 { return room * float64(n) / float64(tallest) }
	bar := func(state string, n, below int) g.Node {
		return g.El("rect", h.Data("state", state), percent("x", 0), percent("width", 100), percent("y", 100-height(n+below)), percent("height", height(n)))
	}
	total := b.approved + b.denied
	return h.Li(
		h.SVG(h.Role("img"), h.Aria("label", fmt.Sprintf("%d approved, %d denied", b.approved, b.denied)),
			bar("approved", b.approved, 0), bar("denied", b.denied, b.approved),
			g.If(total > 0, g.El("text", percent("x", 50), percent("y", 96-height(total)), g.Textf("%d", total))),
		),
		g.Text(b.label),
	)
}
