package e2e_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

var webApprove = url.Values{"do": {"approve"}}

func TestWebSignsInOnceAndOut(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g := relayStart(t, rig.Options{Store: store}, "app/api")
		stranger, alice, link := webStranger(g.Gateway), webStranger(g.Gateway), strings.TrimPrefix(webLink(g.Shell), g.URL)
		stranger.get("/").is(t, http.StatusOK, "Sign in", "coord web")
		for _, path := range []string{"/agents", "/agents/api", "/threads", "/mesh", "/tasks", "/audit", "/events"} {
			hookLacks(t, stranger.get(path).is(t, http.StatusUnauthorized).html, "app/api")
		}

		alice.call(http.MethodHead, link, "", nil)
		alice.get(link).is(t, http.StatusOK, "Needs you", "alice")
		stranger.get(link).is(t, http.StatusUnauthorized, "has been used", "coord web")
		relayEqual(t, "the API's answer to a cookie", alice.get("/api/agents").status, http.StatusUnauthorized)

		site := rig.Must(url.Parse(g.URL))(t)
		stranger.http.Jar.SetCookies(site, alice.http.Jar.Cookies(site))
		stranger.get("/agents").is(t, http.StatusOK, "app/api")
		alice.post("/sign-out", nil).is(t, http.StatusOK, "Sign in")
		stranger.get("/agents").is(t, http.StatusUnauthorized)

		alice.post("/sign-in", url.Values{"token": {"wrong"}}).is(t, http.StatusUnauthorized, "missing, wrong or revoked")
		alice.post("/sign-in", url.Values{"token": {g.NewToken(client.NewToken{Agent: "api"})}}).is(t, http.StatusForbidden)
		alice.post("/sign-in", url.Values{"token": {" " + g.Token() + "\r\n"}}).is(t, http.StatusOK, "Needs you")
		hookLacks(t, alice.http.Jar.Cookies(site)[0].Value, g.Token())
		g.shellOf("api").Fail(1, []string{"web", "--print"}, "sign in to the website")
	})
}

func TestWebOpensTheBrowserThatIsNamed(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{})
	g.Write("browser", "#!/bin/sh\necho \"$1\" >opened\n")
	link := g.With("BROWSER", "./browser").Run("web")
	rig.Until(t, "the browser has the link", func() bool { return g.Read("opened") == link })
}

func TestWebTakesNoFormFromAnotherSite(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{Settings: map[string]string{"COORD_PUBLIC_URL": "https://coord.example.com"}})
	ctx, c := rig.Context(t), g.Client()
	r := rig.Must(c.RequestApproval(ctx, client.ApprovalRequest{Title: "Drop it"}))(t)
	link, isPublic := strings.CutPrefix(webLink(g.Shell), "https://coord.example.com")
	relayEqual(t, "whether the link is to the outside address", isPublic, true)
	alice, path := webStranger(g), "/approvals/"+r.ID
	relayHas(t, alice.get(link).header.Get("Content-Security-Policy"), "default-src 'none'", "script-src 'self';", "frame-ancestors 'none'")

	for _, header := range [][]string{
		{"Origin", "https://other.example.com"}, {"Origin", "http://127.0.0.1:3000"}, {"Origin", "null"},
		{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"},
	} {
		alice.post(path, webApprove, header...).is(t, http.StatusForbidden, "another site")
	}
	alice.post(path, webApprove, "Host", "rebound.example.com").is(t, http.StatusMisdirectedRequest, "COORD_PUBLIC_URL")
	alice.get("/", "Host", "localhost.example.com:4242").is(t, http.StatusMisdirectedRequest)
	alice.get(path+"?do=approve").is(t, http.StatusOK)
	alice.post(path+"?do=approve", nil).is(t, http.StatusBadRequest, "nothing was done")
	alice.post(path, url.Values{"do": {"approve"}, "note": {strings.Repeat("x", 3<<20)}}).is(t, http.StatusRequestEntityTooLarge, "3 MiB")
	webStranger(g).post(path, webApprove).is(t, http.StatusUnauthorized, "nothing was done")
	relayEqual(t, "the status", rig.Must(c.Approval(ctx, r.ID))(t).Status, client.Pending)
	alice.post(path, webApprove, "Origin", g.URL).is(t, http.StatusOK, "Approved by alice")

	proxied := webStranger(g)
	proxied.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	page := proxied.post("/sign-in", url.Values{"token": {g.Token()}}, "Host", "coord.example.com", "Origin", "https://coord.example.com")
	relayHas(t, page.header.Get("Set-Cookie"), "__Host-coord-session=", "HttpOnly", "Secure", "SameSite=Lax")
}

func TestWebShowsAPersonOnlyWhatIsTheirs(t *testing.T) {
	t.Parallel()
	g := relayStart(t, rig.Options{}, "app/api", "app/web")
	ctx, c := rig.Context(t), g.Client()
	r := rig.Must(c.RequestApproval(ctx, client.ApprovalRequest{Agent: "api", Title: "classified request"}))(t)
	thread := g.send("", "api", "", "classified message")
	rig.Must(c.CreateTask(ctx, client.NewTask{Name: "mine", Description: "classified task", Prompt: "Go.", Target: "api"}))(t)
	bob := webSignIn(g.Gateway, g.With("COORD_TOKEN", g.NewToken(client.NewToken{Person: "bob"})))

	for _, path := range []string{"/", "/agents", "/agents/api", "/threads", "/mesh", "/tasks", "/audit"} {
		hookLacks(t, bob.get(path).is(t, http.StatusOK, "bob").html, "classified", "Set the rule", "Pause")
	}
	for _, path := range []string{"/approvals/" + r.ID, "/threads/" + thread, "/tasks/mine"} {
		hookLacks(t, bob.get(path).is(t, http.StatusNotFound).html, "classified")
	}
	relayEqual(t, "whether bob may approve", bob.post("/approvals/"+r.ID, webApprove).status >= http.StatusForbidden, true)
	bob.post("/mesh", url.Values{"do": {"rule"}, "source": {"*"}, "target": {"*"}, "action": {"allow"}}).is(t, http.StatusForbidden, "admin")
	relayEqual(t, "the status", rig.Must(c.Approval(ctx, r.ID))(t).Status, client.Pending)

	g.Run("people", "remove", "bob")
	bob.get("/agents").is(t, http.StatusUnauthorized)
}

func TestWebDecidesNothingWhereOnlyChatDoes(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{Transports: []rig.Transport{rig.TelegramPolling}, Settings: map[string]string{"COORD_DECIDE_FROM": "chat"}})
	r := rig.Must(g.Client().RequestApproval(rig.Context(t), client.ApprovalRequest{Title: "Drop it"}))(t)
	alice := webSignIn(g, g.Shell)
	hookLacks(t, alice.get("/").is(t, http.StatusOK, "Drop it", "only in chat").html, `value="approve"`)
	alice.post("/approvals/"+r.ID, webApprove).is(t, http.StatusForbidden, "chat")
}

func TestWebAnswersVotesAndKeepsALateNote(t *testing.T) {
	t.Parallel()
	g := hookGateway(t, rig.Options{})
	ctx, c, alice := rig.Context(t), g.Client(), webSignIn(g, g.Shell)
	now := func(r client.Approval) client.Approval { return rig.Must(c.Approval(ctx, r.ID))(t) }

	question := rig.Must(c.AskPerson(ctx, client.PersonQuestion{Question: "Which database?", Choices: []string{"main", "replica"}}))(t)
	alice.get("/").is(t, http.StatusOK, `name="choice" value="replica"`)
	alice.post("/approvals/"+question.ID, url.Values{"choice": {"replica"}})
	relayEqual(t, "the answer", now(question).Answer, "replica")
	alice.post("/approvals/"+question.ID, url.Values{"choice": {"replica"}}).is(t, http.StatusOK, "answered")
	alice.post("/approvals/"+question.ID, url.Values{"do": {"approve"}, "note": {"the old one"}}).is(t, http.StatusConflict, "changed nothing", "the old one")

	bob := webSignIn(g, g.With("COORD_TOKEN", g.NewToken(client.NewToken{Person: "bob"})))
	for _, do := range []string{"approve", "deny"} {
		either := rig.Must(c.RequestApproval(ctx, client.ApprovalRequest{Title: "Tag", Approvers: []string{"alice", "bob"}}))(t)
		bob.post("/approvals/"+either.ID, url.Values{"do": {do}, "note": {" mine\r\nfirst "}}).is(t, http.StatusOK)
		alice.post("/approvals/"+either.ID, url.Values{"do": {do}, "next": {"/"}}).is(t, http.StatusConflict, "changed nothing", "by bob")
	}

	joint := rig.Must(c.RequestApproval(ctx, client.ApprovalRequest{Title: "Ship", Approvers: []string{"alice", "bob"}, Quorum: 2}))(t)
	page := alice.post("/approvals/"+joint.ID, url.Values{"do": {"approve"}, "next": {"/"}})
	hookLacks(t, page.is(t, http.StatusOK, "still pending, with 1 of 2", "Waits for bob").html, `value="approve"`)
	rig.Must(c.CancelApproval(ctx, joint.ID, ""))(t)
	alice.post("/approvals/"+joint.ID, url.Values{"do": {"deny"}, "note": {"a long thought"}}).is(t, http.StatusConflict, "a long thought")

	setPolicy(g.Shell, "rules:\n  - {command: make deploy, action: ask}\n")
	s := hookBegin(g, "claude")
	call, asked := s.try("make deploy"), s.asked()
	alice.get("/").is(t, http.StatusOK, "Approve for the session")
	alice.post("/approvals/"+asked.ID, url.Values{"do": {"session"}}).is(t, http.StatusOK, "may repeat exactly this")
	call.answer()
	alice.post("/approvals/"+asked.ID, url.Values{"do": {"revoke"}})
	relayEqual(t, "whether it may repeat", now(asked).Allowance.Open, false)
}

func TestWebWritesOnceAndShowsTheDelivery(t *testing.T) {
	t.Parallel()
	g := relayStart(t, rig.Options{}, "app/api")
	ctx, c, alice := rig.Context(t), g.Client(), webSignIn(g.Gateway, g.Shell)

	form := url.Values{"do": {"send"}, "nonce": {"1"}, "text": {"rebase\r\nfirst"}}
	alice.post("/agents/api", form)
	alice.post("/agents/api", form).is(t, http.StatusOK, "Sent to", "✉ 1 waiting", "Waiting for app/api")
	sent := g.gets("api", "alice: rebase\nfirst")
	rig.Must(c.MarkDelivered(ctx, "api", sent.MessageID))(t)
	g.shellOf("api").Run("files", "claim", "src/config.ts")
	alice.get("/agents/api").is(t, http.StatusOK, "src/config.ts", "Delivered to app/api · <time")

	long := strings.Repeat("word ", 500)
	alice.post("/agents/api", url.Values{"do": {"send"}, "text": {long}}).is(t, http.StatusUnprocessableEntity, "2048", long)

	g.send("api", "", sent.ThreadID, "done")
	alice.get("/").is(t, http.StatusOK, "1 unread message")
	alice.post("/", url.Values{"message": {g.mail("me")[0].MessageID}}).is(t, http.StatusOK, "Marked 1 message as read")
	alice.post("/threads/"+sent.ThreadID, url.Values{"text": {"thanks"}}).is(t, http.StatusOK, "done", "thanks")
	g.gets("api", "alice: rebase\nfirst", "alice: thanks")

	alice.post("/agents/all", url.Values{"do": {"pause"}}).is(t, http.StatusNotFound)
	alice.post("/agents/api", url.Values{"do": {"pause"}}).is(t, http.StatusOK, "Resume")
	relayEqual(t, "whether it is paused", rig.Must(c.Agent(ctx, "api"))(t).Paused, true)
}
