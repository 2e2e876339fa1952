package metrics

import (
	"math"
	"net/http/httptest"
	"testing"
)

func TestThePage(t *testing.T) {
	var set Set
	count := set.Counter("posts_total", "Posts.")
	count(Label("chat", "say \"hi\"\n"))
	count(Label("chat", "a"))
	count(Label("chat", "a"))
	set.Gauge("queued", "Queued.", math.NaN)
	record := set.Histogram("wait_seconds", "Waits.", 0.5, 2)
	for _, seconds := range []float64{0.5, 1, 30} {
		record(Label("route", "x"), seconds)
	}

	const want = `# HELP posts_total Posts.
# TYPE posts_total counter
posts_total{chat="a"} 2
posts_total{chat="say \"hi\"\n"} 1
# HELP queued Queued.
# TYPE queued gauge
queued NaN
# HELP wait_seconds Waits.
# TYPE wait_seconds histogram
wait_seconds_bucket{route="x",le="0.5"} 1
wait_seconds_bucket{route="x",le="2"} 2
wait_seconds_bucket{route="x",le="+Inf"} 3
wait_seconds_sum{route="x"} 31.5
wait_seconds_count{route="x"} 3
`
	page := httptest.NewRecorder()
	if set.ServeHTTP(page, nil); page.Body.String() != want {
		t.Errorf("the page is:\n%s", page.Body)
	}
}
