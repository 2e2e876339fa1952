package e2e_test

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/wire"
)

// The kinds of caller, each with a letter. All is about bob and his agent api.
var routeCallers = []struct{ letter, name string }{
	{"0", "no token"}, {"w", "a wrong token"}, {"d", "a removed person"},
	{"t", "a teammate"}, {"A", "the admin"}, {"x", "another's agent"}, {"q", "a question's run"},
	{"m", "the owner's machine"}, {"r", "a run"}, {"a", "the agent"}, {"o", "the owner"},
}

const (
	strangers = "0wd"
	persons   = "otA"
	fullRight = persons + "axr"
	anyToken  = fullRight + "qm"
	insiders  = "oar" // who alone may see routePrivate

	routePrivate = "between-bob-and-api"
	routeAttempt = `"attempt":"0123456789abcdef"`
)

// routeCase is a route as /openapi.json has it, and who may call it. The rest are
// refused: strangers with 401, and others with 403 or 404.
type routeCase struct {
	route, may string
	path, body string // the path defaults to the route's; see routeWorld.fill
	status     int    // of those who may, if not a success
	refusal    int    // another status that refuses
	private    bool   // the agent's answer holds routePrivate
}

var routeCases = []routeCase{
	{route: "GET /healthz", may: strangers + anyToken},
	{route: "GET /readyz", may: strangers + anyToken},
	{route: "GET /openapi.json", may: strangers + anyToken},
	{route: "GET /metrics", may: anyToken},
	{route: "GET /api/health", may: fullRight},
	{route: "POST /mcp", may: anyToken, private: true,
		body: `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"thread_show","arguments":{"thread":"<thread>"}}}`},
	{route: "POST /slack/events", body: "{}", refusal: 401},
	{route: "POST /slack/commands", body: "{}", refusal: 401},
	{route: "POST /slack/interactions", body: "{}", refusal: 401},
	{route: "POST /telegram/webhook", body: "{}", refusal: 401},
	{route: "POST /github/webhook", body: "{}", refusal: 401},

	{route: "GET /api/me", may: anyToken},
	{route: "POST /api/me/login", may: persons, body: "{}"},
	{route: "POST /api/logins", may: strangers + anyToken, body: "{}"},
	{route: "GET /api/logins/{id}", may: strangers + anyToken, path: "/api/logins/<login>"},
	{route: "GET /api/people", may: persons},
	{route: "POST /api/people", may: "A", body: `{"name":"<name>"}`},
	{route: "DELETE /api/people/{person}", may: "A", path: "/api/people/<new person>"},
	{route: "GET /api/people-changes/{id}", may: "o", path: "/api/people-changes/<login>"},
	{route: "POST /api/tokens", may: persons, body: "{}"},
	{route: "POST /api/tokens", may: "o", body: `{"person":"bob"}`},
	{route: "POST /api/tokens", may: "o", body: `{"agent":"api"}`},
	{route: "GET /api/tokens", may: persons},
	{route: "DELETE /api/tokens/{id}", may: "oA", path: "/api/tokens/<new token>"},
	{route: "POST /api/pairings", may: "o", body: `{"person":"bob"}`},
	{route: "GET /api/pairings/{id}", may: "o", path: "/api/pairings/<pairing>"},
	{route: "GET /api/audit", may: persons, path: "/api/audit?limit=1000"},
	{route: "GET /api/audit/head", may: "A"},
	{route: "POST /api/backups", may: "A", body: `{"name":"elsewhere"}`, status: 422},

	{route: "GET /api/agents", may: anyToken},
	{route: "POST /api/agents", may: persons, body: `{"name":"<name>"}`},
	{route: "GET /api/agents/{agent}", may: anyToken},
	{route: "DELETE /api/agents/{agent}", may: "oA", path: "/api/agents/<new agent>"},
	{route: "POST /api/agents/{agent}/pause", may: "oA", path: "/api/agents/<new agent>/pause"},
	{route: "POST /api/agents/{agent}/resume", may: "oA"},
	{route: "PUT /api/agents/{agent}/client", may: insiders, body: `{"client":"command"}`},
	{route: "PUT /api/agents/{agent}/checkout", may: insiders, body: `{"branch":"fix"}`},
	{route: "GET /api/agents/{agent}/wakers", may: "o"},
	{route: "PUT /api/agents/{agent}/wakers/{person}", may: "o", path: "/api/agents/api/wakers/carol"},
	{route: "DELETE /api/agents/{agent}/wakers/{person}", may: "o", path: "/api/agents/api/wakers/carol"},
	{route: "GET /api/mesh/topology/access", may: fullRight},
	{route: "PUT /api/mesh/topology/access", may: "A", body: `{"sourceNamespace":"one","targetNamespace":"two","action":"allow"}`},
	{route: "GET /api/mesh/discovery", may: "A"},
	{route: "POST /api/mesh/discovery/scan", may: "A"},
	{route: "PUT /api/mesh/discovery/approval", may: "A", body: `{"dir":"/projects"}`, status: 422},
	{route: "PUT /api/mesh/discovery/denial", may: "A", body: `{"dir":"/projects"}`, status: 422},
	{route: "DELETE /api/mesh/discovery/denial", may: "A", path: "/api/mesh/discovery/denial?dir=/projects", status: 422},

	{route: "GET /api/agents/{agent}/inbox", may: insiders, private: true},
	{route: "GET /api/agents/{agent}/inbox", may: insiders, path: "/api/agents/me/inbox?as=api", private: true},
	{route: "POST /api/agents/{agent}/inbox/delivered", may: insiders, body: `{"message_ids":[]}`},
	{route: "GET /api/messages/{id}", may: insiders, path: "/api/messages/<message>", private: true},
	{route: "GET /api/messages", may: fullRight, private: true},
	{route: "GET /api/messages", may: insiders, path: "/api/messages?agent=api", private: true},
	{route: "GET /api/mesh/topology", may: fullRight},
	{route: "POST /api/tickets", may: persons},
	{route: "POST /api/tickets/redeem", body: `{"ticket":"guessed"}`, refusal: 401},
	{route: "GET /api/threads", may: fullRight, private: true},
	{route: "GET /api/threads/{id}", may: insiders, path: "/api/threads/<thread>", private: true},
	{route: "GET /api/dead-letters", may: fullRight},
	{route: "GET /api/events", may: fullRight, path: "/api/events?cursor=<cursor>", private: true},
	{route: "POST /api/messages", may: fullRight + "m", body: `{"to":"oracle","text":"hello"}`},
	{route: "POST /api/messages", may: fullRight, body: `{"to":"app/everyone","text":"hello"}`},
	{route: "POST /api/messages", may: insiders, body: `{"from":"api","to":"oracle","text":"hello"}`},
	{route: "POST /api/messages", may: insiders, body: `{"thread_id":"<thread>","text":"hello"}`},
	{route: "POST /api/chat/turn", may: insiders + "q", body: `{"target":"oracle","message":"why?","timeout":"1ms"}`, status: 409},

	{route: "POST /api/approvals", may: fullRight, body: `{"title":"<name>"}`},
	{route: "POST /api/approvals", may: insiders, body: `{"title":"<name>","agent":"api"}`},
	{route: "POST /api/questions", may: insiders, body: `{"question":"<name>","agent":"api"}`},
	{route: "GET /api/approvals", may: fullRight},
	{route: "GET /api/approvals/{id}", may: insiders, path: "/api/approvals/<pending>"},
	{route: "POST /api/approvals/{id}/allowance", may: "o", path: "/api/approvals/<pending>/allowance", body: "{}", status: 422},
	{route: "POST /api/approvals/{id}/decision", may: "o", path: "/api/approvals/<pending>/decision", body: `{"decision":"approve"}`},
	{route: "POST /api/approvals/{id}/receipt", may: insiders, path: "/api/approvals/<pending>/receipt"},
	{route: "POST /api/approvals/{id}/grant", may: insiders, path: "/api/approvals/<pending>/grant", body: `{"action":"ship",` + routeAttempt + `}`},
	{route: "POST /api/approvals/{id}/run", may: insiders, path: "/api/approvals/<pending>/run", body: `{"exit_code":0,` + routeAttempt + `}`},
	{route: "POST /api/approvals/{id}/revoke", may: insiders, path: "/api/approvals/<allowed>/revoke"},
	{route: "POST /api/approvals/{id}/cancel", may: insiders, path: "/api/approvals/<unwanted>/cancel", body: "{}"},

	{route: "POST /api/sessions/events", may: anyToken, body: `{"type":"tool_done","client":"claude","session_id":"other","want_mail":true}`},
	{route: "POST /api/sessions/find", may: "om", body: `{"session_ids":["his"]}`},
	{route: "GET /api/session/mail", may: "axrq", refusal: 422},
	{route: "GET /api/files", may: fullRight},
	{route: "POST /api/files/claim", may: "axr", body: `{"paths":["src"]}`, refusal: 422},
	{route: "POST /api/files/release", may: "axr", body: `{"paths":["src"]}`, refusal: 422},
	{route: "PUT /api/session/task", may: "axr", body: `{"task":"testing"}`, refusal: 422},
	{route: "GET /api/session/wake", may: "axr", path: "/api/session/wake?listener=ear", refusal: 422},
	{route: "POST /api/session/clearances", may: "axr", body: `{"call":"c","title":"ls","action":"ls",` + routeAttempt + `}`, refusal: 422},

	{route: "GET /api/runs/offers", may: fullRight + "m"},
	{route: "POST /api/runs", may: "oam", body: `{"agent_id":"<api>","secret":"<name>"}`},
	{route: "POST /api/runs/{id}/lease", may: "oam", path: "/api/runs/<run>/lease"},
	{route: "POST /api/runs/{id}/result", may: "oam", path: "/api/runs/<ended run>/result", body: "{}"},

	{route: "GET /api/tasks", may: fullRight},
	{route: "POST /api/tasks", may: insiders, body: `{"name":"<name>","description":"d","prompt":"Test.","target":"oracle"}`},
	{route: "GET /api/tasks/{name}", may: "oA", path: "/api/tasks/<task>"},
	{route: "POST /api/tasks/{name}/run", may: "o", path: "/api/tasks/<task>/run"},
	{route: "POST /api/tasks/{name}/disable", may: "oA", path: "/api/tasks/<task>/disable"},
	{route: "POST /api/tasks/{name}/enable", may: "o", path: "/api/tasks/<task>/enable"},
	{route: "DELETE /api/tasks/{name}", may: "oA", path: "/api/tasks/<new task>"},
}

func TestEveryRouteAgainstEveryKindOfCaller(t *testing.T) {
	t.Parallel()
	w := newRouteWorld(t)
	listed := map[string]bool{}
	for _, c := range routeCases {
		listed[c.route] = true
		w.keepRunning()
		method, path, _ := strings.Cut(strings.Replace(c.route, "{agent}", "api", 1), " ")
		path = cmp.Or(c.path, path)
		for _, caller := range routeCallers {
			status, answer := w.call(w.tokens[caller.letter], method, w.fill(path), w.fill(c.body))
			var right bool
			switch {
			case strings.Contains(c.may, caller.letter):
				right = status == c.status || c.status == 0 && status/100 == 2
			case strings.Contains(strangers, caller.letter):
				right = status == http.StatusUnauthorized
			default:
				right = status == http.StatusForbidden || status == c.refusal || status == http.StatusNotFound && !strings.Contains(answer, "route_not_found")
			}
			shown := strings.Contains(answer, routePrivate)
			if !right || shown && !strings.Contains(insiders, caller.letter) || c.private && caller.letter == "a" && !shown {
				t.Errorf("%s %s %s by %s: %d %.300s", method, path, c.body, caller.name, status, answer)
			}
		}
	}
	for _, route := range w.served() {
		if !listed[route] {
			t.Errorf("%s is missing from routeCases; say there who may call it", route)
		}
	}
}

// routeWorld is a gateway with something of bob's behind every route.
type routeWorld struct {
	relayTeam

	bob    *client.Client
	tokens map[string]string // by a caller's letter
	values map[string]string // by placeholder
	runs   []string
}

func newRouteWorld(t *testing.T) *routeWorld {
	g := relayStart(t, rig.Options{
		Transports: []rig.Transport{rig.SlackHTTP, rig.TelegramWebhook},
		Settings:   map[string]string{"COORD_MESSAGE_RATE": "off", "COORD_MAX_HOPS": "100", "COORD_GITHUB_WEBHOOK_SECRET": githubSecret},
	})
	ctx, admin := t.Context(), g.Client()
	w := &routeWorld{relayTeam: g, tokens: map[string]string{"w": "coord_wrong", "A": g.Token()}, values: map[string]string{}}
	for _, name := range []string{"carol", "dave"} {
		rig.Must(admin.AddPerson(ctx, client.NewPerson{Name: name}))(t)
	}
	for letter, name := range map[string]string{"o": "bob", "t": "carol", "d": "dave"} {
		w.tokens[letter] = rig.Must(g.ClientWith(g.NewToken(client.NewToken{Person: name})).LogIn(ctx, client.NewLogin{}))(t).Token
	}
	rig.Must(admin.RemovePerson(ctx, "dave"))(t)
	bob, carol := g.ClientWith(w.tokens["o"]), g.ClientWith(w.tokens["t"])
	w.bob = bob
	w.values["<cursor>"] = relayFollow(t, bob, "")("ready", "").Cursor
	w.values["<api>"] = rig.Must(bob.CreateAgent(ctx, client.NewAgent{Name: "api", Namespace: "app", Client: "command"}))(t).ID
	rig.Must(bob.CreateAgent(ctx, client.NewAgent{Name: "oracle", Namespace: "app", Client: "command"}))(t)
	rig.Must(carol.CreateAgent(ctx, client.NewAgent{Name: "web", Namespace: "app"}))(t)
	w.tokens["a"] = rig.Must(bob.CreateToken(ctx, client.NewToken{Agent: "api"}))(t).Token
	w.tokens["x"] = rig.Must(carol.CreateToken(ctx, client.NewToken{Agent: "web"}))(t).Token
	w.tokens["m"] = rig.Must(bob.CreateToken(ctx, client.NewToken{Machine: "laptop"}))(t).Token
	rig.Must(bob.ReportSession(ctx, client.SessionEvent{Type: client.SessionStart, Client: "claude", SessionID: "his"}))(t)

	login := rig.Must(bob.StartLogin(ctx, client.NewLogin{}))(t)
	g.Chats[0].Command(g.Chats[0].Bob, g.Chats[0].Bob, "login "+login.Code)
	g.Chats[0].Shows("Confirm or refuse")
	w.values["<login>"] = login.ID
	w.values["<pairing>"] = rig.Must(bob.CreatePairing(ctx, client.NewPairing{}))(t).ID
	w.values["<task>"] = w.fill("<new task>")
	for _, name := range []string{"<pending>", "<unwanted>"} {
		w.values[name] = rig.Must(bob.RequestApproval(ctx, client.ApprovalRequest{Agent: "api", Title: name, Scope: client.Scope{Action: "ship"}}))(t).ID
	}
	call := client.ToolCall{Call: "c", Title: "make", Spending: client.Spending{Scope: client.Scope{Action: "make"}, Attempt: rand.Text()}}
	w.values["<allowed>"] = rig.Must(bob.Being("api").ClearToolCall(ctx, call))(t).Approvals[0].ID
	w.must("POST", w.fill("/api/approvals/<allowed>/allowance"), "{}")

	rig.Must(bob.Send(ctx, client.NewMessage{To: "api", Text: "a first turn"}))(t)
	w.values["<ended run>"], _ = w.claim("")
	w.must("POST", w.fill("/api/runs/<ended run>/result"), "{}")
	for range 2 { // one starts the run, and one waits
		sent := rig.Must(bob.Send(ctx, client.NewMessage{To: "api", Text: routePrivate}))(t)
		w.values["<thread>"], w.values["<message>"] = sent.ThreadID, sent.MessageID
	}
	w.values["<run>"], w.tokens["r"] = w.claim("")
	go func() { _, _ = bob.Ask(ctx, "api", "left open") }()
	var offers wire.Offers
	rig.Until(t, "the question is on offer", func() bool {
		return json.Unmarshal([]byte(w.must("GET", "/api/runs/offers", "")), &offers) == nil && len(offers.Items) > 0 && offers.Items[0].Question != ""
	})
	var question string
	question, w.tokens["q"] = w.claim(offers.Items[0].Question)
	w.runs = []string{w.values["<run>"], question}
	rig.Must(bob.CreateAgent(ctx, client.NewAgent{Name: "last-event"}))(t)
	return w
}

// fill replaces placeholders. What a call would use up is made anew each time.
func (w *routeWorld) fill(text string) string {
	tb, ctx := w.TB, w.TB.Context()
	return regexp.MustCompile(`<[a-z ]+>`).ReplaceAllStringFunc(text, func(placeholder string) string {
		name := "n" + strings.ToLower(rand.Text())
		switch placeholder {
		case "<name>":
		case "<new person>":
			rig.Must(w.Client().AddPerson(ctx, client.NewPerson{Name: name}))(tb)
		case "<new agent>":
			rig.Must(w.bob.CreateAgent(ctx, client.NewAgent{Name: name}))(tb)
		case "<new task>":
			rig.Must(w.bob.CreateTask(ctx, client.NewTask{Name: name, Description: "d", Prompt: routePrivate, Target: "oracle"}))(tb)
		case "<new token>":
			return rig.Must(w.bob.CreateToken(ctx, client.NewToken{}))(tb).ID
		default:
			return w.values[placeholder]
		}
		return name
	})
}

// call reads an event stream as far as the last event of newRouteWorld.
func (w *routeWorld) call(token, method, path, body string) (status int, answer string) {
	w.TB.Helper()
	req := rig.Must(http.NewRequestWithContext(rig.Context(w.TB), method, w.URL+path, strings.NewReader(body)))(w.TB)
	req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		w.TB.Fatal(err)
	}
	defer resp.Body.Close()
	if resp.Header.Get("Content-Type") != "text/event-stream" {
		return resp.StatusCode, string(rig.Must(io.ReadAll(resp.Body))(w.TB))
	}
	for lines := bufio.NewReader(resp.Body); !strings.Contains(answer, "last-event"); {
		answer += rig.Must(lines.ReadString('\n'))(w.TB)
	}
	return resp.StatusCode, answer
}

// must makes a call of bob's, which has to succeed.
func (w *routeWorld) must(method, path, body string) string {
	w.TB.Helper()
	status, answer := w.call(w.tokens["o"], method, path, body)
	if status != http.StatusOK {
		w.TB.Fatalf("%s %s: %d %s", method, path, status, answer)
	}
	return answer
}

func (w *routeWorld) claim(question string) (id, token string) {
	w.TB.Helper()
	claim := wire.Claim{Offer: wire.Offer{AgentID: w.values["<api>"], Question: question}, Secret: rand.Text()}
	var run client.Assignment
	if err := json.Unmarshal([]byte(w.must("POST", "/api/runs", string(rig.Must(json.Marshal(claim))(w.TB)))), &run); err != nil || run.ID == "" {
		w.TB.Fatalf("there was no run to claim (%v)", err)
	}
	return run.ID, claim.Secret
}

func (w *routeWorld) keepRunning() {
	for _, id := range w.runs {
		w.must("POST", "/api/runs/"+id+"/lease", "")
	}
}

// served lists the routes of /openapi.json, and those that the API adds by hand.
func (w *routeWorld) served() (routes []string) {
	var spec struct {
		Paths map[string]map[string]json.RawMessage
	}
	if err := json.Unmarshal([]byte(w.must("GET", "/openapi.json", "")), &spec); err != nil || len(spec.Paths) == 0 {
		w.TB.Fatalf("/openapi.json has no paths (%v)", err)
	}
	for _, path := range slices.Sorted(maps.Keys(spec.Paths)) {
		for method := range spec.Paths[path] {
			routes = append(routes, strings.ToUpper(method)+" "+path)
		}
	}
	byHand := regexp.MustCompile(`mux\.Handle(?:Func)?\("([A-Z]+ /[^"]*)"`)
	for _, file := range rig.Must(filepath.Glob("../gateway/internal/api/*.go"))(w.TB) {
		for _, match := range byHand.FindAllStringSubmatch(string(rig.Must(os.ReadFile(file))(w.TB)), -1) {
			routes = append(routes, match[1])
		}
	}
	return routes
}
