package e2e_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

// codeOf is a refusal's code, or the text of another error.
func codeOf(err error) string {
	if refusal, ok := errors.AsType[*client.Error](err); ok {
		return refusal.Code
	} else if err != nil {
		return err.Error()
	}
	return ""
}

func wantCode(t *testing.T, err error, code string) {
	t.Helper()
	if codeOf(err) != code {
		t.Errorf("got %v, want the code %q", err, code)
	}
}

// viewsPages reads a list to its end, a few items at a time.
func viewsPages[T any](t *testing.T, limit int, read func(client.Page) (client.List[T], error), name func(T) string) string {
	t.Helper()
	var names []string
	for page := (client.Page{Limit: limit}); ; {
		list := rig.Must(read(page))(t)
		for _, item := range list.Items {
			names = append(names, name(item))
		}
		if page.Cursor = list.Next; page.Cursor == "" {
			return strings.Join(names, " ")
		}
	}
}

// viewsTeam has alice's agents app/api and app/web, and bob's app/bot.
func viewsTeam(t *testing.T, store rig.Store) (g relayTeam, alice, bob *client.Client) {
	g = relayStart(t, rig.Options{Store: store}, "app/api", "app/web")
	bob = g.ClientWith(g.NewToken(client.NewToken{Person: "bob"}))
	rig.Must(bob.CreateAgent(t.Context(), client.NewAgent{Name: "bot", Namespace: "app"}))(t)
	return g, g.Client(), bob
}

func TestTheMessageListShowsEachTheirOwn(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g, alice, bob := viewsTeam(t, store)
		ctx := rig.Context(t)
		shared := g.send("api", "bot", "", "across")
		g.send("api", "owner", shared, "aside")
		g.send("api", "web", "", "within")
		g.send("", "web", "", "order")
		g.send("web", "everyone", "", "all")
		rig.Must(bob.Send(ctx, client.NewMessage{To: "bot", Text: "secret"}))(t)
		rig.Must(bob.Being("bot").Send(ctx, client.NewMessage{To: "owner", ThreadID: shared, Text: "whisper"}))(t)

		for _, c := range []struct {
			who         string
			client      *client.Client
			agent, want string
		}{
			{"the admin", alice, "", "all order within aside across"},
			{"the admin", alice, "web", "all order within"},
			{"her agent", alice.Being("api"), "", "all within aside across"},
			{"bob", bob, "", "whisper secret all across"},
			{"his browser", ticketBrowser(t, g.Gateway, bob), "bot", "whisper secret all across"},
		} {
			read := func(p client.Page) (client.List[client.Message], error) { return c.client.Messages(ctx, c.agent, p) }
			relayEqual(t, c.who+" reading "+c.agent, viewsPages(t, 2, read, func(m client.Message) string { return m.Text }), c.want)
		}
		for agent, c := range map[string]*client.Client{"bot": alice, "api": bob, "web": alice.Being("api")} {
			_, err := c.Messages(ctx, agent, client.Page{})
			wantCode(t, err, "not_owner")
		}

		// A name that passes to somebody else brings no history with it.
		rig.Must(bob.RemoveAgent(ctx, "bot"))(t)
		rig.Must(alice.CreateAgent(ctx, client.NewAgent{Name: "bot", Namespace: "app"}))(t)
		relayEqual(t, "the new bot's messages", len(rig.Must(alice.Messages(ctx, "bot", client.Page{}))(t).Items), 0)
	})
}

func TestOnlyItsOwnerSeesHowLongAnAgentsMailHasWaited(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g, alice, bob := viewsTeam(t, store)
		ctx := rig.Context(t)
		g.send("api", "bot", "", "one")
		g.send("api", "bot", "", "two")
		for _, oldest := range rig.Must(bob.Inbox(ctx, "bot", true, client.Page{}))(t).Messages {
			relayEqual(t, "waiting_since", rig.Must(bob.Agent(ctx, "bot"))(t).WaitingSince, oldest.SentAt)
			relayEqual(t, "it is hidden from the admin", rig.Must(alice.Agent(ctx, "bot"))(t).WaitingSince.IsZero(), true)
			rig.Must(bob.MarkDelivered(ctx, "bot", oldest.MessageID))(t)
		}
		relayEqual(t, "it is gone with the mail", rig.Must(bob.Agent(ctx, "bot"))(t).WaitingSince.IsZero(), true)
	})
}

func TestARequestSaysWhoseVoteItAwaits(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g, alice, bob := viewsTeam(t, store)
		ctx := rig.Context(t)
		awaiting := func(a client.Approval, err error) string { return strings.Join(rig.Must(a, err)(t).Awaiting, " ") }
		rig.Must(alice.AddPerson(ctx, client.NewPerson{Name: "carol"}))(t)
		all := []string{"alice", "bob", "carol"}
		relayEqual(t, "without the owner", awaiting(alice.RequestApproval(ctx, client.ApprovalRequest{Title: "Drop", Approvers: all, NotOwner: true})), "bob carol")
		id := rig.Must(g.Client().RequestApproval(ctx, client.ApprovalRequest{Title: "Ship", Approvers: all, Quorum: 2}))(t).ID
		relayEqual(t, "after a vote", awaiting(bob.Approve(ctx, id, "")), "alice carol")
		rig.Must(alice.RemovePerson(ctx, "carol"))(t)
		relayEqual(t, "after a removal", awaiting(bob.Approval(ctx, id)), "alice")
		relayEqual(t, "at the end", awaiting(alice.Approve(ctx, id, "")), "")
	})
}

func TestTheTopologyIsWhatTheRulesComeTo(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g := relayStart(t, rig.Options{Store: store}, "app/api", "app/web", "app-2/cron", "apps/shop", "gone/old")
		c, ctx := g.Client(), rig.Context(t)
		rig.Must(c.RemoveAgent(ctx, "old"))(t)
		for _, rule := range []string{"app * allow", "app apps deny", "apps app ask", "gone app allow"} {
			words := strings.Fields(rule)
			rig.Must(c.SetAccess(ctx, client.Access{Source: words[0], Target: words[1], Action: words[2]}))(t)
		}
		namespaces := viewsPages(t, 1, func(p client.Page) (client.List[client.Namespace], error) {
			page, err := c.Topology(ctx, p)
			return client.List[client.Namespace]{Items: page.Namespaces, Next: page.Next}, err
		}, func(n client.Namespace) string { return fmt.Sprint(n.Name, ":", n.Agents) })
		relayEqual(t, "the namespaces", namespaces, "app-2:1 app:2 apps:1")
		inApp := func(p client.Page) (client.List[client.Agent], error) {
			return c.Agents(ctx, client.AgentFilter{Namespace: "app"}, p)
		}
		relayEqual(t, "the agents of app", viewsPages(t, 1, inApp, func(a client.Agent) string { return a.Name }), "api web")

		links := rig.Must(c.Topology(ctx, client.Page{}))(t).Links
		relayEqual(t, "the links", fmt.Sprint(links), "[{app app-2 allow} {apps app ask}]")
		for _, from := range []string{"api", "cron", "shop"} {
			for _, to := range []string{"api", "cron", "shop"} {
				_, err := c.Send(ctx, client.NewMessage{From: from, To: to, Text: "hello"})
				drawn := slices.Contains(links, client.Access{Source: g.agents[from].Namespace, Target: g.agents[to].Namespace, Action: "allow"})
				relayEqual(t, from+" reaches "+to, err == nil, drawn)
			}
		}
	})
}

func TestTheAuditTrailReadsTheSameBackwards(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		_, alice, bob := viewsTeam(t, store)
		ctx := rig.Context(t)
		for _, c := range []*client.Client{alice, bob, alice, bob} {
			rig.Must(c.Deny(ctx, rig.Must(c.RequestApproval(ctx, client.ApprovalRequest{Title: "Ship"}))(t).ID, ""))(t)
		}
		for _, c := range []*client.Client{alice, bob} {
			for _, kind := range []string{"", "request.denied"} {
				read := func(limit int, newestFirst bool) []string {
					return strings.Fields(viewsPages(t, limit, func(p client.Page) (client.List[client.AuditEntry], error) {
						return c.Audit(ctx, client.AuditFilter{Kind: kind, NewestFirst: newestFirst}, p)
					}, func(e client.AuditEntry) string { return fmt.Sprint(e.Seq) }))
				}
				want := read(100, false)
				slices.Reverse(want)
				for _, limit := range []int{1, 3, 100} {
					if got := read(limit, true); len(got) < 2 || !slices.Equal(got, want) {
						t.Errorf("kind %q, %d to a page: got %v, want %v", kind, limit, got, want)
					}
				}
			}
		}
	})
}

func TestNewsOfTasksReachesOnlyThoseWhoMaySeeThem(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		_, alice, bob := viewsTeam(t, store)
		ctx := rig.Context(t)
		start := relayFollow(t, alice, "")("ready", "").Cursor
		// heard says whether c had tasks.changed before the next mesh.changed.
		heard := func(c *client.Client) (tasks bool) {
			for event, err := range c.Events(ctx, start) {
				if rig.Must(event, err)(t).Type == "mesh.changed" {
					break
				}
				tasks = tasks || event.Type == "tasks.changed"
			}
			return tasks
		}

		rig.Must(bob.CreateTask(ctx, client.NewTask{Name: "his", Description: "d", Prompt: "p", Target: "bot"}))(t)
		rig.Must(alice.SetAccess(ctx, client.Access{Source: "app", Target: "ops", Action: "allow"}))(t)
		relayEqual(t, "its owner heard", heard(bob), true)
		relayEqual(t, "the admin heard", heard(alice), true)
		relayEqual(t, "the admin's agent heard", heard(alice.Being("api")), false)

		start = relayFollow(t, alice, "")("ready", "").Cursor
		rig.Must(alice.CreateTask(ctx, client.NewTask{Name: "hers", Description: "d", Prompt: "p", Target: "api"}))(t)
		rig.Must(alice.Pause(ctx, "all"))(t)
		relayEqual(t, "a teammate heard", heard(bob), false)
	})
}
