package telegram

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"sync"
	"testing"
	"time"

	"github.com/coordigent/coordigent/adapters/platformtest"
)

const testToken = "42:not-a-real-token"

// answer is an HTTP status and a body.
type answer struct {
	status int
	body   string
}

func success(result string) answer {
	return answer{http.StatusOK, `{"ok":true,"result":` + result + `}`}
}

var gateBot = success(`{"id":42,"is_bot":true,"username":"gate_bot"}`)

// script is a server for what the stand-in would never do. It gives each
// method its answers in turn, repeating the last, and has no other method.
type script struct {
	mu      sync.Mutex
	answers map[string][]answer
	calls   map[string][]url.Values
}

func scripted(t *testing.T, config Config, answers map[string][]answer) (*Bot, *script) {
	t.Helper()
	s := &script{answers: answers, calls: map[string][]url.Values{}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	config.Token, config.APIURL = testToken, server.URL
	bot, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	hurry(bot)
	return bot, s
}

func (s *script) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_ = r.ParseMultipartForm(1 << 20) // it reads a plain form too, and then reports it
	s.mu.Lock()
	defer s.mu.Unlock()
	method, a := path.Base(r.URL.Path), answer{http.StatusNotFound, "no such page"}
	if all := s.answers[method]; len(all) > 0 {
		a = all[min(len(s.calls[method]), len(all)-1)]
	}
	s.calls[method] = append(s.calls[method], r.Form)
	w.WriteHeader(a.status)
	_, _ = io.WriteString(w, a.body)
}

// sent returns one parameter of each call of a method.
func (s *script) sent(method, param string) (values []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, call := range s.calls[method] {
		values = append(values, call.Get(param))
	}
	return values
}

func listen(t *testing.T, bot *Bot, sink *platformtest.Sink) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(bot.Receive(ctx, sink))
	running.Go(func() { bot.Listen(ctx, sink) })
	t.Cleanup(running.Wait)
	return func() {
		cancel()
		running.Wait()
	}
}

func until(t *testing.T, holds func() bool) {
	t.Helper()
	tick, deadline := time.Tick(2*time.Millisecond), time.After(30*time.Second)
	for !holds() {
		select {
		case <-tick:
		case <-deadline:
			t.Fatal("gave up waiting")
		}
	}
}
