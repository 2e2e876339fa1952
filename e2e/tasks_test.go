package e2e_test

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

// taskFolder is a shell in the gateway's tasks folder.
func taskFolder(g *rig.Gateway) rig.Shell {
	return rig.Shell{TB: g.TB, Dir: filepath.Join(g.Env["COORD_HOME"], "tasks")}
}

func taskUntil(g *rig.Gateway, name, what string, holds func(client.Task) bool) (task client.Task) {
	g.TB.Helper()
	rig.Until(g.TB, "task "+name+" "+what, func() bool {
		task = rig.Must(g.Client().Task(rig.Context(g.TB), name))(g.TB)
		return holds(task)
	})
	return task
}

func taskEnded(status, words string) func(client.Task) bool {
	return func(t client.Task) bool {
		return slices.ContainsFunc(t.History, func(r client.TaskRun) bool {
			return r.Status == status && strings.Contains(r.Summary+r.Error, words)
		})
	}
}

func TestATaskWakesItsAgentWithoutOverlapAndFollowsItsFile(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g := rig.Start(t, rig.Options{Store: store})
		g.Write("work.sh", "#!/bin/sh\ngrep -o 'Count the [a-z]*' | tee -a runs\nuntil [ -e go ]; do sleep 0.05; done\n")
		g.Run("agent", "create", "api", "--dir", g.Dir, "--run", "./work.sh")
		g.Input("Count the sheep.\r\n").Run("task", "create", "count", "--target", "api", "--cron", "@every 1s", "--max-runtime", "90m", "--prompt", "-")
		file := taskFolder(g).Read("count/SKILL.md")
		relayEqual(t, "the file", file,
			"---\nname: count\ndescription: Count the sheep.\ncron: \"@every 1s\"\nenabled: true\ntarget: api\nmax-runtime: 1h30m\n---\n\nCount the sheep.\n")

		taskUntil(g, "count", "skips a firing", func(task client.Task) bool {
			return taskEnded("skipped", "")(task) && task.LastRun.Status == "running" && g.Read("runs") != ""
		})
		g.Fail(1, []string{"task", "run", "count"}, "never overlap")
		relayHas(t, g.Run("task", "list"), "NEXT RUN", "count", "enabled", "@every 1s", "UTC", "running", "then skipped")
		relayEqual(t, "runs", g.Read("runs"), "Count the sheep\n")

		// No call is made, so it is the gateway that notices.
		taskFolder(g).Write("count/SKILL.md", strings.ReplaceAll(file, "sheep", "goats"))
		g.Write("go", "")
		rig.Until(t, "the new prompt is run", func() bool { return strings.Contains(g.Read("runs"), "goats") })
		taskUntil(g, "count", "has its result", taskEnded("done", "Count the goats"))

		relayHas(t, g.Run("task", "disable", "count"), "disabled")
		relayHas(t, taskFolder(g).Read("count/SKILL.md"), "enabled: false", "goats")
		relayHas(t, g.Run("task", "show", "count"), "History", "done (schedule)", "Count the goats")
		g.Run("task", "remove", "count")
		relayEqual(t, "the file", taskFolder(g).Read("count/SKILL.md"), "")
		relayEqual(t, "the list", g.Run("task", "list", "--json"), "[]\n")
	})
}

func TestATaskOutlivesItsGatewayAndItsFolder(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g := relayStart(t, rig.Options{Store: store}, "app/api")
		ctx := rig.Context(t)
		task := rig.Must(g.Client().CreateTask(ctx, client.NewTask{Name: "once", Description: "d", Prompt: "Wake up.", Target: "api", Cron: "@every 1s"}))(t)
		g.Kill()
		if err := os.RemoveAll(taskFolder(g.Gateway).Dir); err != nil {
			t.Fatal(err)
		}
		rig.Until(t, "firings have been missed", func() bool { return time.Since(task.NextRun) > time.Second })
		g.Serve()

		task = taskUntil(g.Gateway, "once", "is due again", taskEnded("skipped", ""))
		relayEqual(t, "the result", task.LastRun.Status, "queued")
		g.gets("api", "alice: Wake up.")
		relayHas(t, taskFolder(g.Gateway).Read("once/SKILL.md"), "Wake up.")
	})
}

func TestABrokenTaskFileIsReportedWithItsLine(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{})
	g.Run("agent", "create", "api", "--run", "exit 3")
	const file = "---\r\ndescription: d\r\ntarget: api\r\ncron: */5 * * * *\r\n---\r\nGo.\r\n"
	taskFolder(g).Write("bad/SKILL.md", file)
	taskFolder(g).Write("good/SKILL.md", strings.Replace(file, "*/5 * * * *", "", 1))

	const report = "tasks/bad/SKILL.md: line 4: this is not valid YAML"
	g.Process.Says(report)
	relayHas(t, g.Run("task", "list"), "bad", "broken", "good", "on demand", report)
	relayHas(t, g.Start("doctor").Expect(1).Stdout.String(), report)
	g.Fail(1, []string{"task", "run", "bad"}, report)

	relayHas(t, g.Run("task", "run", "good"), "queued for api")
	taskUntil(g, "good", "fails", taskEnded("failed", "3"))
	g.Run("task", "remove", "bad")
	g.Run("doctor")
}

func TestAnAgentsTaskIsApprovedInChat(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g := relayStart(t, rig.Options{Store: store, Transports: []rig.Transport{rig.TelegramPolling}}, "app/api", "app/web")
		web, chat := g.shellOf("web"), g.Chats[0]
		relayHas(t, web.Run("task", "create", "sweep", "--target", "api", "--cron", "* * * * * *", "--prompt", "Sweep the logs."), "waits for a person")
		card := g.Card("Create task sweep")
		relayHas(t, card.Text, "app/web", "Target: app/api", "* * * * * * (UTC)", "Sweep the logs.")
		web.Fail(1, []string{"task", "run", "sweep"}, "waits for a person")
		task := rig.JSON[client.Task](web, "task", "show", "sweep")
		if task.State != "pending" || task.Enabled || !task.NextRun.IsZero() {
			t.Errorf("before approval: %+v", task)
		}

		chat.Reply(chat.Alice, card, "approved")
		g.gets("api", "web: Sweep the logs.")
	})
}

func TestTasksOverHTTP(t *testing.T) {
	t.Parallel()
	g := relayStart(t, rig.Options{}, "app/api")
	alice, bob := g.Token(), g.NewToken(client.NewToken{Person: "bob"})
	const body = `{"name":"nightly","displayName":"Nightly","description":"d","prompt":"Test.","cron":"30 2 * * *","timezone":"Europe/Berlin","target":"api","maxRuntime":"2h30m"}`
	with := func(old, text string) string { return strings.Replace(body, old, text, 1) }
	for _, c := range []struct {
		token, method, path, body string
		status                    int
		words                     string
	}{
		{"", http.MethodPost, "", body, 401, "token"},
		{alice, http.MethodPost, "", with("nightly", "../nightly"), 422, "cannot name a task"},
		{alice, http.MethodPost, "", with("30 2", "30 24"), 422, "the cron"},
		{alice, http.MethodPost, "", with("Europe/", "Mars/"), 422, "not a time zone"},
		{alice, http.MethodPost, "", with("2h30m", "long"), 422, "maxRuntime"},
		{alice, http.MethodPost, "", with("Test.", strings.Repeat("x", 16_001)), 422, "the limit is 16000"},
		{alice, http.MethodPost, "", with(`"api"`, `"apy"`), 404, "agent_not_found"},
		{alice, http.MethodPost, "", body, 201, `"maxRuntime":"2h30m","state":"enabled"`},
		{bob, http.MethodPost, "", body, 409, "name_taken"},
		{bob, http.MethodGet, "", "", 200, `"items":[]`},
		{bob, http.MethodPost, "/nightly/run", "", 404, "task_not_found"},
		{bob, http.MethodDelete, "/nightly", "", 404, "task_not_found"},
		{alice, http.MethodDelete, "/%2E%2E%2Ftoken", "", 404, "task_not_found"},
		{alice, http.MethodPost, "/nightly/disable", "", 200, `"state":"disabled"`},
		{alice, http.MethodPost, "/nightly/enable", "", 200, `"next_run"`},
		{alice, http.MethodGet, "/nightly", "", 200, `"history":[]`},
	} {
		if status, answer := g.curl(c.token, c.method, "/api/tasks"+c.path, c.body); status != c.status || !strings.Contains(answer, c.words) {
			t.Errorf("%s %s %.80s: got %d %s, want %d %s", c.method, c.path, c.body, status, answer, c.status, c.words)
		}
	}
}
