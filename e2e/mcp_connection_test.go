package e2e_test

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

func TestMCPOnStdioIsASessionForAsLongAsItRuns(t *testing.T) {
	t.Parallel()
	g := rig.Prepare(t, rig.Options{})
	peer := mcpOnStdio(hookRepo(g.Shell), "Some Editor")
	relayEqual(t, "tools without a gateway", len(peer.tools()), 15)
	peer.inbox().fails("coord serve")

	g.Serve()
	var sessions []client.Agent
	rig.Until(t, "it has joined, without a call", func() bool {
		sessions = rig.Must(g.Client().Agents(rig.Context(t), client.AgentFilter{}, client.Page{}))(t).Items
		return len(sessions) > 0
	})
	self := sessions[0]
	relayEqual(t, "the session", self.Kind+" "+self.Client+" "+self.Namespace, "session some-editor shop")
	g.Run("msg", self.ShortID, "hello there")
	peer.inbox().says(`from="alice"`, "hello there")

	id := peer.pending(mcpArgs{"title": "Ship"}).ID
	initMust(t, peer.Close())
	relayEqual(t, "its state", rig.Must(g.Client().Agent(rig.Context(t), self.ID))(t).State, "ended")
	relayEqual(t, "its request", rig.Must(g.Client().Approval(rig.Context(t), id))(t).Status, client.Cancelled)
}

func TestMCPOutlivesACancelledCallAndARestartOfTheGateway(t *testing.T) {
	mcpEachWay(t, func(t *testing.T, g mcpTeam) {
		peer := g.connect("test", "")
		ctx, giveUp := context.WithCancel(rig.Context(t))
		ended := make(chan error, 1)
		go func() {
			_, err := peer.CallTool(ctx, &mcp.CallToolParams{Name: "approval_request", Arguments: mcpArgs{"title": "Ship"}})
			ended <- err
		}()
		var pending []client.Approval
		rig.Until(t, "it has asked", func() bool {
			pending = rig.Must(g.Client().Approvals(rig.Context(t), client.Pending, client.Page{}))(t).Items
			return len(pending) > 0
		})
		giveUp()
		if <-ended == nil {
			t.Fatal("the call returned before a decision")
		}

		g.Kill()
		g.Serve()
		g.Run("approve", pending[0].ID, "go on")
		peer.inbox().says(`kind="decision"`, "go on")
		peer.call("approval_wait", mcpArgs{"id": pending[0].ID}).says(`"status":"approved"`)
	})
}

// mcpHello is how a client of an older protocol begins.
func mcpHello(name string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"` + name + `","version":"1"}}}`
}

const mcpList = `{"jsonrpc":"2.0","id":2,"method":"tools/list"}`

func TestMCPOnStdioGoesOnAfterALineThatItCannotRead(t *testing.T) {
	t.Parallel()
	lines := []string{"\ufeff" + mcpHello("cursor"), "", "hello?", "[" + mcpList + "]", strings.Repeat("x", 1<<20+10), mcpList}
	out := rig.NewShell(t).With("COORD_LISTEN", rig.FreeAddr(t)).Input(strings.Join(lines, "\r\n")).Run("mcp")
	initHas(t, out, `"serverInfo"`, "the line is not JSON", "no batches", "limit of 1 MiB", "coordigent_message_inbox")
}

func TestMCPOnHTTPNeedsATokenAndMakesAPersonsAnAgent(t *testing.T) {
	t.Parallel()
	g := mcpStart(t, mcpHTTP)
	for _, token := range []string{"", "not-a-token", "not a token"} {
		status, answer := g.curl(token, http.MethodPost, "/mcp", mcpHello("test"))
		relayEqual(t, "the status with the token "+token, status, http.StatusUnauthorized)
		initHas(t, answer, `"invalid_token"`)
	}
	status, _ := g.curl(g.Token(), http.MethodPost, "/mcp", strings.Repeat(" ", 1<<20+1))
	relayEqual(t, "the status of a large body", status, http.StatusRequestEntityTooLarge)

	connect := func() mcpPeer { return mcpOnHTTP(t, g.URL+"/mcp?namespace=app", g.Token(), "test") }
	peer := connect()
	self := peer.self()
	relayEqual(t, "the caller", self.Kind+" "+self.Namespace+" "+self.Owner, "session app alice")
	relayEqual(t, "the agent of a second connection", connect().self().Subject, self.Subject)
	peer.call("message_send", mcpArgs{"to": "web", "text": "hello"}).says("queued")
	g.gets("web", self.Name+": hello")

	g.Run("agent", "remove", self.ShortID)
	connect().inbox().says("No messages")
}

func TestMCPOnHTTPRemembersAClientThatNamesItselfOnlyOnce(t *testing.T) {
	t.Parallel()
	g := mcpStart(t, mcpHTTP)
	post := func(body, session string) (answer, nextSession string) {
		req := rig.Must(http.NewRequestWithContext(rig.Context(t), http.MethodPost, g.URL+"/mcp", strings.NewReader(body)))(t)
		req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Mcp-Session-Id": {session}}
		resp, err := mcpBearer(g.Token()).RoundTrip(req)
		initMust(t, err)
		defer resp.Body.Close()
		return string(rig.Must(io.ReadAll(resp.Body))(t)), resp.Header.Get("Mcp-Session-Id")
	}
	_, session := post(mcpHello("kiro"), "")
	list, _ := post(mcpList, session)
	initHas(t, list, "coordigent_message_inbox")
}
