package slacksim

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coordigent/coordigent/internal/standin"
)

func start(t *testing.T, options Options) *Server {
	t.Helper()
	s, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// call makes a call with the bot's token, unless args has another.
func call(t *testing.T, s *Server, method string, args url.Values) (answer, http.Header) {
	t.Helper()
	if !args.Has("token") {
		args.Set("token", s.BotToken())
	}
	resp, err := http.PostForm(s.URL()+method, args)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	var a answer
	if err := json.NewDecoder(resp.Body).Decode(&a); err != nil {
		t.Fatal(err)
	}
	return a, resp.Header
}

func TestBadPostsAreRefused(t *testing.T) {
	t.Parallel()
	s := start(t, Options{})
	blocks := func(list string) url.Values { return url.Values{"blocks": {"[" + list + "]"}} }
	const button = `{"type":"button","action_id":"a","text":{"type":"plain_text","text":"A"}}`
	for name, c := range map[string]struct {
		args      url.Values
		want      string
		violation bool
	}{
		"wrong token":     {url.Values{"token": {"xoxb-other"}}, "invalid_auth", false},
		"app token":       {url.Values{"token": {s.AppToken()}}, "not_allowed_token_type", false},
		"deleted root":    {url.Values{"text": {"a"}, "thread_ts": {"1.1"}}, "thread_not_found", false},
		"nothing to show": {url.Values{}, "no_text", true},
		"51 blocks":       {blocks(strings.Repeat(`{"type":"divider"},`, 50) + `{"type":"divider"}`), "invalid_blocks", true},
		"long section":    {blocks(`{"type":"section","text":{"type":"mrkdwn","text":"` + strings.Repeat("&amp;", 601) + `"}}`), "invalid_blocks", true},
		"same action_id":  {blocks(`{"type":"actions","elements":[` + button + `,` + button + `]}`), "invalid_blocks", true},
		"empty text": {
			blocks(`{"type":"rich_text","elements":[{"type":"rich_text_section","elements":[{"type":"text","text":""}]}]}`), "invalid_blocks", true,
		},
	} {
		before := len(s.Violations())
		c.args.Set("channel", s.NewGroup(name))
		got, _ := call(t, s, "chat.postMessage", c.args)
		if violated := len(s.Violations()) > before; got.Error != c.want || violated != c.violation {
			t.Errorf("%s: error %q and violation %t, want %q and %t", name, got.Error, violated, c.want, c.violation)
		}
	}
	if shown, _ := s.Transcript().Snapshot(); len(shown) > 0 {
		t.Errorf("refused posts are shown: %v", shown)
	}
}

func TestAFloodIsRateLimited(t *testing.T) {
	t.Parallel()
	s := start(t, Options{})
	channel := s.NewGroup("ops")
	for _, method := range []string{"chat.postMessage", "conversations.history"} {
		var got answer
		var header http.Header
		for i := 0; i < 200 && got.Error == ""; i++ {
			got, header = call(t, s, method, url.Values{"channel": {channel}, "text": {"a"}})
		}
		if got.Error != "ratelimited" || header.Get("Retry-After") == "" {
			t.Errorf("%s: error %q, Retry-After %q", method, got.Error, header.Get("Retry-After"))
		}
	}
}

func TestOnlyUnescapedMentionsPing(t *testing.T) {
	t.Parallel()
	s := start(t, Options{})
	alice := s.NewUser("alice")
	got, _ := call(t, s, "chat.postMessage", url.Values{"channel": {alice}, "text": {"<!channel> <@U1> &lt;!here&gt;"}})
	seen, _ := s.Transcript().Get(alice, got.TS)
	if !slices.Equal(seen.Pings, []string{"channel", "U1"}) || seen.Text != "@channel @U1 <!here>" {
		t.Errorf("shows %q and pings %q", seen.Text, seen.Pings)
	}
}

func TestAnUpdateKeepsOmittedBlocksAndCountsBytes(t *testing.T) {
	t.Parallel()
	s := start(t, Options{})
	channel := s.NewGroup("ops")
	posted, _ := call(t, s, "chat.postMessage", url.Values{"channel": {channel},
		"blocks": {`[{"type":"actions","elements":[{"type":"button","text":{"type":"plain_text","text":"A"}}]}]`}})
	call(t, s, "chat.update", url.Values{"channel": {channel}, "ts": {posted.TS}, "text": {"done"}})
	if seen, _ := s.Transcript().Get(channel, posted.TS); seen.Edits != 1 || len(seen.Buttons) != 1 {
		t.Errorf("after an update without blocks: %+v", seen)
	}
	if got, _ := call(t, s, "chat.update", url.Values{"channel": {channel}, "ts": {posted.TS}, "text": {strings.Repeat("語", 1400)}}); got.Error != "msg_too_long" {
		t.Errorf("4200 bytes: error %q", got.Error)
	}
}

func TestEventsAreRetriedUntilTooOldAndCommandsNever(t *testing.T) {
	t.Parallel()
	s := start(t, Options{HTTP: true})
	tries := make(chan string, 100)
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		tries <- strings.TrimSpace(r.URL.Path + " " + r.Header.Get("X-Slack-Retry-Num") + " " + r.Header.Get("X-Slack-Retry-Reason"))
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	t.Cleanup(gateway.Close)
	s.Settings(gateway.URL)
	alice := s.NewUser("alice")
	s.Command(alice, alice, "help")
	s.Say(standin.Say{User: alice, Chat: alice, Text: "hello"})

	for _, want := range []string{"/slack/commands", "/slack/events", "/slack/events 1 http_error", "/slack/events 2 http_error"} {
		if got := <-tries; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for _, left := range []int{1, 0} {
		s.Age(3 * time.Minute)
		if got := s.Unacknowledged(); got != left {
			t.Errorf("%d unacknowledged, want %d", got, left)
		}
	}
}

func TestWhatIsTypedWithNoSocketIsOnlyInHistory(t *testing.T) {
	t.Parallel()
	s := start(t, Options{})
	channel := s.NewGroup("ops")
	s.Say(standin.Say{User: s.NewUser("alice"), Chat: channel, Text: "a.com & 👍🏽 `👍`"})
	got, _ := call(t, s, "conversations.history", url.Values{"channel": {channel}})
	const want = "<http://a.com|a.com> &amp; :+1::skin-tone-4: `👍`"
	if s.Unacknowledged() != 0 || len(got.Messages) != 1 || got.Messages[0].Text != want {
		t.Errorf("%d queued, history %+v", s.Unacknowledged(), got.Messages)
	}
}
