//go:build bench

package bench_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/boltstore"
	"github.com/coordigent/coordigent/internal/store/redisstore"
	"github.com/coordigent/coordigent/relay"
)

// BenchmarkGrowth compares calls to a gateway that holds 1,000,000 messages with the
// same calls to one that holds 100,000.
func BenchmarkGrowth(b *testing.B) {
	onEachStore(b, func(b *testing.B, kind rig.Store) {
		const rounds = 500
		ctx, page := b.Context(), client.Page{Limit: 20}
		var calls [2][]func(int) error
		for i, messages := range []int{1_000_000 / *shrink, 100_000 / *shrink} {
			g := stocked(b, kind, 100, messages)
			c, agent := connect(g, g.Token()), connect(g, g.NewToken(client.NewToken{Agent: "agent1"}))
			ids := make([]string, rounds)
			for i := range ids {
				ids[i] = rig.Must(agent.RequestApproval(ctx, client.ApprovalRequest{Title: "Migrate"}))(b).ID
			}
			if inbox := rig.Must(c.Inbox(ctx, "agent3", false, page))(b); len(inbox.Messages) != page.Limit {
				b.Fatalf("the inbox's page has %d messages", len(inbox.Messages))
			}
			calls[i] = []func(int) error{
				func(int) error { return only(agent.Send(ctx, client.NewMessage{To: "agent2", Text: text})) },
				func(int) error { return only(c.Inbox(ctx, "agent3", false, page)) },
				func(i int) error { return only(c.Approve(ctx, ids[i], "")) },
				func(int) error { return only(c.Messages(ctx, "", page)) },
			}
		}
		for i, name := range []string{"Send", "Inbox", "Decide", "List"} {
			took := inTurn(rounds, timed(b, calls[0][i]), timed(b, calls[1][i]))
			report(name+" at 1,000,000 messages", kind, took[0].median(), took[1].median(), "ms", atMost(1.3))
		}
	})
}

// BenchmarkPages compares each page of the website with 1,000 agents and 100,000
// messages with the same page with 10 and 100. Both have five requests pending, five
// decided, and a task.
func BenchmarkPages(b *testing.B) {
	onEachStore(b, func(b *testing.B, kind rig.Store) {
		large, small := pagesOf(b, stocked(b, kind, 1000, 100_000 / *shrink)), pagesOf(b, stocked(b, kind, 10, 100))
		var worst struct {
			name         string
			large, small float64
		}
		for name := range large {
			took := inTurn(300, large[name], small[name])
			l, s := took[0].median(), took[1].median()
			b.ReportMetric(l/s, name+"-ratio")
			if worst.name == "" || l/s > worst.large/worst.small {
				worst.name, worst.large, worst.small = name, l, s
			}
		}
		report("The page that grows most ("+worst.name+")", kind, worst.large, worst.small, "ms", atMost(2))
	})
}

func pagesOf(b *testing.B, g *rig.Gateway) map[string]func(int) float64 {
	ctx, c := b.Context(), g.Client()
	for i := range 10 {
		r := rig.Must(c.RequestApproval(ctx, client.ApprovalRequest{Agent: "agent2", Title: "Migrate", Scope: client.Scope{Action: "./migrate.sh"}}))(b)
		if i%2 == 0 {
			must(b, only(c.Approve(ctx, r.ID, "")))
		}
	}
	must(b, only(c.CreateTask(ctx, client.NewTask{Name: "tests", Description: "Tests", Prompt: "Run the tests.", Target: "agent1"})))
	thread := rig.Must(c.Messages(ctx, "agent1", client.Page{Limit: 1}))(b).Items[0].ThreadID

	browser := &http.Client{Jar: rig.Must(cookiejar.New(nil))(b), Transport: pooled.Transport}
	open := func(url string) error { return drain(browser.Get(url)) }
	must(b, open(strings.TrimSpace(g.Run("web", "--print"))))
	pages := map[string]func(int) float64{}
	for name, path := range map[string]string{
		"needs": "/", "agents": "/agents", "agent": "/agents/agent1", "threads": "/threads", "thread": "/threads/" + thread,
		"mesh": "/mesh", "tasks": "/tasks", "audit": "/audit",
	} {
		pages[name] = timed(b, func(int) error { return open(g.URL + path) })
	}
	return pages
}

// stocked starts a gateway whose agents, ten to a namespace, have written each other
// messages, five to a thread. They go in by the relay's own code, many to a commit.
func stocked(b *testing.B, kind rig.Store, agents, messages int) *rig.Gateway {
	g := prepare(b, kind)
	g.Serve()
	ids := make([]string, agents)
	for i := range ids {
		ids[i] = rig.Must(g.Client().CreateAgent(b.Context(), client.NewAgent{Name: fmt.Sprint("agent", i), Namespace: fmt.Sprint("repo", i/10)}))(b).ID
	}
	g.Stop()

	var backend store.Backend
	if g.Redis != nil {
		backend = rig.Must(redisstore.Open(b.Context(), g.Redis.URL, slog.New(slog.DiscardHandler)))(b)
	} else {
		backend = rig.Must(boltstore.Open(filepath.Join(g.Env["COORD_HOME"], home.DataFile)))(b)
	}
	const perThread, perCommit = 5, 1000
	st, mail := store.New(backend), relay.New(relay.Config{MaxChars: len(text), MaxHops: messages, TTL: 24 * time.Hour})
	for first := 0; first < messages; first += perCommit {
		must(b, st.Update(b.Context(), func(tx *store.Tx) (err error) {
			owner, _ := people.Admin(tx)
			var m relay.Message
			for i := first; i < min(first+perCommit, messages) && err == nil; i++ {
				from := i / perThread % agents
				draft := relay.Draft{To: ids[from/10*10+(from+1)%10], Text: text}
				if i%perThread > 0 {
					draft.Thread = m.Thread
				}
				m, err = mail.Send(tx, people.Caller{Person: owner, Agent: ids[from]}, draft)
			}
			return err
		}))
	}
	must(b, st.Close())
	if g.Redis != nil {
		c := redis.NewClient(&redis.Options{Addr: g.Redis.Addr})
		defer c.Close()
		rig.Until(b, "Redis has rewritten its log", func() bool {
			return strings.Contains(c.Info(b.Context(), "persistence").Val(), "aof_rewrite_in_progress:0")
		})
	}
	g.Serve()
	return g
}
