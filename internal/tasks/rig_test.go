package tasks_test

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/skill"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/storetest"
	"github.com/coordigent/coordigent/internal/tasks"
	"github.com/coordigent/coordigent/relay"
)

// noticed is long enough for a gateway to see a changed file or task.
const noticed = 3 * time.Second

// world is a store and a gateway on it. Its clock starts at midnight UTC on
// 1 January 2000.
type world struct {
	*gateway

	t         *testing.T
	store     *store.Store
	relay     *relay.Relay
	approvals *approvals.Service
	service   *tasks.Service

	alice, bob, carol people.Caller // alice is the admin
	api, web          people.Caller // bob's agents, in namespace app
}

// gateway is one machine's folder and loops.
type gateway struct {
	w      *world
	home   home.Dir
	folder *tasks.Folder
	stop   func()
}

func inWorld(t *testing.T, story func(*testing.T, *world)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { story(t, newWorld(t, home.Dir(t.TempDir()))) })
}

func newWorld(t *testing.T, dir home.Dir) *world {
	w := &world{t: t, store: storetest.Embedded(t), relay: relay.New(relay.Config{MaxChars: 10, MaxHops: 5, TTL: time.Hour})}
	w.approvals = approvals.New(approvals.Config{DefaultApprovers: []string{"owner"}, DecideFrom: people.Anywhere}, w.relay)
	w.service = tasks.New(w.relay, w.approvals, slog.New(slog.DiscardHandler))
	w.update(func(tx *store.Tx) {
		people.NewTeam(people.Anywhere).Sync(tx, []people.Listed{{Name: "alice"}, {Name: "bob"}, {Name: "carol"}}, "")
		w.alice.Person, _ = people.Named(tx, "alice")
		w.bob.Person, _ = people.Named(tx, "bob")
		w.carol.Person, _ = people.Named(tx, "carol")
	})
	w.api, w.web = w.newAgent("app", "api"), w.newAgent("app", "web")
	for _, name := range []string{"alice", "carol"} {
		do(w, "", func(tx *store.Tx) ([]string, error) { return w.relay.SetWaker(tx, w.bob, relay.All, name, true) })
	}
	w.gateway = w.newGateway(dir)
	return w
}

func (w *world) newGateway(dir home.Dir) *gateway {
	g := &gateway{w: w, home: dir}
	g.start()
	w.t.Cleanup(func() { g.stop() })
	return g
}

func (g *gateway) start() {
	ctx, cancel := context.WithCancel(g.w.t.Context())
	var running sync.WaitGroup
	g.folder, g.stop = g.w.service.Folder(g.w.store, g.home), func() { cancel(); running.Wait() }
	running.Go(func() { g.folder.Run(ctx) })
	running.Go(func() { g.folder.RunSchedule(ctx) })
	pass(noticed)
}

func (g *gateway) path(name string) string { return g.home.Path(tasks.Path(name)) }

// file returns a task's file, or "" if there is none.
func (g *gateway) file(name string) string {
	data, _ := os.ReadFile(g.path(name))
	return string(data)
}

func (g *gateway) save(name, text string) {
	g.w.t.Helper()
	g.w.must(os.MkdirAll(filepath.Dir(g.path(name)), 0o700))
	g.w.must(os.WriteFile(g.path(name), []byte(text), 0o600))
}

func (g *gateway) edit(name, old, with string) {
	g.w.t.Helper()
	has(g.w.t, g.file(name), old)
	g.save(name, strings.Replace(g.file(name), old, with, 1))
}

// byHand is a file as a person would write it.
func byHand(cron string) string {
	return "---\n# mine\ndescription: Tidy\ncron: \"" + cron + "\"\ntarget: api\ncolour: red\n---\nTidy up.\n"
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) update(fn func(*store.Tx)) {
	w.t.Helper()
	w.must(w.store.Update(w.t.Context(), func(tx *store.Tx) error { fn(tx); return nil }))
}

func (w *world) newAgent(namespace, name string) people.Caller {
	agent := do(w, "", func(tx *store.Tx) (relay.Agent, error) {
		return relay.CreateAgent(tx, w.bob, relay.NewAgent{Name: name, Namespace: namespace})
	})
	return people.Caller{Person: w.bob.Person, Agent: string(agent.ID)}
}

// do runs an operation, which must be refused with code, or succeed if that is "".
func do[T any](w *world, code string, op func(*store.Tx) (T, error)) T {
	w.t.Helper()
	result, err := store.Change(w.t.Context(), w.store, op)
	if fault.Code(err) != code || code == "" && err != nil {
		w.t.Fatalf("got %v (%s), want code %q", err, fault.Code(err), code)
	}
	return result
}

func spec(name, cron string) skill.Skill {
	return skill.Skill{Name: name, Description: "Test", Cron: cron, Enabled: true, Target: "api", Prompt: "Run all of the tests."}
}

func (w *world) create(code string, caller people.Caller, s skill.Skill) tasks.Task {
	w.t.Helper()
	return do(w, code, func(tx *store.Tx) (tasks.Task, error) { return w.service.Create(tx, caller, s) })
}

// call does one of get, run, enable, disable and remove.
func (w *world) call(code string, caller people.Caller, verb, name string) tasks.Task {
	w.t.Helper()
	return do(w, code, func(tx *store.Tx) (tasks.Task, error) {
		switch verb {
		case "run":
			return w.service.Run(tx, caller, name)
		case "enable", "disable":
			return w.service.SetEnabled(tx, caller, name, verb == "enable")
		case "remove":
			return w.service.Remove(tx, caller, name)
		}
		t, err := tasks.Get(tx, caller, name)
		return t.Current(tx), err
	})
}

func (w *world) task(name string) tasks.Task {
	w.t.Helper()
	return w.call("", w.alice, "get", name)
}

// take has an agent pick up its waiting mail, and returns the prompts among it.
func (w *world) take(agent people.Caller) (prompts []relay.Message) {
	w.update(func(tx *store.Tx) {
		prompts = nil
		self, _ := relay.Self(tx, agent)
		for _, m := range relay.Inbox(tx, self, true, relay.Page{Limit: 100}).Items {
			if w.relay.MarkDelivered(tx, self, string(m.ID)); m.Kind == relay.Task {
				prompts = append(prompts, m)
			}
		}
	})
	return prompts
}

// gets expects exactly one prompt to be waiting for api.
func (w *world) gets() relay.Message {
	w.t.Helper()
	prompts := w.take(w.api)
	if len(prompts) != 1 {
		w.t.Fatalf("api has %d prompts, want one", len(prompts))
	}
	return prompts[0]
}

func (w *world) getsNothing() {
	w.t.Helper()
	equal(w.t, "prompts", len(w.take(w.api)), 0)
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func has(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Fatalf("%q is missing from %q", word, text)
		}
	}
}
