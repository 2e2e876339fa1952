package slack

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/standin"
	"github.com/coordigent/coordigent/internal/standin/slacksim"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patience only bounds a test that is failing.
const patience = 30 * time.Second

// rig is a bot, a stand-in, and between them a proxy on which a test can
// replace any method. It is also the bot's sink.
type rig struct {
	t       *testing.T
	sim     *slacksim.Server
	bot     *Bot
	alice   string
	channel string

	events chan adapters.Event
	lives  chan struct{}
	downs  chan adapters.Finding

	mu       sync.Mutex
	log      bytes.Buffer
	replaced map[string]http.HandlerFunc
	calls    map[string]int
	threads  []adapters.OpenThread
	handle   func(adapters.Event) (adapters.Content, error)
}

func newRig(t *testing.T, options slacksim.Options, adjust ...func(*Config)) *rig {
	t.Helper()
	sim, err := slacksim.New(options)
	must(t, err)
	r := &rig{
		t: t, sim: sim, alice: sim.NewUser("alice"), channel: sim.NewGroup("ops"),
		events: make(chan adapters.Event, 1000), lives: make(chan struct{}, 1000), downs: make(chan adapters.Finding, 1000),
		replaced: map[string]http.HandlerFunc{}, calls: map[string]int{},
	}
	proxy := httptest.NewServer(r.proxy())
	cfg := Config{BotToken: sim.BotToken(), AppToken: sim.AppToken(), APIURL: proxy.URL + "/api", Log: slog.New(slog.NewTextHandler(r, nil))}
	if options.HTTP {
		cfg.AppToken, cfg.SigningSecret = "", sim.SigningSecret()
	}
	for _, f := range adjust {
		f(&cfg)
	}
	r.bot, err = New(cfg)
	must(t, err)
	gateway := httptest.NewServer(r.bot)
	sim.Settings(gateway.URL)
	t.Cleanup(func() {
		sim.Close()
		gateway.Close()
		proxy.Close()
		if broken := sim.Violations(); len(broken) > 0 {
			t.Errorf("broke Slack's rules: %q", broken)
		}
		r.noSecretIn(r.log.String())
	})
	return r
}

func (r *rig) proxy() http.Handler {
	target, err := url.Parse(strings.TrimSuffix(r.sim.URL(), "/api/"))
	must(r.t, err)
	onward := httputil.NewSingleHostReverseProxy(target)
	onward.Transport = &http.Transport{DisableKeepAlives: true}
	onward.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	return http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		method := path.Base(req.URL.Path)
		r.mu.Lock()
		r.calls[method]++
		replacement := r.replaced[method]
		r.mu.Unlock()
		if replacement != nil {
			replacement(w, req)
		} else {
			onward.ServeHTTP(w, req)
		}
	})
}

// replace answers method with h, or as the stand-in does if h is nil.
func (r *rig) replace(method string, h http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.replaced[method] = h
}

func (r *rig) callsTo(method string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.calls[method]
}

func answering(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, body)
	}
}

func refusing(code string) http.HandlerFunc {
	return answering(`{"ok":false,"error":"` + code + `"}`)
}

// start runs Listen until the test ends.
func (r *rig) start() {
	var running sync.WaitGroup
	running.Go(r.bot.Receive(r.t.Context(), r))
	running.Go(func() { r.bot.Listen(r.t.Context(), r) })
	r.t.Cleanup(running.Wait)
}

// listen also waits for the bot to be live.
func (r *rig) listen() *rig {
	r.t.Helper()
	r.start()
	next(r.t, r.lives)
	return r
}

func (r *rig) watch(threads ...adapters.OpenThread) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.threads = threads
}

func (r *rig) onEvent(handle func(adapters.Event) (adapters.Content, error)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.handle = handle
}

func (r *rig) Handle(_ context.Context, event adapters.Event) (answer adapters.Content, err error) {
	r.mu.Lock()
	handle := r.handle
	r.mu.Unlock()
	if handle != nil {
		answer, err = handle(event)
	}
	if err == nil {
		r.events <- event
	}
	return answer, err
}

func (r *rig) OpenThreads(context.Context) ([]adapters.OpenThread, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.threads, nil
}

func (r *rig) Live()                     { r.lives <- struct{}{} }
func (r *rig) Down(why adapters.Finding) { r.downs <- why }

// Write takes the bot's log.
func (r *rig) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.Write(p)
}

func (r *rig) noSecretIn(text string) {
	r.t.Helper()
	for _, secret := range []string{r.sim.BotToken(), r.sim.AppToken(), r.sim.SigningSecret(), "ticket="} {
		if strings.Contains(text, secret) {
			r.t.Errorf("a secret is in %q", text)
		}
	}
}

var card = adapters.Content{
	Text: richtext.Text("Drop users.fax?"),
	Buttons: [][]adapters.Button{{
		{Label: "Approve", Verb: adapters.VerbApprove, Ref: "req-1"},
		{Label: "Deny", Verb: adapters.VerbDeny, Ref: "req-1"},
	}},
}

// post returns the message as people see it.
func (r *rig) post(chat string, content adapters.Content) standin.Message {
	r.t.Helper()
	id, err := r.bot.Post(r.t.Context(), adapters.Post{Place: adapters.Place{Chat: chat}, Content: content})
	must(r.t, err)
	return r.await(func(m standin.Message) bool { return m.ID == string(id) })
}

func (r *rig) await(match func(standin.Message) bool) standin.Message {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), patience)
	defer cancel()
	m, err := r.sim.Transcript().Await(ctx, match)
	must(r.t, err)
	return m
}

// reply has alice write in the thread of root.
func (r *rig) reply(root standin.Message, text string) standin.Message {
	return r.sim.Say(standin.Say{User: r.alice, Chat: root.Chat, Text: text, ReplyTo: &root})
}

// deliver sends the bot a correctly signed request.
func (r *rig) deliver(path, body string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	r.bot.ServeHTTP(w, signedRequest(path, body, r.sim.SigningSecret(), time.Now()))
	return w
}

func signedRequest(path, body, secret string, at time.Time) *http.Request {
	stamp := strconv.FormatInt(at.Unix(), 10)
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte("v0:" + stamp + ":" + body))
	req := httptest.NewRequest(http.MethodPost, path, strings.NewReader(body))
	req.Header.Set("X-Slack-Request-Timestamp", stamp)
	req.Header.Set("X-Slack-Signature", fmt.Sprintf("v0=%x", mac.Sum(nil)))
	return req
}

var (
	overSocket = slacksim.Options{}
	overHTTP   = slacksim.Options{HTTP: true}
)

func onBothTransports(t *testing.T, test func(*testing.T, *rig)) {
	t.Helper()
	for name, options := range map[string]slacksim.Options{"socket": overSocket, "http": overHTTP} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newRig(t, options))
		})
	}
}
