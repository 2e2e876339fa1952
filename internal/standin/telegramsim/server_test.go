package telegramsim

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/coordigent/coordigent/internal/standin"
)

func start(t *testing.T) *Server {
	t.Parallel()
	s, err := New(Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

type response struct {
	refusal
	Result json.RawMessage `json:"result"`
}

// ask calls a method with names and values in turn.
func ask(t *testing.T, s *Server, method string, params ...string) (r response) {
	t.Helper()
	form := url.Values{}
	for i := 0; i < len(params); i += 2 {
		form.Set(params[i], params[i+1])
	}
	resp, err := http.PostForm(s.URL()+"/bot"+s.Token()+"/"+method, form)
	if err != nil {
		t.Error(err)
		return r
	}
	defer resp.Body.Close()
	if err := json.NewDecoder(resp.Body).Decode(&r); err != nil {
		t.Error(err)
	}
	return r
}

func poll(t *testing.T, s *Server, params ...string) (batch []update) {
	t.Helper()
	if err := json.Unmarshal(ask(t, s, "getUpdates", params...).Result, &batch); err != nil {
		t.Fatal(err)
	}
	return batch
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("\n got %+v\nwant %+v", got, want)
	}
}

func button(data string) string {
	return `{"inline_keyboard":[[{"text":"Go","callback_data":"` + data + `"}]]}`
}

func TestBrokenRulesAreRefusedAndRecorded(t *testing.T) {
	s := start(t)
	ada := s.NewUser("Ada")
	cases := []struct{ param, value, want string }{
		{"text", "List<User>", `Unsupported start tag "user"`},
		{"text", "a < b", "Unsupported start tag"},
		{"text", "<b>open", "Can't find end tag"},
		{"text", "<b><i>x</b></i>", "Unmatched end tag"},
		{"text", "x</b>", "Unexpected end tag"},
		{"text", `<a href="x>y</a>`, "Unclosed tag"},
		{"text", "<b> </b>", "text is empty"},
		{"text", strings.Repeat("😀", 4097), "message is too long"},
		{"text", strings.Repeat("<b></b>", 5000) + "x", "text is too long"},
		{"text", "\xff", "UTF-8"},
		{"reply_markup", button(strings.Repeat("é", 33)), "BUTTON_DATA_INVALID"},
		{"reply_markup", `{"inline_keyboard":null}`, "must be an Array"},
	}
	for _, c := range cases {
		r := ask(t, s, "sendMessage", "chat_id", ada, "parse_mode", "HTML", "text", "hi", c.param, c.value)
		if r.Code != http.StatusBadRequest || !strings.Contains(r.Description, c.want) {
			t.Errorf("%.40q gives %d %q, want %q", c.value, r.Code, r.Description, c.want)
		}
	}
	equal(t, ask(t, s, "setMessageReaction", "chat_id", ada, "reaction", `[{"type":"emoji","emoji":"✅"}]`).Code, 400)
	equal(t, ask(t, s, "answerCallbackQuery", "text", strings.Repeat("a", 201)).Code, 400)
	equal(t, len(s.Violations()), len(cases)+2)
	equal(t, ask(t, s, "sendMessage", "chat_id", ada, "text", strings.Repeat("😀", 4096)).Code, 0)
}

func TestTheTranscriptShowsWhatPeopleSee(t *testing.T) {
	s := start(t)
	ada := s.NewUser("Ada")
	ask(t, s, "sendMessage", "chat_id", ada, "parse_mode", "HTML", "reply_markup", button("go:1"),
		"text", "😀 @bobby <code>@carol</code> <a href='https://e.org/?a&amp;b'>&lt;&nbsp;\u202e</a>")
	m, _ := s.Transcript().Get(ada, "1")
	equal(t, m, standin.Message{
		Chat: ada, ID: "1", At: m.At, Text: "😀 @bobby @carol <&nbsp;", Pings: []string{"@bobby"},
		Links: []string{"https://e.org/?a&b"}, Buttons: []standin.Button{{Label: "Go", Data: "go:1"}},
	})
}

func TestRates(t *testing.T) {
	s := start(t)
	now := time.Now()
	send := func(chat string) response { return ask(t, s, "sendMessage", "chat_id", chat, "text", "hi") }
	recent := func(n int) (w window) {
		for range n {
			w = append(w, now.Add(time.Hour)) // so that they stay recent however slow the test is
		}
		return w
	}
	ada, bob, group := s.NewUser("Ada"), s.NewUser("Bob"), s.NewGroup("ops")
	equal(t, send(ada).Code, 0)
	s.mu.Lock()
	equal(t, s.chats[ada].rate.due.Sub(now) >= time.Second, true)
	s.chats[ada].rate.due = now.Add(time.Hour)
	s.chats[group].rate.shown = recent(20)
	s.mu.Unlock()
	equal(t, send(ada).Parameters.RetryAfter > 0, true)
	equal(t, send(group).Code, http.StatusTooManyRequests)

	s.Inject(standin.Fault{Call: standin.CallPost, Times: 1, RetryAfter: time.Minute})
	equal(t, send(bob).Parameters.RetryAfter, 60)
	equal(t, len(s.Violations()), 2)
	equal(t, send(bob).Code, http.StatusTooManyRequests)

	s.mu.Lock()
	s.bot.shown = recent(30)
	s.mu.Unlock()
	equal(t, send(s.NewUser("Carol")).Code, http.StatusTooManyRequests)
	equal(t, len(s.Violations()), 4)
}

func TestOffsetsAndAge(t *testing.T) {
	s := start(t)
	ada := s.NewUser("Ada")
	ask(t, s, "sendMessage", "chat_id", ada, "text", "card", "reply_markup", button("go:1"))
	card, _ := s.Transcript().Get(ada, "1")
	s.Say(standin.Say{User: ada, Chat: ada, Text: "one"})
	s.Say(standin.Say{User: ada, Chat: ada, Text: "two", ReplyTo: &card})
	s.Tap(ada, card, "Go")

	batch := poll(t, s)
	equal(t, batch[1].Message.ID, 3)
	equal(t, batch[1].Message.ReplyTo.Keyboard.Rows[0][0].Data, "go:1")
	equal(t, len(poll(t, s, "offset", formatID(batch[0].ID+1000))), 3)
	equal(t, len(poll(t, s, "offset", formatID(batch[1].ID))), 2)
	s.Age(tapLife)
	equal(t, poll(t, s), batch[1:2])
	equal(t, strings.Contains(ask(t, s, "answerCallbackQuery", "callback_query_id", batch[2].Callback.ID).Description, "too old"), true)
	s.Age(updateLife)
	equal(t, s.Unacknowledged(), 0)

	poll(t, s, "allowed_updates", `["callback_query"]`)
	s.Say(standin.Say{User: ada, Chat: ada, Text: "unheard"})
	equal(t, s.Unacknowledged(), 0)
}

func TestOnlyOneOfTwoPollsGoesOn(t *testing.T) {
	s := start(t)
	codes := make(chan int)
	for range 2 {
		go func() { codes <- ask(t, s, "getUpdates", "timeout", "50").Code }()
	}
	equal(t, <-codes, http.StatusConflict)
	ada := s.NewUser("Ada")
	s.Say(standin.Say{User: ada, Chat: ada, Text: "hi"})
	equal(t, <-codes, 0)
}

func TestAFailingWebhookHoldsItsChatButNotATap(t *testing.T) {
	s := start(t)
	ada := s.NewUser("Ada")
	ask(t, s, "sendMessage", "chat_id", ada, "text", "card", "reply_markup", button("go:1"))
	card, _ := s.Transcript().Get(ada, "1")
	s.Say(standin.Say{User: ada, Chat: ada, Text: "one"})
	s.Say(standin.Say{User: ada, Chat: ada, Text: "two"})

	heard := make(chan string, 1000)
	hook := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		equal(t, r.Header.Get("X-Telegram-Bot-Api-Secret-Token"), "s3")
		body, _ := io.ReadAll(r.Body)
		heard <- string(body)
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer hook.Close()
	ask(t, s, "setWebhook", "url", hook.URL, "secret_token", "s3")
	equal(t, ask(t, s, "getUpdates").Code, http.StatusConflict)
	first := <-heard
	equal(t, strings.Contains(first, `"one"`), true)
	equal(t, <-heard, first)
	s.Tap(ada, card, "Go")
	for body := range heard {
		if body != first {
			equal(t, strings.Contains(body, "callback_query"), true)
			break
		}
	}
	equal(t, strings.Contains(string(ask(t, s, "getWebhookInfo").Result), "503"), true)
	equal(t, onLoopback("https://gateway.example/hook"), false)
}

func TestANewBotRestartsOnlyPrivateChats(t *testing.T) {
	s := start(t)
	ada, group, token := s.NewUser("Ada"), s.NewGroup("ops"), s.Token()
	next := func() []string {
		return []string{s.Say(standin.Say{User: ada, Chat: ada, Text: "hi"}).ID, s.Say(standin.Say{User: ada, Chat: group, Text: "hi"}).ID}
	}
	equal(t, next(), []string{"1", "1"})
	s.SwapBot()
	equal(t, s.Unacknowledged(), 0)
	equal(t, next(), []string{"1", "2"})
	oldID, _, _ := strings.Cut(token, ":")
	equal(t, strings.HasPrefix(s.Token(), oldID), false)
}
