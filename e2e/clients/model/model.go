// Package model is a scripted language model on loopback. It speaks the wire
// formats of Claude Code, Codex and Gemini CLI, so that tests can drive the real
// clients with no account and no network.
//
// It is not for use outside this module.
package model

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Model answers each request of an agent's loop with the next step of its
// script. When the script has run out, the request waits for the test to add to it.
type Model struct {
	URL string

	tb       testing.TB
	mu       sync.Mutex
	steps    []Step
	requests []Request
	changed  chan struct{}
}

// Start starts a model, which ends with the test.
func Start(tb testing.TB) *Model {
	m := &Model{tb: tb, changed: make(chan struct{})}
	server := httptest.NewServer(http.HandlerFunc(m.serve))
	m.URL = server.URL
	tb.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
		if tb.Failed() {
			for i, r := range m.Requests() {
				tb.Logf("model request %d:\n%s", i, r.Latest[max(0, len(r.Latest)-1500):])
			}
		}
	})
	return m
}

// Add adds steps to the script, and returns its length: the number of the
// request that follows the last of them.
func (m *Model) Add(steps ...Step) int {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.steps = append(m.steps, steps...)
	m.announce()
	return len(m.steps)
}

// Requests returns the requests so far. Step n answers request n.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

func (m *Model) announce() {
	close(m.changed)
	m.changed = make(chan struct{})
}

// stepFor records a request and waits for its step. The step is nil if the client
// hangs up first.
func (m *Model) stepFor(ctx context.Context, r Request) (int, Step) {
	m.mu.Lock()
	n := len(m.requests)
	m.requests = append(m.requests, r)
	for len(m.steps) <= n {
		changed := m.changed
		m.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
			return n, nil
		}
		m.mu.Lock()
	}
	defer m.mu.Unlock()
	return n, m.steps[n]
}

func (m *Model) serve(w http.ResponseWriter, r *http.Request) {
	format := formatAt(r.URL.Path)
	var body object
	if format == nil || r.Method != http.MethodPost || json.NewDecoder(r.Body).Decode(&body) != nil {
		http.NotFound(w, r)
		return
	}
	request := format.read(body)
	// A client also asks for titles and summaries, and offers no tools for those.
	n, step := -1, Text("Untitled")
	if len(request.Tools) > 0 {
		if n, step = m.stepFor(r.Context(), request); step == nil {
			return
		}
	}
	answer := step(format)
	if answer.name != "" {
		tool, offered := request.tool(answer.name)
		if !offered {
			m.tb.Errorf("the client offers no tool %s, only %v", answer.name, request.Tools)
			http.Error(w, "no such tool", http.StatusBadRequest)
			return
		}
		answer.namespace, answer.name = tool.Namespace, tool.Name
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range format.events(fmt.Sprint("step", n), answer) {
		if name, named := event["type"]; named {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
}

func formatAt(path string) format {
	switch {
	case path == "/v1/messages":
		return anthropic{}
	case path == "/v1/responses":
		return openAI{}
	case strings.HasSuffix(path, ":streamGenerateContent"):
		return google{}
	}
	return nil
}
