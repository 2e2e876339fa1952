package rig

import (
	"io"
	"net/http"
	"strconv"
	"strings"
)

// Metric reads one series of /metrics.
func (g *Gateway) Metric(name string) float64 { return g.Metrics(name)[0] }

// Metrics reads several at one moment.
func (g *Gateway) Metrics(names ...string) (values []float64) {
	g.TB.Helper()
	req := Must(http.NewRequestWithContext(g.TB.Context(), http.MethodGet, g.URL+"/metrics", nil))(g.TB)
	req.Header.Set("Authorization", "Bearer "+g.Token())
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		g.TB.Fatal(err)
	}
	defer resp.Body.Close()
	page := string(Must(io.ReadAll(resp.Body))(g.TB))
	for _, name := range names {
		_, rest, found := strings.Cut(page, "\n"+name+" ")
		if !found {
			g.TB.Fatalf("/metrics has no %s:\n%s", name, page)
		}
		value, _, _ := strings.Cut(rest, "\n")
		values = append(values, Must(strconv.ParseFloat(value, 64))(g.TB))
	}
	return values
}
