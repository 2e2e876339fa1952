package e2e_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

func TestWebShowsANewCardAndResumesItsGate(t *testing.T) {
	t.Parallel()
	g := gateStart(t, rig.Options{})
	b := webBrowser(g.Gateway)
	b.Shows("No request waits for you")
	b.Eval("window.same = 'page'")

	first := g.park("--title", "Drop users.fax")
	card := "#request-" + first.id
	b.Shows("Drop users.fax")
	relayEqual(t, "the title", b.Eval("document.title"), "(1) Needs you · Coordigent")

	// Enter in a note decides nothing, and the note outlasts a restart and other cards.
	b.Type(card+" textarea", "I checked\rthe backup")
	g.Kill()
	b.Shows("out of reach")
	g.Serve()
	second := g.park("--title", "Drop everything")
	b.Shows("Drop everything")
	webFollows(b)
	relayEqual(t, "the window", b.Eval("window.same"), "page")
	g.is(first.id, client.Pending)

	b.Eval("window.same = ''")
	b.Await("!document.querySelector('[data-settling]')")
	b.Press("\t\r")
	b.Shows("Approved: Drop users.fax")
	first.Expect(0)
	g.ran(1)
	relayEqual(t, "the note", g.request(first.id).Note, "I checked\nthe backup")

	// A card that slides under the pointer takes no click at once.
	third := g.park("--title", "Drop the rest")
	b.Shows("Drop the rest")
	b.Await("!document.querySelector('[data-settling]')")
	b.Eval(`new MutationObserver((_, observer) => {
		if (document.querySelectorAll(".request").length > 1) return;
		observer.disconnect();
		document.addEventListener("submit", (event) => window.held = event.defaultPrevented, {once: true});
		document.querySelector("[value=approve]").click();
	}).observe(document.getElementById("cards"), {childList: true})`)
	g.Run("deny", second.id)
	b.Await("window.held")
	b.Submit("[value=deny]")
	third.Expect(77)
	g.ran(1)

	webFollows(b)
	for _, token := range rig.Must(g.Client().Tokens(rig.Context(t)))(t).Items {
		rig.Must(g.Client().RevokeToken(rig.Context(t), token.ID))(t)
	}
	b.Shows("Sign in")
}

// The second half of a double click lands on the page that follows the first.
func TestWebTakesNoClickAsAPageAppears(t *testing.T) {
	t.Parallel()
	g := relayStart(t, rig.Options{}, "app/api")
	ctx, c := rig.Context(t), g.Client()
	rig.Must(c.RequestApproval(ctx, client.ApprovalRequest{Title: "Drop it"}))(t)
	rig.Must(c.SetAccess(ctx, client.Access{Source: "app", Target: "infra", Action: "ask"}))(t)
	rig.Must(c.CreateTask(ctx, client.NewTask{Name: "nightly", Description: "Test", Prompt: "Go.", Target: "api"}))(t)
	b := webBrowser(g.Gateway)
	for path, button := range map[string]string{"/": "approve", "/mesh": "allow", "/agents/api": "pause", "/tasks/nightly": "disable"} {
		// A window that this one opens can be clicked the moment that it has loaded.
		b.Eval(fmt.Sprintf(`(window.held = null, window.next = open(%q)).addEventListener("DOMContentLoaded", () => {
			next.addEventListener("submit", (event) => held = event.defaultPrevented);
			next.document.querySelector("button[value=%s]").click();
		})`, path, button))
		b.Await("held !== null")
		relayEqual(t, "whether "+button+" was held back", b.Eval("(next.close(), held)"), "true")
	}
}

func TestWebTellsANewLineFromAWrappedOne(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{})
	for _, between := range []string{" ", "\n"} {
		action := "echo " + strings.Repeat("safe ", 40) + between + "rm -rf data"
		rig.Must(g.Client().RequestApproval(rig.Context(t), client.ApprovalRequest{Title: "Tidy", Scope: client.Scope{Action: action}}))(t)
	}
	numbered := `[...document.querySelectorAll(".action")].map((action) =>
		[...action.querySelectorAll("span")].filter((line) => getComputedStyle(line, "::before").content === "counter(line)").length)`
	relayEqual(t, "the numbered lines of each", webBrowser(g).Eval(numbered), "0,2")
}

func TestWebKeepsTextAsText(t *testing.T) {
	t.Parallel()
	const markup = `<script>window.ran=1</script><img src=x>"'></textarea>`
	g := relayStart(t, rig.Options{}, "app/api")
	ctx, c, b := rig.Context(t), g.Client(), webBrowser(g.Gateway)
	isText := func(times int) {
		t.Helper()
		if got := strings.Count(b.Eval("document.body.textContent"), markup); got < times {
			t.Errorf("%s shows the text %d times, want %d", b.Eval("location"), got, times)
		}
		relayEqual(t, "what the text became", b.Eval("document.querySelectorAll('main script, main img, a[href^=javascript]').length + ' ' + window.ran"), "0 undefined")
	}
	visit := func(path string, times int) {
		t.Helper()
		b.Open(g.URL + path)
		isText(times)
	}

	r := rig.Must(c.RequestApproval(ctx, client.ApprovalRequest{
		Agent: "api", Title: markup, Detail: markup,
		Scope: client.Scope{Action: markup + "\u202e\n@@\n+" + markup, Dir: markup, Scripts: []client.Script{{Path: markup, SHA256: strings.Repeat("0", 64)}}},
	}))(t)
	b.Shows("‹U+202E›")
	isText(6) // as the script put it in
	visit("/", 6)
	b.Type("textarea", markup)
	b.Submit("[value=deny]")
	isText(2)
	visit("/approvals/"+r.ID, 7)
	rig.Must(c.AskPerson(ctx, client.PersonQuestion{Question: markup, Choices: []string{markup, "no"}}))(t)
	visit("/", 3)
	visit("/audit", 5)

	rig.Must(c.SetCheckout(ctx, "api", client.Checkout{Branch: markup}))(t)
	rig.Must(c.As("api").ClaimFiles(ctx, client.NewFileClaim{Paths: []string{"a.go"}, Note: markup}))(t)
	sent := rig.Must(c.Send(ctx, client.NewMessage{To: "api", Subject: markup, Text: markup + " [a link](javascript:alert(1))"}))(t)
	visit("/agents", 1)
	visit("/threads", 1)
	visit("/threads/"+sent.ThreadID, 2)
	visit("/agents/api", 4)
	b.Type("textarea", markup)
	b.Submit("[value=send]")
	isText(5)

	for _, path := range []string{"/agents", "/audit", "/mesh", "/tasks"} {
		b.Open(g.URL + path)
		b.Eval(fmt.Sprintf("document.querySelectorAll('main input:not([type]), main textarea').forEach(field => field.value = %q)", markup))
		b.Submit("main form:has(input:not([type])) button")
		isText(0)
		relayEqual(t, "the fields of "+path, b.Eval("[...new Set([...document.querySelectorAll('main input:not([type]), main textarea')].map(f => f.value))]"), markup)
	}

	// The refused task has kept what was typed. With its names put right, it is made.
	b.Eval("document.querySelectorAll('[name=name], [name=target], [name=cron], [name=timezone]').forEach(field => field.value = '')")
	for name, value := range map[string]string{"name": "nightly", "target": "api", "cron": "30 2 * * *", "timezone": "Europe/Berlin"} {
		b.Type("[name="+name+"]", value)
	}
	b.Submit("[value=create]")
	b.Shows("Created nightly", "Next run", "It has not run yet")
	isText(2)
	skill := filepath.Join(g.Env["COORD_HOME"], "tasks", "nightly", "SKILL.md")
	relayHas(t, string(rig.Must(os.ReadFile(skill))(t)), "name: nightly", "30 2 * * *", "Europe/Berlin", "\n"+markup)
	b.Submit("[value=run]")
	b.Shows("manual")
	b.Submit("[value=disable]")
	relayHas(t, string(rig.Must(os.ReadFile(skill))(t)), "enabled: false")
	visit("/tasks", 1)
}

// With -artifacts it leaves a screenshot of each page.
func TestWebFitsAPhoneAndADesk(t *testing.T) {
	t.Parallel()
	g := relayTeam{rig.Prepare(t, rig.Options{Settings: map[string]string{"COORD_MESSAGE_RATE": "off"}}), nil}
	for _, file := range []string{"shop/billing/CLAUDE.md", "shop/search/AGENTS.md", "old/legacy/CLAUDE.md"} {
		if err := os.MkdirAll(filepath.Join(g.Dir, filepath.Dir(file)), 0o700); err != nil {
			t.Fatal(err)
		}
		g.Write(file, "# A project\n")
	}
	g.Args = []string{"--dir", g.Dir}
	g.Serve()
	b := webBrowser(g.Gateway)
	look := func(state string, pages map[string]string, holds string) {
		for name, path := range pages {
			b.Open(g.URL + path)
			b.Await(holds)
			for width, scheme := range map[int64]string{390: "dark", 1280: "light"} {
				b.Emulate(width, 800, scheme)
				relayEqual(t, "the width of "+path, b.Eval("document.documentElement.scrollWidth"), fmt.Sprint(width))
				if flag.Lookup("test.artifacts").Value.String() == "true" {
					b.Await("!document.querySelector('[data-settling]') && !document.getAnimations().length")
					b.Screenshot(fmt.Sprint(state, "-", name, "-", width))
				}
			}
		}
	}
	pages := map[string]string{"needs": "/", "agents": "/agents", "threads": "/threads", "mesh": "/mesh", "tasks": "/tasks", "audit": "/audit"}
	look("empty", pages, "document.querySelector('.empty')")

	pages["thread"], pages["agent"], pages["task"], pages["door"] = "/threads/"+webPopulate(g), "/agents/api", "/tasks/nightly-tests", "/sign-in"
	b.Open(g.URL + "/mesh")
	b.Submit("[value=scan]")
	b.Submit("form:has([value$=legacy]) [value=deny]")
	b.Submit("form:has([value$=billing]) [value=approve]")
	b.Shows("Registered shop/billing")
	b.Type(".rule [name=source]", "shop")
	b.Type(".rule [name=target]", "backend")
	b.Submit("[value=rule].primary")
	b.Await("[...document.querySelectorAll('.arrow')].some(arrow => arrow.textContent === 'shop may write to backend')")
	look("full", pages, "[...document.querySelectorAll('input:not([type=hidden]), textarea, select')].every(field => field.labels.length || field.ariaLabel)")
}

// webPopulate gives every page something to show, and returns a thread.
func webPopulate(g relayTeam) string {
	tb, ctx, c := g.TB, rig.Context(g.TB), g.Client()
	for _, a := range [][3]string{{"backend", "api", "drop-fax"}, {"backend", "worker", "retry-jobs"}, {"frontend", "web", "main"}, {"infra", "deploy", "main"}} {
		rig.Must(c.CreateAgent(ctx, client.NewAgent{Namespace: a[0], Name: a[1], Branch: a[2]}))(tb)
	}
	for _, rule := range [][3]string{{"frontend", "backend", "allow"}, {"backend", "frontend", "allow"}, {"backend", "infra", "ask"}} {
		rig.Must(c.SetAccess(ctx, client.Access{Source: rule[0], Target: rule[1], Action: rule[2]}))(tb)
	}
	thread := g.send("web", "api", "", "Is `users.fax` still in the profile's JSON?")
	rig.Must(c.MarkDelivered(ctx, "api", g.mail("api")[0].MessageID))(tb)
	g.send("api", "web", thread, "It goes **tonight**:\n\n```sql\nALTER TABLE users DROP COLUMN fax;\n```\nSee https://example.com/"+strings.Repeat("long", 30))
	g.send("worker", "owner", "", "The queue is drained.")
	rig.Must(c.As("api").ClaimFiles(ctx, client.NewFileClaim{Paths: []string{"db/migrations/**"}, Note: "dropping a column"}))(tb)
	rig.Must(c.CreateTask(ctx, client.NewTask{Name: "nightly-tests", Description: "Run the tests", Prompt: "Run the tests, and report what fails.", Target: "worker", Cron: "30 2 * * *"}))(tb)
	rig.Must(c.RunTask(ctx, "nightly-tests"))(tb)
	ask := func(agent, title, action string) string {
		return rig.Must(c.RequestApproval(ctx, client.ApprovalRequest{
			Agent: agent, Title: title, Detail: "Nothing has read it for a year.", Scope: client.Scope{Action: action, Dir: "/srv/shop"},
		}))(tb).ID
	}
	rig.Must(c.Approve(ctx, ask("deploy", "Deploy 2.4 to staging", "make deploy"), ""))(tb)
	rig.Must(c.Deny(ctx, ask("deploy", "Deploy 2.4 to production", "make deploy ENV=prod"), "not on a Friday"))(tb)
	ask("api", "Drop users.fax", "psql --host "+strings.Repeat("db.", 40)+" -c 'ALTER TABLE users DROP COLUMN fax'")
	ask("web", "Edit src/profile.ts", "Edit src/profile.ts\n--- src/profile.ts\n+++ src/profile.ts\n@@ -1,3 +1,3 @@\n   name: string;\n-  fax: string;\n+  phone?: string;\n }\n")
	return thread
}
