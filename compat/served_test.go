package compat

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/coordigent/coordigent/gateway"
)

const adminToken = "coord_a-token-for-the-compatibility-test"

// undescribed are the routes for programs that the OpenAPI document leaves out.
var undescribed = []string{"/healthz", "/readyz", "/metrics", "/openapi.json"}

// served is what a running gateway says of itself.
type served struct {
	document string // OpenAPI, indented
	api      openAPI
	others   []string // those of undescribed that it answers
	tools    []tool   // under each of their spellings
}

type bearer struct{}

func (bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+adminToken)
	return http.DefaultTransport.RoundTrip(r)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func serve(t *testing.T) (s served) {
	t.Helper()
	environ := []string{"COORD_HOME=" + t.TempDir(), "COORD_LISTEN=127.0.0.1:0", "COORD_ADMIN_TOKEN=" + adminToken, "COORD_PEOPLE=alice="}
	settings, err := gateway.LoadSettings(t.Context(), environ, "")
	check(t, err)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	g, err := gateway.Start(ctx, settings, slog.New(slog.DiscardHandler))
	check(t, err)
	t.Cleanup(func() { check(t, g.Wait()) })

	asAdmin := &http.Client{Transport: bearer{}}
	for _, path := range undescribed {
		answer, err := asAdmin.Get(g.URL() + path)
		check(t, err)
		body, err := io.ReadAll(answer.Body)
		answer.Body.Close()
		check(t, err)
		if answer.StatusCode == http.StatusOK {
			s.others = append(s.others, path)
		}
		if path == "/openapi.json" {
			var indented bytes.Buffer
			check(t, json.Indent(&indented, body, "", "  "))
			check(t, json.Unmarshal(body, &s.api))
			s.document = strings.TrimSpace(indented.String()) + "\n"
		}
	}
	for _, name := range []string{"claude", "kiro"} {
		transport := &mcp.StreamableClientTransport{Endpoint: g.URL() + "/mcp?client=" + name, HTTPClient: asAdmin}
		session, err := mcp.NewClient(&mcp.Implementation{Name: name}, nil).Connect(ctx, transport, nil)
		check(t, err)
		for listed, err := range session.Tools(ctx, nil) {
			check(t, err)
			data, err := json.Marshal(listed)
			check(t, err)
			s.tools = append(s.tools, tool{})
			check(t, json.Unmarshal(data, &s.tools[len(s.tools)-1]))
		}
		check(t, session.Close())
	}
	return s
}
