package e2e_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

func TestSupportAsksFinanceAboutAReimbursement(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g := rig.Start(t, rig.Options{Store: store})
		g.Run("agent", "create", "support-bot")
		finance := rig.JSON[client.Agent](g.Shell, "agent", "create", "finance")
		relayEqual(t, "a new agent's threads", g.Run("thread", "list", "--as", "finance"), "[]\n")
		relayHas(t, g.Run("message", "inbox", "--as", "finance"), `"messages":[]`)

		var asked client.Sent
		out := g.Run("message", "send", "--as", "support-bot", "--to", "finance", "--subject", "Reimbursement 1042", "--text", "Was it paid?")
		if err := json.Unmarshal([]byte(out), &asked); err != nil {
			t.Fatal(err)
		}
		inbox := g.Run("message", "inbox", "--as", "finance")
		relayHas(t, inbox, finance.ID, `"inbox":"relay.agent.default.`, asked.MessageID, asked.ThreadID, "support-bot", "Reimbursement 1042", "thread show")
		relayEqual(t, "the inbox holds the text", strings.Contains(inbox, "Was it paid?"), false)

		relayHas(t, g.Run("message", "send", "--as", "finance", "--to", "support-bot", "--thread", asked.ThreadID, "--text", "Yes, on Monday."), asked.ThreadID)
		relayHas(t, g.Run("thread", "show", asked.ThreadID, "--as", "finance"), "Reimbursement 1042", "finance (queued)", "Was it paid?", "Yes, on Monday.")
		last := rig.JSON[client.Thread](g.Shell, "thread", "show", asked.ThreadID, "--limit", "1").Messages
		if len(last) != 1 || last[0].From != "finance" {
			t.Errorf("--limit 1 shows %+v", last)
		}

		relayEqual(t, "agents with mail", strings.Count(g.Run("sessions"), "✉ 1 waiting"), 2)
		g.With("COORD_AGENT", "finance").Run("thread", "show", asked.ThreadID)
		relayEqual(t, "agents with mail", strings.Count(g.Run("sessions"), "✉ 1 waiting"), 1)
		relayHas(t, g.Run("message", "show", asked.MessageID), "finance (delivered)")
	})
}

func TestAnAccessRuleOpensOneDirection(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g := relayStart(t, rig.Options{Store: store}, "backend/api", "frontend/web")
		api, web := g.shellOf("api"), g.shellOf("web")
		api.Fail(1, []string{"msg", "web", "new endpoint"}, "coord access allow backend frontend")

		const route, rule = "/api/mesh/topology/access", `{"sourceNamespace":"backend","targetNamespace":"frontend","action":"allow"}`
		status, _ := g.curl(g.NewToken(client.NewToken{Agent: "api"}), http.MethodPut, route, rule)
		relayEqual(t, "status for an agent", status, http.StatusForbidden)
		status, _ = g.curl(g.Token(), http.MethodPut, route, strings.Replace(rule, "allow", "permit", 1))
		relayEqual(t, "status for an unknown action", status, http.StatusUnprocessableEntity)
		status, answer := g.curl(g.Token(), http.MethodPut, route, rule)
		relayEqual(t, "status", status, http.StatusOK)
		relayEqual(t, "answer", answer, rule)

		asked := rig.JSON[client.Sent](api, "message", "send", "--to", "web", "--reply-to", "me", "--text", "new endpoint")
		status, answer = g.curl(g.Token(), http.MethodPost, "/api/messages", `{"from":"web","to":"api","text":"hi"}`)
		relayEqual(t, "status of the reverse", status, http.StatusForbidden)
		relayHas(t, answer, "access_denied", "coord access allow frontend backend")
		web.Run("message", "send", "--thread", asked.ThreadID, "--text", "thanks")
		relayHas(t, g.Run("access", "list"), "200", "100", "50", "backend", "frontend", "allow", "10", "deny")

		g.Run("access", "deny", "backend", "frontend")
		api.Fail(1, []string{"msg", "frontend/everyone", "again"}, "may not write")
		g.gets("web", "api: new endpoint")
		g.gets("api", "web: thanks")
	})
}

func TestAChainOfAgentsStopsAfterFiveHops(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g := relayStart(t, rig.Options{Store: store}, "pair/ping", "pair/pong", "ring/a", "ring/b", "ring/c")
		thread := rig.JSON[client.Sent](g.shellOf("ping"), "msg", "pong", "your turn").ThreadID
		answer := []string{"message", "send", "--thread", thread, "--text", "no, yours"}
		for _, agent := range []string{"pong", "ping", "pong", "ping"} {
			g.shellOf(agent).Run(answer...)
		}
		g.shellOf("pong").Fail(1, answer, "hop 6", "coord message dead")

		for _, hop := range []string{"ab", "bc", "ca", "ab", "bc"} {
			g.shellOf(hop[:1]).Run("msg", hop[1:], "pass it on")
		}
		g.shellOf("c").Fail(1, []string{"msg", "a", "once more"}, "hop 6")
		g.gets("a", "c: pass it on")
		relayHas(t, g.Run("message", "dead"), "ring/c", "once more", "pair/pong", "no, yours")

		g.shellOf("c").Run("msg", "owner", "we are stuck")
		g.Run("msg", "c", "go on")
		g.shellOf("c").Run("msg", "a", "once more")
	})
}

func TestEveryWayToNameAnAgent(t *testing.T) {
	t.Parallel()
	g := relayStart(t, rig.Options{Settings: map[string]string{"COORD_ORG": "acme", "COORD_MESSAGE_RATE": "off"}})
	api := rig.JSON[client.Agent](g.Shell, "agent", "create", "api", "--namespace", "backend", "--username", "rest")
	var want []string
	for _, name := range []string{api.ID, api.ID[:4], "api", "API", "rest", "acme-rest", "backend/api", api.Subject, "relay.agent.backend.api"} {
		g.Run("sessions", "message", name, "to", name)
		want = append(want, "alice: to "+name)
		relayEqual(t, name, rig.Must(g.Client().Agent(rig.Context(t), name))(t).ID, api.ID)
	}
	g.gets("api", want...)

	g.Write(".git/config", "[remote \"origin\"]\n\turl = git@example.com:acme/Front_End.git\n")
	g.Run("agent", "create", "api")
	g.Fail(1, []string{"msg", "api", "which?"}, "backend/api ("+api.ShortID+")", "front-end/api")
	g.Fail(1, []string{"agent", "show", "nobody"}, "coord agent list")
	g.Fail(1, []string{"agent", "show", ""}, "the name or id is empty")
	g.Run("msg", "everyone", "this repository's")
	g.gets("front-end/api", "alice: this repository's")

	g.Run("agent", "remove", "backend/api")
	g.Fail(1, []string{"msg", api.ID, "too late"}, "has ended")
	relayEqual(t, "the one that is left", rig.JSON[client.Agent](g.Shell, "agent", "show", "api").Namespace, "front-end")
}

func TestSuSignsAsTheAgentAndHasNoMoreRights(t *testing.T) {
	t.Parallel()
	g := relayStart(t, rig.Options{}, "app/api", "app/web")
	g.With("SHELL", "/bin/sh").Input("coord msg web from the subshell\nexit 7\n").Fail(7, []string{"su", "api"}, "app/api")
	g.gets("web", "api: from the subshell")
	for _, forbidden := range []string{"access allow app ops", "message inbox --as web", "su web -- true", "agent create twin", "agent remove web"} {
		g.Fail(1, strings.Fields("su api -- coord "+forbidden), "only a person can")
	}
}

func TestMailIsPrivateToTheOwner(t *testing.T) {
	t.Parallel()
	g := relayStart(t, rig.Options{}, "app/api", "app/web", "app/db")
	g.send("api", "web", "", "between us")
	m := g.gets("web", "api: between us")
	for _, token := range []string{g.NewToken(client.NewToken{Person: "bob"}), g.NewToken(client.NewToken{Agent: "db"})} {
		for path, want := range map[string]int{
			"/api/agents/web/inbox": 403, "/api/agents/me/inbox?as=web": 403, "/api/threads/" + m.ThreadID: 404, "/api/messages/" + m.MessageID: 404,
		} {
			status, _ := g.curl(token, http.MethodGet, path, "")
			relayEqual(t, path, status, want)
		}
		status, _ := g.curl(token, http.MethodPost, "/api/agents/web/inbox/delivered", `{"message_ids":["`+m.MessageID+`"]}`)
		relayEqual(t, "marking it delivered", status, http.StatusForbidden)
		status, _ = g.curl(token, http.MethodPost, "/api/messages", `{"from":"api","to":"web","text":"forged"}`)
		relayEqual(t, "sending as another", status, http.StatusForbidden)
		relayEqual(t, "threads", g.With("COORD_TOKEN", token).Run("thread", "list"), "[]\n")
		relayEqual(t, "waiting", rig.Must(g.ClientWith(token).Agent(rig.Context(t), "web"))(t).Waiting, 0)
	}
}

func TestEscapeSequencesAreShownAndNotObeyed(t *testing.T) {
	t.Parallel()
	g := relayStart(t, rig.Options{}, "app/api", "app/alice")
	const text = "a\x1b[2Jb\u009b1mc\rd\u202ee"
	sent := rig.JSON[client.Sent](g.Shell, "message", "send", "--as", "alice", "--to", "api", "--subject", text, "--text", text)
	for _, command := range []string{"thread show " + sent.ThreadID, "--json thread show " + sent.ThreadID, "message show " + sent.MessageID, "thread list", "message inbox --as api"} {
		out := g.Run(strings.Fields(command)...)
		if strings.ContainsAny(out, "\x1b\u009b\r\u202e") || !strings.Contains(out, "[2Jb") {
			t.Errorf("%s prints %q", command, out)
		}
	}
	relayEqual(t, "text", rig.JSON[client.Message](g.Shell, "message", "show", sent.MessageID).Text, text)
	relayHas(t, g.Run("message", "show", sent.MessageID), "app/alice → api")
}

func TestAnIdempotencyKeySendsAMessageOnceAndSpendsOneOfItsRate(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g := relayStart(t, rig.Options{Store: store, Settings: map[string]string{"COORD_MESSAGE_RATE": "1/10m"}}, "app/api")
		post := func(key, text string, want int) string {
			t.Helper()
			status, answer := g.curl(g.Token(), http.MethodPost, "/api/messages", `{"to":"api","text":"`+text+`"}`, "Idempotency-Key", key)
			relayEqual(t, "status", status, want)
			return answer
		}
		first := post("k1", "once", http.StatusCreated)
		g.Kill()
		g.Serve()
		relayEqual(t, "the repeat's answer", post("k1", "once", http.StatusCreated), first)
		relayHas(t, post("k1", "other", http.StatusConflict), "key_reused")
		relayHas(t, post("k2", "other", http.StatusTooManyRequests), "rate_limited", "wait", "retry_after")
		g.gets("api", "alice: once")
	})
}

func TestAQuickMessageMayStartWithADash(t *testing.T) {
	t.Parallel()
	g := relayStart(t, rig.Options{}, "app/api", "app/web")
	g.Run("msg", "web", "- one\n- two", "--as", "api")
	relayHas(t, g.Run("sessions", "message", "--json", "web", "--force is risky"), `"status":"queued"`)
	g.Run("msg", "web", "--", "use", "--help")
	g.Fail(2, []string{"msg", "web", "use", "--force"}, "--force", "in quotes")
	g.Fail(2, []string{"msg", "web"}, "something is missing")
	relayHas(t, g.Run("msg", "--help"), "Examples:", "--as")
	g.gets("web", "api: - one\n- two", "alice: --force is risky", "alice: use --help")
}

func TestTheDefaultLimitsSayWhatToDo(t *testing.T) {
	t.Parallel()
	g := relayStart(t, rig.Options{}, "app/api", "app/web", "app/db")
	api := g.shellOf("api")
	api.Fail(1, []string{"msg", "web", strings.Repeat("é", 2049)}, "2049 characters", "shorten")
	api.Fail(1, []string{"msg", "api", "hello"}, "to itself")
	api.Run("msg", "project", strings.Repeat("é", 2048))
	for range 9 {
		g.send("api", "everyone", "", "news")
	}
	api.Fail(1, []string{"msg", "web", "the eleventh"}, "10 messages", "wait")
	api.Run("msg", "owner", "I am held up")
	relayEqual(t, "db's messages", len(g.mail("db")), 10)
	g.gets("api")
}

func TestAMessageThatNobodyPicksUpExpiresAndIsKept(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g := relayStart(t, rig.Options{Store: store, Settings: map[string]string{"COORD_MESSAGE_TTL": "100ms"}}, "app/api", "app/web")
		g.send("", "web", "", "from a person")
		sent := rig.JSON[client.Sent](g.shellOf("api"), "msg", "web", "from an agent")
		rig.Until(t, "the sender is told", func() bool { return len(g.mail("api")) > 0 })
		relayHas(t, g.mail("api")[0].Text, sent.MessageID, "not picked up")
		relayEqual(t, "the person's message", g.mail("web")[0].Status, "queued")

		relayHas(t, g.shellOf("web").Run("thread", "show", sent.ThreadID), "(expired)", " old]", "from an agent")
		relayEqual(t, "status once read", g.mail("web")[1].Status, "delivered")
	})
}
