package platformtest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/internal/standin"
)

// patience bounds every wait. Only a failing test uses it up.
const patience = 30 * time.Second

// Rig is a platform wired to a stand-in that has one person in it. A platform's
// own tests can use it too.
type Rig struct {
	Platform adapters.Platform
	Server   standin.Server
	Sink     *Sink
	User     string // also their private chat
	URL      string // where the platform is served, if it is an http.Handler

	t        *testing.T
	subject  Subject
	settings map[string]string
	told     record // all that the platform logged or reported
}

// NewRig makes a rig that is not yet listening. When the test ends it checks for
// violations and leaked secrets.
func NewRig(t *testing.T, subject Subject) *Rig {
	t.Helper()
	server, err := subject.NewServer()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	web := httptest.NewUnstartedServer(http.NotFoundHandler())
	t.Cleanup(web.Close)
	r := &Rig{
		Server: server, Sink: &Sink{}, User: server.NewUser("Alice"), URL: "http://" + web.Listener.Addr().String(),
		t: t, subject: subject,
	}
	r.settings = server.Settings(r.URL)
	r.Platform = r.newPlatform(r.settings)
	if handler, ok := r.Platform.(http.Handler); ok {
		web.Config.Handler = handler
	}
	web.Start()
	t.Cleanup(r.audit)
	return r
}

func (r *Rig) newPlatform(settings map[string]string) adapters.Platform {
	log := slog.New(slog.NewTextHandler(&r.told, &slog.HandlerOptions{Level: slog.LevelDebug}))
	platform, err := r.subject.NewPlatform(settings, log)
	if err != nil {
		r.t.Fatal(err)
	}
	return platform
}

// spoilTokens swaps the platform for one whose tokens are wrong, but still hold
// the right ones for audit to look for.
func (r *Rig) spoilTokens() {
	settings := maps.Clone(r.settings)
	for name := range settings {
		if strings.HasSuffix(name, "_TOKEN") {
			settings[name] += "x"
		}
	}
	r.Platform = r.newPlatform(settings)
}

func (r *Rig) audit() {
	for _, violation := range r.Server.Violations() {
		r.t.Errorf("the server refused a call: %s", violation)
	}
	told := r.told.String() + fmt.Sprint(r.Sink.Downs())
	for name, value := range r.settings {
		if (strings.HasSuffix(name, "_TOKEN") || strings.HasSuffix(name, "_SECRET")) && strings.Contains(told, value) {
			r.t.Errorf("%s was logged or reported", name)
		}
	}
	if r.t.Failed() {
		r.t.Logf("log:\n%s\nchat:\n%s", r.told.String(), r.Server.Transcript())
	}
}

// Listen starts the platform. stop, which also runs when the test ends, fails
// the test unless Listen lasted until then and now returns.
func (r *Rig) Listen() (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(r.t.Context()))
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer r.Platform.Receive(ctx, r.Sink)()
		r.Platform.Listen(ctx, r.Sink)
		if ctx.Err() == nil {
			r.t.Error("Listen returned before its context ended")
		}
	}()
	stop = sync.OnceFunc(func() {
		cancel()
		select {
		case <-done:
		case <-time.After(patience):
			r.t.Error("Listen outlived its context")
		}
	})
	r.t.Cleanup(stop)
	return stop
}

// GoLive is Listen, and then waits until the platform is live.
func (r *Rig) GoLive() (stop func()) {
	r.t.Helper()
	stop = r.Listen()
	r.Until("the platform is live", r.Sink.IsLive)
	return stop
}

// Until waits for a condition, and ends the test if it never holds.
func (r *Rig) Until(what string, holds func() bool) {
	r.t.Helper()
	tick, deadline := time.Tick(2*time.Millisecond), time.After(patience)
	for !holds() {
		select {
		case <-tick:
		case <-deadline:
			r.t.Fatalf("gave up waiting until %s; handled: %+v", what, r.Sink.Events())
		}
	}
}

// Event waits for the nth event handled, counting from 1.
func (r *Rig) Event(n int) adapters.Event {
	r.t.Helper()
	r.Until(fmt.Sprintf("event %d is handled", n), func() bool { return len(r.Sink.Events()) >= n })
	return r.Sink.Events()[n-1]
}

// Acknowledged waits until the server has nothing left to deliver.
func (r *Rig) Acknowledged() {
	r.t.Helper()
	r.Until("every event is acknowledged", func() bool { return r.Server.Unacknowledged() == 0 })
}

// Post sends a message that must succeed, and returns it as people see it.
func (r *Rig) Post(at adapters.Place, content adapters.Content) standin.Message {
	r.t.Helper()
	id, err := r.Platform.Post(r.t.Context(), adapters.Post{Place: at, Content: content})
	if err != nil {
		r.t.Fatalf("post: %v", err)
	}
	return r.Seen(at.Chat, id)
}

// Seen returns a message as people see it now.
func (r *Rig) Seen(chat string, id adapters.MessageID) standin.Message {
	r.t.Helper()
	m, ok := r.Server.Transcript().Get(chat, string(id))
	if !ok {
		r.t.Fatalf("chat %s has no message %q", chat, id)
	}
	return m
}

// Pace leaves a chat alone for as long as the platform asks between two calls.
// The server's rate limit thereby tests that figure.
func (r *Rig) Pace(chat string) { <-time.After(r.Platform.Pace(chat)) }

// Failure ends the test unless err is a failure of the given kind.
func (r *Rig) Failure(err error, kind adapters.FailureKind) *adapters.Failure {
	r.t.Helper()
	failure, ok := errors.AsType[*adapters.Failure](err)
	if !ok {
		r.t.Fatalf("got %v, want a Failure", err)
	}
	fmt.Fprintf(&r.told, "%v %+v\n", err, *failure)
	if failure.Kind != kind {
		r.t.Fatalf("got %+v, want kind %d", *failure, kind)
	}
	if !strings.Contains(strings.ToLower(failure.Cause), r.Platform.Name()) {
		r.t.Errorf("the cause %q does not name the platform", failure.Cause)
	}
	if kind == adapters.Blocked && failure.Fix == "" {
		r.t.Errorf("%q comes with no fix", failure.Cause)
	}
	return failure
}

// record is a text that many goroutines write.
type record struct {
	mu   sync.Mutex
	text strings.Builder
}

func (r *record) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.text.Write(p)
}

func (r *record) String() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.text.String()
}
