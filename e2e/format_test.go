package e2e_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/store"
)

var recordFormat = flag.Bool("record-format", false, "store this build's format under testdata/formats; do so once for each new format")

// formatFacts is what a recorded gateway gave out, and must still honour.
type formatFacts struct {
	Token, Thread, Ran, Denied, Open, Anchor string
}

func TestEveryStoredFormatStillOpens(t *testing.T) {
	t.Parallel()
	if *recordFormat {
		recordThisFormat(t)
	}
	for format := 1; format <= store.Format; format++ {
		for name, load := range map[string]struct {
			store rig.Store
			facts string
			into  func(g *rig.Gateway, dir string)
		}{
			"embedded": {rig.Embedded, "embedded.json", func(g *rig.Gateway, dir string) {
				rig.Shell{TB: g.TB, Dir: g.Env["COORD_HOME"]}.Write("coord.db", string(unzipped(g.TB, filepath.Join(dir, "coord.db.gz"))))
			}},
			"redis":  {rig.Redis, "redis.json", loadRedis},
			"backup": {rig.Redis, "embedded.json", func(g *rig.Gateway, dir string) { operator(g).Run("restore", filepath.Join(dir, "gateway.backup")) }},
		} {
			t.Run(fmt.Sprint(format, "/", name), func(t *testing.T) {
				t.Parallel()
				dir := rig.Must(filepath.Abs(fmt.Sprint("testdata/formats/", format)))(t)
				var facts formatFacts
				if err := json.Unmarshal(rig.Must(os.ReadFile(filepath.Join(dir, load.facts)))(t), &facts); err != nil {
					t.Fatal(err)
				}
				g := rig.Prepare(t, rig.Options{Store: load.store, Settings: map[string]string{"COORD_RETENTION": "off", "COORD_AUDIT_RETENTION": "off"}})
				load.into(g, dir)
				g.Serve()
				honours(t, g, facts)
			})
		}
	}
}

func honours(t *testing.T, g *rig.Gateway, facts formatFacts) {
	c, ctx := g.Client(), rig.Context(t)
	if me := rig.Must(g.ClientWith(facts.Token).Me(ctx))(t); me.Agent == nil || me.Agent.Name != "api" {
		t.Errorf("the token is that of %+v", me)
	}
	holdsAll(t, g.Run("thread", "show", facts.Thread), "Is v2 live?", "Since Tuesday.")
	holdsAll(t, g.Run("message", "inbox", "--as", "web"), facts.Thread)
	holdsAll(t, g.Run("access", "list"), "backend", "frontend")
	holdsAll(t, g.Run("task", "show", "tidy"), "Tidy up.")
	holdsAll(t, g.Run("approval", "show", facts.Ran), "Approved by alice on Telegram", "exit status 0")
	holdsAll(t, g.Run("approval", "show", facts.Denied), "Denied by alice", "not today")
	// Which of the two depends on the day that the test is run.
	if open := rig.Must(c.Approval(ctx, facts.Open))(t); !slices.Contains([]client.ApprovalStatus{client.Pending, client.Expired}, open.Status) {
		t.Errorf("the open request is %s", open.Status)
	}
	root := g.With()
	root.Dir = "/"
	root.Fail(1, []string{"gate", "--key", "once", "--", "true"}, "already used")
	g.Run("audit", "verify", "--anchor", facts.Anchor)
	threadGets(g, tell(g, client.NewMessage{From: "web", To: "backend/api", ThreadID: facts.Thread, Text: "Thanks."}).ThreadID, "Thanks.")
}

// formatSample has a gateway store one of most things.
func formatSample(t *testing.T, kind rig.Store) (g *rig.Gateway, facts formatFacts) {
	g = rig.Start(t, rig.Options{Store: kind, Transports: []rig.Transport{rig.TelegramPolling}})
	chat, root := g.Chats[0], g.With()
	root.Dir = "/"
	g.Run("agent", "create", "api", "--namespace", "backend")
	g.Run("agent", "create", "web", "--namespace", "frontend")
	g.Run("access", "allow", "frontend", "backend")
	g.Run("access", "allow", "backend", "frontend")
	g.Run("task", "create", "tidy", "--target", "api", "--prompt", "Tidy up.")
	facts.Token = g.NewToken(client.NewToken{Agent: "api"})
	facts.Thread = tell(g, client.NewMessage{From: "web", To: "backend/api", Text: "Is v2 live?"}).ThreadID
	tell(g, client.NewMessage{From: "api", To: "frontend/web", ThreadID: facts.Thread, Text: "Since Tuesday."})

	ask := func(args ...string) string {
		return rig.JSON[client.Approval](root, append([]string{"approval", "request"}, args...)...).ID
	}
	facts.Ran, facts.Denied, facts.Open = ask("--key", "once", "--title", "Once", "--", "true"), ask("--title", "Never"), ask("--title", "Open", "--expires", "30d")
	card := chat.Card("Once")
	chat.Reply(chat.Alice, card, "approved")
	root.Run("gate", "--key", "once", "--", "true")
	g.Run("deny", facts.Denied, "not today")
	chat.Becomes(card, "exit status 0")
	facts.Anchor = rig.JSON[struct{ Anchor string }](g.Shell, "audit", "verify").Anchor
	g.Stop()
	return g, facts
}

func recordThisFormat(t *testing.T) {
	dir := rig.Must(filepath.Abs(fmt.Sprint("testdata/formats/", store.Format)))(t)
	save := func(name string, data []byte) {
		if filepath.Ext(name) == ".gz" {
			var zipped bytes.Buffer
			w := gzip.NewWriter(&zipped)
			rig.Must(w.Write(data))(t)
			w.Close()
			data = zipped.Bytes()
		}
		if err := errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, name), data, 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	g, facts := formatSample(t, rig.Embedded)
	save("embedded.json", rig.Must(json.MarshalIndent(facts, "", "  "))(t))
	save("coord.db.gz", rig.Must(os.ReadFile(filepath.Join(g.Env["COORD_HOME"], "coord.db")))(t))
	g.Run("backup", filepath.Join(dir, "gateway.backup"))

	// Redis is kept as the commands that make it, which any version of it reads.
	g, facts = formatSample(t, rig.Redis)
	save("redis.json", rig.Must(json.MarshalIndent(facts, "", "  "))(t))
	c, ctx := redis.NewClient(rig.Must(redis.ParseURL(g.Redis.URL))(t)), rig.Context(t)
	defer c.Close()
	var commands [][]any
	for _, key := range c.Keys(ctx, "*").Val() {
		switch kind := c.Type(ctx, key).Val(); kind {
		case "string":
			commands = append(commands, []any{"SET", key, c.Get(ctx, key).Val()})
		case "hash":
			for field, value := range c.HGetAll(ctx, key).Val() {
				commands = append(commands, []any{"HSET", key, field, value})
			}
		case "zset":
			for _, z := range c.ZRangeWithScores(ctx, key, 0, -1).Val() {
				commands = append(commands, []any{"ZADD", key, z.Score, z.Member})
			}
		default:
			t.Fatalf("%s is a %s", key, kind)
		}
	}
	save("redis-commands.json.gz", rig.Must(json.Marshal(commands))(t))
}

func loadRedis(g *rig.Gateway, dir string) {
	tb := g.TB
	var commands [][]any
	if err := json.Unmarshal(unzipped(tb, filepath.Join(dir, "redis-commands.json.gz")), &commands); err != nil {
		tb.Fatal(err)
	}
	c := redis.NewClient(rig.Must(redis.ParseURL(g.Redis.URL))(tb))
	defer c.Close()
	pipe := c.Pipeline()
	for _, command := range commands {
		pipe.Do(tb.Context(), command...)
	}
	rig.Must(pipe.Exec(tb.Context()))(tb)
}

func unzipped(tb testing.TB, path string) []byte {
	return rig.Must(io.ReadAll(rig.Must(gzip.NewReader(bytes.NewReader(rig.Must(os.ReadFile(path))(tb))))(tb)))(tb)
}
