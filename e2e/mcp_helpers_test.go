package e2e_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

// mcpWay is how a client reaches the server.
type mcpWay string

const (
	mcpStdio mcpWay = "stdio"
	mcpHTTP  mcpWay = "http"
)

type mcpArgs = map[string]any

// mcpTeam is a gateway with the agents app/api, app/web and app/docs.
type mcpTeam struct {
	relayTeam

	way mcpWay
}

func mcpStart(t *testing.T, way mcpWay, transports ...rig.Transport) mcpTeam {
	t.Helper()
	options := rig.Options{Transports: transports, Settings: map[string]string{"COORD_MESSAGE_RATE": "off"}}
	return mcpTeam{relayStart(t, options, "app/api", "app/web", "app/docs"), way}
}

func mcpEachWay(t *testing.T, test func(*testing.T, mcpTeam), transports ...rig.Transport) {
	t.Helper()
	relayOnEach(t, []mcpWay{mcpStdio, mcpHTTP}, func(t *testing.T, way mcpWay) { test(t, mcpStart(t, way, transports...)) })
}

// mcpPeer is the official SDK's client, connected.
type mcpPeer struct {
	*mcp.ClientSession

	tb testing.TB
}

// connect is a client of the given name that acts as an agent. With no agent it
// has only alice's token.
func (g mcpTeam) connect(name, agent string) mcpPeer {
	g.TB.Helper()
	switch {
	case g.way == mcpStdio && agent == "":
		return mcpOnStdio(g.Shell, name)
	case g.way == mcpStdio:
		return mcpOnStdio(g.shellOf(agent), name)
	case agent == "":
		return mcpOnHTTP(g.TB, g.URL+"/mcp", g.Token(), name)
	}
	return mcpOnHTTP(g.TB, g.URL+"/mcp", g.NewToken(client.NewToken{Agent: agent}), name)
}

func mcpOnStdio(shell rig.Shell, name string, flags ...string) mcpPeer {
	tb := shell.TB
	tb.Helper()
	var stderr rig.Output
	cmd := shell.Command(rig.Binary, append([]string{"mcp"}, flags...)...)
	cmd.Stderr = &stderr
	tb.Cleanup(func() { relayEqual(tb, "the server's stderr", stderr.String(), "") })
	return mcpConnect(tb, name, &mcp.CommandTransport{Command: cmd, TerminateDuration: rig.Patience})
}

type mcpBearer string

func (token mcpBearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(r)
}

func mcpOnHTTP(tb testing.TB, url, token, name string) mcpPeer {
	tb.Helper()
	return mcpConnect(tb, name, &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: mcpBearer(token)}})
}

func mcpConnect(tb testing.TB, name string, transport mcp.Transport) mcpPeer {
	tb.Helper()
	session := rig.Must(mcp.NewClient(&mcp.Implementation{Name: name, Version: "1"}, nil).Connect(rig.Context(tb), transport, nil))(tb)
	tb.Cleanup(func() { session.Close() })
	return mcpPeer{session, tb}
}

func (p mcpPeer) tools() []string {
	p.tb.Helper()
	var names []string
	for _, tool := range rig.Must(p.ListTools(rig.Context(p.tb), nil))(p.tb).Tools {
		names = append(names, tool.Name)
	}
	return slices.Sorted(slices.Values(names))
}

// mcpResult is a tool's result, or the protocol's error.
type mcpResult struct {
	tb     testing.TB
	tool   string
	failed bool
	texts  []string
}

// start calls a tool, and returns a function that waits for its result.
func (p mcpPeer) start(tool string, args mcpArgs) func() mcpResult {
	ctx, done := rig.Context(p.tb), make(chan mcpResult, 1)
	go func() {
		result, err := p.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args})
		if err != nil {
			done <- mcpResult{p.tb, tool, true, []string{err.Error()}}
			return
		}
		r := mcpResult{tb: p.tb, tool: tool, failed: result.IsError}
		for _, content := range result.Content {
			if text, ok := content.(*mcp.TextContent); ok {
				r.texts = append(r.texts, text.Text)
			}
		}
		done <- r
	}()
	return func() mcpResult { return <-done }
}

func (p mcpPeer) call(tool string, args mcpArgs) mcpResult { return p.start(tool, args)() }

func (p mcpPeer) inbox() mcpResult { return p.call("coordigent.message.inbox", nil) }

func (r mcpResult) text() string { return strings.Join(r.texts, "\n") }

// says expects success, and words in that order.
func (r mcpResult) says(words ...string) mcpResult {
	r.tb.Helper()
	if r.failed {
		r.tb.Fatalf("%s failed: %s", r.tool, r.text())
	}
	relayHas(r.tb, r.text(), words...)
	return r
}

// fails expects a failure with all of words.
func (r mcpResult) fails(words ...string) mcpResult {
	r.tb.Helper()
	if !r.failed {
		r.tb.Errorf("%s should have failed, and said: %s", r.tool, r.text())
	}
	initHas(r.tb, r.text(), words...)
	return r
}

func (r mcpResult) lacks(words ...string) {
	r.tb.Helper()
	initLacks(r.tb, r.text(), words...)
}

// mcpValue decodes the first part of a result.
func mcpValue[T any](r mcpResult) (value T) {
	r.tb.Helper()
	initMust(r.tb, json.Unmarshal([]byte(r.says().texts[0]), &value))
	return value
}

// self is the agent that the server acts as.
func (p mcpPeer) self() client.Agent {
	p.tb.Helper()
	return mcpValue[struct{ You client.Agent }](p.call("agent_list", nil)).You
}

func (g mcpTeam) waiting(agent string) int {
	g.TB.Helper()
	return rig.Must(g.Client().Inbox(rig.Context(g.TB), agent, true, client.Page{}))(g.TB).Waiting
}
