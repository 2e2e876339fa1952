package approvals_test

import (
	"context"
	"log/slog"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/storetest"
	"github.com/coordigent/coordigent/relay"
)

const attempt, rival = "attempt-0123456789", "another-0123456789"

var migration = approvals.Action{Text: "./migrate.sh", Dir: "/srv", Scripts: []approvals.Script{{Path: "migrate.sh", SHA256: "aa"}}}

// desk is a service on a real store, with a fake clock.
type desk struct {
	t       *testing.T
	store   *store.Store
	relay   *relay.Relay
	service *approvals.Service
	// stopDeadlines is a stall of the process that runDeadlines ends.
	stopDeadlines func()

	alice, bob, agent people.Caller // the agent is alice's
}

func atDesk(t *testing.T, from people.DecideFrom, story func(*testing.T, *desk)) {
	atDeskWith(t, approvals.Config{DefaultApprovers: []string{"owner"}, DecideFrom: from}, story)
}

func atDeskWith(t *testing.T, config approvals.Config, story func(*testing.T, *desk)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		d := &desk{t: t, store: storetest.Embedded(t), relay: relay.New(relay.Config{MaxChars: 100, MaxHops: 5, TTL: time.Hour})}
		d.service = approvals.New(config, d.relay)
		d.update(func(tx *store.Tx) {
			people.NewTeam(people.Anywhere).Sync(tx, []people.Listed{{Name: "alice"}, {Name: "bob"}}, "")
			d.alice.Via, d.bob.Via = people.ViaAPI, people.ViaAPI
			d.alice.Person, _ = people.Named(tx, "alice")
			d.bob.Person, _ = people.Named(tx, "bob")
		})
		d.agent = d.newAgent("api")
		d.runDeadlines()
		defer func() { d.stopDeadlines() }()
		story(t, d)
	})
}

func (d *desk) runDeadlines() {
	ctx, cancel := context.WithCancel(d.t.Context())
	var running sync.WaitGroup
	running.Go(func() { d.service.RunDeadlines(ctx, d.store, slog.New(slog.DiscardHandler)) })
	d.stopDeadlines = func() { cancel(); running.Wait() }
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (d *desk) update(fn func(*store.Tx)) {
	d.t.Helper()
	if err := d.store.Update(d.t.Context(), func(tx *store.Tx) error { fn(tx); return nil }); err != nil {
		d.t.Fatal(err)
	}
}

func (d *desk) newAgent(name string) people.Caller {
	caller := d.alice
	d.update(func(tx *store.Tx) {
		agent, err := relay.CreateAgent(tx, d.alice, relay.NewAgent{Name: name})
		if caller.Agent = string(agent.ID); err != nil {
			d.t.Error(err)
		}
	})
	return caller
}

// do runs an operation, which must be refused with code, or succeed if that is "".
func (d *desk) do(code string, op func(*store.Tx) (approvals.Request, error)) approvals.Request {
	d.t.Helper()
	r, err := store.Change(d.t.Context(), d.store, op)
	if fault.Code(err) != code || code == "" && err != nil {
		d.t.Fatalf("got %v (%s), want code %q", err, fault.Code(err), code)
	}
	return r
}

func (d *desk) create(code string, caller people.Caller, spec approvals.Spec) approvals.Request {
	d.t.Helper()
	return d.do(code, func(tx *store.Tx) (approvals.Request, error) { return d.service.Create(tx, caller, spec) })
}

// ask has the agent ask for the migration.
func (d *desk) ask(life time.Duration) approvals.Request {
	d.t.Helper()
	return d.create("", d.agent, approvals.Spec{Title: "Migrate", Action: migration, Life: life})
}

func (d *desk) decide(code string, caller people.Caller, r approvals.Request, decision approvals.Decision) approvals.Request {
	d.t.Helper()
	return d.do(code, func(tx *store.Tx) (approvals.Request, error) { return d.service.Decide(tx, caller, r.ID, decision) })
}

func (d *desk) approved(life time.Duration) approvals.Request {
	d.t.Helper()
	return d.decide("", d.alice, d.ask(life), approvals.Decision{Approve: true})
}

func (d *desk) spend(code string, caller people.Caller, r approvals.Request, action approvals.Action, secret string) {
	d.t.Helper()
	d.do(code, func(tx *store.Tx) (approvals.Request, error) {
		return d.service.Spend(tx, caller, r.ID, action, secret)
	})
}

func (d *desk) expect(r approvals.Request, status approvals.Status) approvals.Request {
	d.t.Helper()
	d.update(func(tx *store.Tx) { r, _ = approvals.Load(tx, r.ID) })
	if r.Status != status {
		d.t.Fatalf("the request is %s, want %s", r.Status, status)
	}
	return r
}
