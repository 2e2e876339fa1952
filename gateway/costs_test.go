package gateway

import (
	"log/slog"
	"net/http"
	"testing"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/lease"
	"github.com/coordigent/coordigent/internal/store"
)

// cost is what one call takes, from the Go client down to the store. Reads and commits
// are round trips on Redis. They must match, so that a gain is recorded too.
// Allocations are a ceiling, about 15% above what they were found to be.
type cost struct{ reads, commits, allocations int }

// TestWhatEachCallCosts guards the speed of the common calls by counts, which unlike
// times are the same on any machine.
func TestWhatEachCallCosts(t *testing.T) {
	const runs = 50
	ctx, must := t.Context(), func(_ any, err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	admin, counts := idleGateway(t)
	agent := func(name string) (client.Agent, *client.Client) {
		a, err := admin.CreateAgent(ctx, client.NewAgent{Name: name, Namespace: "shop"})
		must(a, err)
		return a, admin.Being(a.ID)
	}
	_, api := agent("api")
	to, web := agent("web")
	var messages, requests []string
	scope, page := client.Scope{Action: "./migrate.sh"}, client.Page{Limit: 20}
	tool := client.SessionEvent{Type: client.SessionTool, Client: "claude", SessionID: "s1", Namespace: "shop", WantMail: true}

	for _, op := range []struct {
		name string
		want cost
		call func(i int)
	}{
		{"hook", cost{3, 0, 350}, func(int) { must(admin.ReportSession(ctx, tool)) }},
		{"send", cost{3, 1, 1050}, func(int) {
			sent, err := api.Send(ctx, client.NewMessage{To: to.ID, Text: "The build is green."})
			must(sent, err)
			messages = append(messages, sent.MessageID)
		}},
		{"inbox", cost{5, 0, 1150}, func(int) { must(web.Inbox(ctx, "me", true, page)) }},
		{"acknowledge", cost{3, 1, 600}, func(i int) { must(web.MarkDelivered(ctx, "me", messages[i])) }},
		{"list messages", cost{3, 0, 1400}, func(int) { must(admin.Messages(ctx, "", page)) }},
		{"list agents", cost{15, 0, 700}, func(int) { must(admin.Agents(ctx, client.AgentFilter{}, page)) }},
		{"request", cost{4, 1, 1200}, func(int) {
			r, err := api.RequestApproval(ctx, client.ApprovalRequest{Title: "Migrate", Scope: scope})
			must(r, err)
			requests = append(requests, r.ID)
		}},
		{"list requests", cost{4, 0, 2750}, func(int) { must(admin.Approvals(ctx, client.Pending, page)) }},
		{"decide", cost{3, 1, 1400}, func(i int) { must(admin.Approve(ctx, requests[i], "")) }},
		{"read the outcome", cost{2, 0, 350}, func(i int) { must(api.WaitApproval(ctx, requests[i], time.Second, 0)) }},
		{"spend", cost{4, 1, 1150}, func(i int) {
			must(api.SpendGrant(ctx, requests[i], client.Spending{Scope: scope, Attempt: "0123456789abcdef0123456789abcdef"}))
		}},
	} {
		var (
			got cost
			i   int
		)
		allocations := testing.AllocsPerRun(runs, func() {
			reads, commits := counts.Reads.Load(), counts.Commits.Load()
			op.call(i)
			got, i = cost{reads: int(counts.Reads.Load() - reads), commits: int(counts.Commits.Load() - commits)}, i+1
		})
		if got.allocations = int(allocations); got.reads != op.want.reads || got.commits != op.want.commits || got.allocations > op.want.allocations {
			t.Errorf("%s costs %+v, want %+v", op.name, got, op.want)
		}
	}
}

// idleGateway has none of its loops running, so that only a call touches the store.
func idleGateway(t *testing.T) (admin *client.Client, _ *store.Counts) {
	check := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	dir, log := home.Dir(t.TempDir()), slog.New(slog.DiscardHandler)
	settings, err := LoadSettings(t.Context(), []string{"COORD_HOME=" + string(dir), "COORD_MESSAGE_RATE=1000/1ms", "COORD_MAX_PENDING=1000"}, "")
	check(err)
	config, err := settings.parse()
	check(err)
	st, err := openStorage(t.Context(), "", dir, log)
	check(err)
	t.Cleanup(func() { st.Close() })
	p, err := assemble(t.Context(), settings, config, dir, st, log)
	check(err)
	handler := p.handler(t.Context(), "secret", nil, replica{}, st.lease(lease.Holder{}, log))
	admin, err = client.New(client.Config{URL: "http://gateway", Token: "secret", HTTPClient: &http.Client{Transport: directTransport{handler}}})
	check(err)
	return admin, st.Counts()
}
