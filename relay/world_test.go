package relay_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/storetest"
	"github.com/coordigent/coordigent/relay"
)

var everything = relay.Page{Limit: 1000}

// world is a relay with the default limits, on a simulated clock. Alice is the
// admin, and owns the agents unless a test says otherwise.
type world struct {
	t          *testing.T
	store      *store.Store
	relay      *relay.Relay
	alice, bob people.Caller
}

func inWorld(t *testing.T, test func(w *world)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		w := &world{t: t, store: storetest.Embedded(t), relay: relay.New(relay.Config{
			Org: "Acme", MaxChars: 2048, Rate: relay.Rate{Count: 10, Window: 10 * time.Minute}, MaxHops: 5, TTL: time.Hour,
		})}
		w.do(func(tx *store.Tx) {
			people.NewTeam(people.Anywhere).Sync(tx, []people.Listed{{Name: "alice"}, {Name: "bob"}}, "")
		})
		w.do(func(tx *store.Tx) {
			w.alice.Person, _ = people.Named(tx, "alice")
			w.bob.Person, _ = people.Named(tx, "bob")
		})
		test(w)
	})
}

func try[T any](w *world, fn func(*store.Tx) (T, error)) (T, error) {
	return store.Change(w.t.Context(), w.store, fn)
}

func must[T any](w *world, fn func(*store.Tx) (T, error)) T {
	w.t.Helper()
	value, err := try(w, fn)
	if err != nil {
		w.t.Fatal(err)
	}
	return value
}

func (w *world) do(fn func(*store.Tx)) {
	w.t.Helper()
	must(w, func(tx *store.Tx) (bool, error) { fn(tx); return true, nil })
}

// agent registers alice's "namespace/name", and returns it as a caller.
func (w *world) agent(name string) people.Caller { return w.agentOf(w.alice, name, "") }

func (w *world) agentOf(owner people.Caller, name, username string) people.Caller {
	w.t.Helper()
	namespace, name, _ := strings.Cut(name, "/")
	agent := must(w, func(tx *store.Tx) (relay.Agent, error) {
		return relay.CreateAgent(tx, owner, relay.NewAgent{Name: name, Namespace: namespace, Username: username})
	})
	return people.Caller{Person: owner.Person, Agent: string(agent.ID)}
}

func (w *world) end(agent people.Caller) {
	w.do(func(tx *store.Tx) { w.relay.End(tx, relay.AgentID(agent.Agent)) })
}

func (w *world) rule(source, target string, allow bool) {
	w.t.Helper()
	must(w, func(tx *store.Tx) (relay.Rule, error) {
		return relay.SetRule(tx, w.alice, relay.Rule{Source: source, Target: target, Allow: allow})
	})
}

func (w *world) trySend(from people.Caller, d relay.Draft) (relay.Message, error) {
	d.Text = cmp.Or(d.Text, "hello")
	return try(w, func(tx *store.Tx) (relay.Message, error) { return w.relay.Send(tx, from, d) })
}

func (w *world) send(from people.Caller, d relay.Draft) relay.Message {
	w.t.Helper()
	m, err := w.trySend(from, d)
	if err != nil {
		w.t.Fatalf("sending %+v: %v", d, err)
	}
	return m
}

// refuse expects a draft to be refused with a code, in all of words.
func (w *world) refuse(from people.Caller, d relay.Draft, code string, words ...string) fault.Error {
	w.t.Helper()
	_, err := w.trySend(from, d)
	return w.refused(err, code, words...)
}

func (w *world) refused(err error, code string, words ...string) fault.Error {
	w.t.Helper()
	refusal, ok := fault.As(err)
	if !ok || refusal.Code != code || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(refusal.Message, word) }) {
		w.t.Fatalf("got %v (%s), want %s with %q", err, fault.Code(err), code, words)
	}
	return *refusal
}

func (w *world) party(c people.Caller) relay.Party {
	return must(w, func(tx *store.Tx) (relay.Party, error) { return relay.Self(tx, c) })
}

func (w *world) inbox(of people.Caller) (list []relay.Message) {
	party := w.party(of)
	w.do(func(tx *store.Tx) { list = relay.Inbox(tx, party, false, everything).Items })
	return list
}

func (w *world) deliver(to people.Caller, ids ...relay.MessageID) (marked int) {
	party, texts := w.party(to), []string{}
	for _, id := range ids {
		texts = append(texts, string(id))
	}
	w.do(func(tx *store.Tx) { marked = w.relay.MarkDelivered(tx, party, texts...) })
	return marked
}

func (w *world) sees(c people.Caller, m relay.Message) bool {
	_, err := try(w, func(tx *store.Tx) (relay.Message, error) { return relay.GetMessage(tx, c, m.ID) })
	return err == nil
}

func equal[T comparable](w *world, what string, got, want T) {
	w.t.Helper()
	if got != want {
		w.t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func texts(list []relay.Message) string {
	var all []string
	for _, m := range list {
		all = append(all, m.Text)
	}
	return strings.Join(all, " ")
}

func to(address string) relay.Draft  { return relay.Draft{To: address} }
func on(m relay.Message) relay.Draft { return relay.Draft{Thread: m.Thread} }

func byHand(agent people.Caller) people.Caller {
	agent.OnBehalf = true
	return agent
}

func inChat(person people.Caller) people.Caller {
	person.Via = people.Slack
	return person
}
