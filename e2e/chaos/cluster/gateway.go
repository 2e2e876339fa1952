//go:build chaos

package cluster

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/coordigent/coordigent/e2e/rig"
)

// Gateway is one coord serve, with a home of its own.
type Gateway struct {
	*Process

	URL, token string
}

// StartGateways starts n gateways with the same settings, COORD_ADMIN_TOKEN among them.
func StartGateways(tb testing.TB, logs, binary string, n int, settings map[string]string) []*Gateway {
	var all []*Gateway
	for i := range n {
		shell := rig.NewShell(tb)
		g := &Gateway{Process: newProcess(tb, logs, fmt.Sprint("gateway-", i)), token: settings["COORD_ADMIN_TOKEN"]}
		g.URL, shell.Env["COORD_LISTEN"] = "http://"+g.Addr, g.Addr
		maps.Copy(shell.Env, settings)
		g.command = func() *exec.Cmd { return shell.Command(binary, "serve") }
		if err := g.Serve(rig.Context(tb)); err != nil {
			tb.Fatalf("%s did not start; see %s: %v", g.Name, g.log.Name(), err)
		}
		all = append(all, g)
	}
	return all
}

// Serve starts the gateway and waits until it listens. As a supervisor would, it
// starts it again if it ends before that, which it does while Redis is away.
func (g *Gateway) Serve(ctx context.Context) (err error) {
	waited := Until(ctx, func() bool {
		if !g.Running() {
			err = g.Start()
		}
		return err != nil || g.get(ctx, "/healthz") != ""
	})
	if err != nil {
		return err
	}
	return waited
}

// Reports says whether the gateway's metrics have the given line.
func (g *Gateway) Reports(ctx context.Context, line string) bool {
	return strings.Contains(g.get(ctx, "/metrics"), "\n"+line+"\n")
}

// Leads reports whether the gateway polls and posts.
func (g *Gateway) Leads(ctx context.Context) bool { return g.Reports(ctx, "coord_leader 1") }

// get returns "" for any failure.
func (g *Gateway) get(ctx context.Context, path string) string {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, g.URL+path, nil)
	if err != nil {
		return ""
	}
	req.Header.Set("Authorization", "Bearer "+g.token)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return ""
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode != http.StatusOK {
		return ""
	}
	return string(body)
}
