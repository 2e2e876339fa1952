package adapters

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/lease"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/storetest"
	"github.com/coordigent/coordigent/internal/timers"
	"github.com/coordigent/coordigent/relay"
)

// The people and the shared chat of a world, on every platform. A person's id
// also names their private chat. Mallory is not paired.
const (
	alice, bob, mallory = "1", "2", "3"
	group               = "100"
)

// setting chooses a world. The zero value is Telegram, with private cards.
type setting struct {
	platforms []string
	shared    bool // cards go to the group
	mirror    []string
	unpaired  bool // nobody has an account
}

// world is a hub on a real store, with platforms in memory and a fake clock.
type world struct {
	*memoryChat // the first platform

	t        *testing.T
	setting  setting
	chats    []*memoryChat
	store    *store.Store
	relay    *relay.Relay
	requests *approvals.Service
	hub      *Hub
	stop     func()
}

// inWorld runs a story in parallel with others, in a bubble of its own.
func inWorld(t *testing.T, s setting, story func(t *testing.T, w *world)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		w := &world{t: t, setting: s, store: storetest.Embedded(t)}
		if len(s.platforms) == 0 {
			s.platforms = []string{people.Telegram}
		}
		roster := []people.Listed{{Name: "alice"}, {Name: "bob"}}
		for _, name := range s.platforms {
			w.chats = append(w.chats, &memoryChat{t: t, name: name})
			for i, user := range []string{alice, bob} {
				if !s.unpaired {
					roster[i].Accounts = append(roster[i].Accounts, people.Account{Platform: name, User: user, Source: people.FromSettings})
				}
			}
		}
		w.memoryChat = w.chats[0]
		w.update(func(tx *store.Tx) error { people.NewTeam(people.Anywhere).Sync(tx, roster, ""); return nil })
		w.start()
		defer func() { w.stop() }()
		story(t, w)
	})
}

// start is the start of a gateway; after stop, it is a restart.
func (w *world) start() { w.startWith(lease.Sole(w.store)) }

func (w *world) startWith(claim *lease.Lease) {
	log := slog.New(slog.DiscardHandler)
	w.relay = relay.New(relay.Config{Org: "local", MaxChars: 20_000, MaxHops: 5, TTL: time.Hour})
	w.requests = approvals.New(approvals.Config{DefaultApprovers: []string{"owner"}, DecideFrom: people.Anywhere}, w.relay)
	config := Config{Team: people.NewTeam(people.Anywhere), Store: w.store, Relay: w.relay, Approvals: w.requests, Mirror: w.setting.mirror, Log: log}
	for _, chat := range w.chats {
		connection := Connection{Platform: chat}
		if w.setting.shared {
			connection.SharedChat = group
		}
		config.Platforms = append(config.Platforms, connection)
	}
	w.hub = New(config)
	w.lead(claim)
}

func (w *world) lead(claim *lease.Lease) {
	log := w.hub.Log
	ctx, cancel := context.WithCancel(w.t.Context())
	var running sync.WaitGroup
	running.Go(func() { claim.Run(ctx, w.hub.Lead) })
	running.Go(func() { w.requests.RunDeadlines(ctx, w.store, log) })
	running.Go(func() { timers.RunForgetting(ctx, w.store, log) })
	w.stop = func() { cancel(); running.Wait() }
	synctest.Wait()
}

// pass lets fake time go by, and everything that it brings about happen.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// settle is long enough for a few posts, and far from any deadline.
func settle() { pass(time.Second) }

func (w *world) update(fn func(*store.Tx) error) {
	w.t.Helper()
	if err := w.store.Update(w.t.Context(), fn); err != nil {
		w.t.Fatal(err)
	}
}

func callerNamed(tx *store.Tx, name string) people.Caller {
	person, _ := people.Named(tx, name)
	return people.Caller{Person: person, Via: people.ViaAPI}
}

// ask has a job of alice's make a request, and gives its card time to appear.
func (w *world) ask(spec approvals.Spec) (r approvals.Request) {
	w.t.Helper()
	w.update(func(tx *store.Tx) (err error) {
		r, err = w.requests.Create(tx, callerNamed(tx, "alice"), spec)
		return err
	})
	settle()
	return r
}

// askFor makes a request to run a command, and returns it with its card.
func (w *world) askFor(title string) (approvals.Request, shown) {
	w.t.Helper()
	r := w.ask(approvals.Spec{Title: title, Action: approvals.Action{Text: "./run.sh"}, Life: time.Hour})
	return r, w.only("Approval needed: " + title)
}

// current returns a request as it stands.
func (w *world) current(r approvals.Request) approvals.Request {
	w.t.Helper()
	w.update(func(tx *store.Tx) error { r, _ = approvals.Load(tx, r.ID); return nil })
	return r
}

func (w *world) expect(r approvals.Request, status approvals.Status) approvals.Request {
	w.t.Helper()
	if r = w.current(r); r.Status != status {
		w.t.Fatalf("%q is %s, want %s\n%s", r.Title, r.Status, status, w.memoryChat)
	}
	return r
}

// inbox returns what an agent has been sent.
func (w *world) inbox(of relay.Party) (list []relay.Message) {
	w.t.Helper()
	w.update(func(tx *store.Tx) error { list = relay.Inbox(tx, of, false, relay.Page{Limit: 100}).Items; return nil })
	return list
}

// shown is a message in a memoryChat.
type shown struct {
	Place

	id      MessageID
	from    string // "" for the bot
	text    string
	buttons []Button
	file    string
	receipt Receipt
	at      time.Time
	deleted bool
}

// memoryChat is a Platform. Named Slack, it puts replies in threads.
type memoryChat struct {
	t    *testing.T
	name string

	mu       sync.Mutex
	sink     Sink
	messages []shown
	events   int
	// late keeps Listen from saying that it has caught up.
	late bool
	// around, if set, stands in for each post, edit and attachment. It can
	// call do, which has the effect, and it returns what the hub is told.
	around func(chat string, do func()) error
}

func (c *memoryChat) Name() string                               { return c.name }
func (c *memoryChat) Account() string                            { return "" }
func (c *memoryChat) Pace(string) time.Duration                  { return 100 * time.Millisecond }
func (c *memoryChat) Check(context.Context) []Finding            { return nil }
func (c *memoryChat) Command(text string) string                 { return "/" + text }
func (c *memoryChat) PairingLink(context.Context, string) string { return "" }

func (c *memoryChat) OpenTopic(context.Context, string, string) (MessageID, error) { return "", nil }

func (c *memoryChat) Receive(context.Context, Sink) func() { return func() {} }

func (c *memoryChat) Listen(ctx context.Context, sink Sink) {
	c.mu.Lock()
	c.sink = sink
	late := c.late
	c.mu.Unlock()
	if !late {
		sink.Live()
	}
	<-ctx.Done()
}

func (c *memoryChat) intercept(around func(chat string, do func()) error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.around = around
}

func (c *memoryChat) call(chat string, content Content, do func()) error {
	if !content.Text.Fits() {
		c.t.Errorf("the hub sent a text that does not fit: %.200q", content.Text)
	}
	locked := func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		do()
	}
	c.mu.Lock()
	around := c.around
	c.mu.Unlock()
	if around != nil {
		return around(chat, locked)
	}
	locked()
	return nil
}

func (c *memoryChat) add(m shown) shown {
	m.id, m.at = MessageID(strconv.Itoa(len(c.messages)+1)), time.Now()
	if c.name == people.Slack {
		m.Thread = cmp.Or(m.Thread, m.ReplyTo)
	}
	c.messages = append(c.messages, m)
	return m
}

func (c *memoryChat) at(id MessageID) *shown {
	return &c.messages[slices.IndexFunc(c.messages, func(m shown) bool { return m.id == id })]
}

func (c *memoryChat) Post(_ context.Context, post Post) (id MessageID, err error) {
	err = c.call(post.Chat, post.Content, func() {
		id = c.add(shown{Place: post.Place, text: post.Text.String(), buttons: slices.Concat(post.Buttons...)}).id
	})
	if err != nil {
		return "", err
	}
	return id, nil
}

func (c *memoryChat) Edit(_ context.Context, chat string, id MessageID, content Content) (gone error) {
	err := c.call(chat, content, func() {
		if m := c.at(id); m.deleted {
			gone = &Failure{Kind: Gone, Cause: "no such message"}
		} else {
			m.text, m.buttons = content.Text.String(), slices.Concat(content.Buttons...)
		}
	})
	return cmp.Or(err, gone)
}

func (c *memoryChat) Attach(_ context.Context, at Place, name string, data []byte) (id MessageID, err error) {
	err = c.call(at.Chat, Content{}, func() { id = c.add(shown{Place: at, text: name, file: string(data)}).id })
	return id, err
}

func (c *memoryChat) React(_ context.Context, _ string, id MessageID, receipt Receipt) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.at(id).receipt = receipt
	return nil
}

// typed adds a person's message, and returns its event for the test to deliver.
func (c *memoryChat) typed(user, chat string, parent *shown, text string) Event {
	c.mu.Lock()
	defer c.mu.Unlock()
	m := shown{Place: Place{Chat: chat}, from: user, text: text}
	if parent != nil {
		m.Thread, m.ReplyTo = parent.Thread, parent.id
	}
	m = c.add(m)
	event := Event{
		ID: "message-" + string(m.id), Kind: Message, Chat: chat, Private: chat == user, User: user,
		Message: m.id, Thread: m.Thread, At: m.at, Origin: Typed, Text: text,
	}
	if parent != nil {
		target := *c.at(cmp.Or(m.Thread, m.ReplyTo))
		if event.Parent = (&Parent{ID: target.id, Ours: target.from == ""}); event.Parent.Ours {
			event.Parent.Buttons = func(context.Context) ([]Button, error) { return target.buttons, nil }
		}
	}
	return event
}

// deliver has the hub handle an event, and returns all that the bot said to it.
func (c *memoryChat) deliver(event Event) string {
	c.t.Helper()
	c.mu.Lock()
	sink, before := c.sink, len(c.messages)
	c.mu.Unlock()
	answer, err := sink.Handle(c.t.Context(), event)
	if err != nil {
		c.t.Fatal(err)
	}
	settle()
	said := []string{answer.Text.String()}
	for _, m := range c.all()[before:] {
		said = append(said, m.text)
	}
	return strings.TrimSpace(strings.Join(said, "\n"))
}

func (c *memoryChat) say(user, chat, text string) string {
	c.t.Helper()
	return c.deliver(c.typed(user, chat, nil, text))
}

func (c *memoryChat) reply(user string, to shown, text string) string {
	c.t.Helper()
	return c.deliver(c.typed(user, to.Chat, &to, text))
}

// tap presses a button as m showed it.
func (c *memoryChat) tap(user string, m shown, label string) string {
	c.t.Helper()
	i := slices.IndexFunc(m.buttons, func(b Button) bool { return b.Label == label })
	if i < 0 {
		c.t.Fatalf("no button %q under %q", label, m.text)
	}
	c.events++
	return c.deliver(Event{
		ID: fmt.Sprint("tap-", c.events), Kind: Tap, Chat: m.Chat, Private: m.Chat == user, User: user,
		Message: m.id, Origin: Typed, Verb: m.buttons[i].Verb, Ref: m.buttons[i].Ref,
	})
}

func (c *memoryChat) remove(m shown) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.at(m.id).deleted = true
}

func (c *memoryChat) all() []shown {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.messages)
}

// showing returns the bot's messages that hold text.
func (c *memoryChat) showing(text string) []shown {
	return slices.DeleteFunc(c.all(), func(m shown) bool { return m.from != "" || m.deleted || !strings.Contains(m.text, text) })
}

// only returns the one message of the bot's that holds text.
func (c *memoryChat) only(text string) shown {
	c.t.Helper()
	found := c.showing(text)
	if len(found) != 1 {
		c.t.Fatalf("%d messages hold %q, want 1\n%s", len(found), text, c)
	}
	return found[0]
}

// fresh returns a message as it stands.
func (c *memoryChat) fresh(m shown) shown {
	c.mu.Lock()
	defer c.mu.Unlock()
	return *c.at(m.id)
}

func (c *memoryChat) String() string {
	var s strings.Builder
	for _, m := range c.all() {
		fmt.Fprintf(&s, "%s %+v from %q: %.300q\n", m.id, m.Place, m.from, m.text)
	}
	return s.String()
}

func holds(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%.600q lacks %q", text, word)
		}
	}
}
