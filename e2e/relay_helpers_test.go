package e2e_test

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/standin"
)

// relayTeam is a gateway with some of alice's agents on it.
type relayTeam struct {
	*rig.Gateway

	agents map[string]client.Agent // by name
}

// relayPlatforms has one transport of each platform.
var relayPlatforms = []rig.Transport{rig.SlackSocket, rig.TelegramPolling}

func relayOnEach[T ~string](t *testing.T, cases []T, test func(t *testing.T, c T)) {
	t.Parallel()
	relayEach(t, cases, test)
}

// relayEach is relayOnEach for a test that is already parallel.
func relayEach[T ~string](t *testing.T, cases []T, test func(t *testing.T, c T)) {
	for _, c := range cases {
		t.Run(string(c), func(t *testing.T) {
			t.Parallel()
			test(t, c)
		})
	}
}

// relayStart starts a gateway with the given agents, each a "namespace/name".
func relayStart(tb testing.TB, options rig.Options, agents ...string) relayTeam {
	tb.Helper()
	g := relayTeam{rig.Start(tb, options), map[string]client.Agent{}}
	for _, agent := range agents {
		namespace, name, _ := strings.Cut(agent, "/")
		g.agents[name] = rig.Must(g.Client().CreateAgent(rig.Context(tb), client.NewAgent{Name: name, Namespace: namespace}))(tb)
	}
	return g
}

// relayMirrored starts app/api and app/web, mirrored to each platform's group.
func relayMirrored(tb testing.TB, store rig.Store, transports ...rig.Transport) relayTeam {
	tb.Helper()
	settings := map[string]string{"COORD_MIRROR": "app", "COORD_MESSAGE_RATE": "off"}
	return relayStart(tb, rig.Options{Store: store, Transports: transports, Shared: true, Settings: settings}, "app/api", "app/web")
}

// shellOf is an agent's own shell.
func (g relayTeam) shellOf(agent string) rig.Shell { return g.With("COORD_AGENT", g.agents[agent].ID) }

// send returns the message's thread. An empty to or thread is left out.
func (g relayTeam) send(from, to, thread, text string) string {
	g.TB.Helper()
	return rig.Must(g.Client().Send(rig.Context(g.TB), client.NewMessage{From: from, To: to, ThreadID: thread, Text: text}))(g.TB).ThreadID
}

func (g relayTeam) mail(agent string) (list []client.Message) {
	g.TB.Helper()
	ctx, c := rig.Context(g.TB), g.Client()
	for _, stub := range rig.Must(c.Inbox(ctx, agent, false, client.Page{}))(g.TB).Messages {
		list = append(list, rig.Must(c.Message(ctx, stub.MessageID))(g.TB))
	}
	return list
}

// gets waits for an agent's inbox to be exactly want, each a "sender: text", and
// returns its last message.
func (g relayTeam) gets(agent string, want ...string) (last client.Message) {
	g.TB.Helper()
	var list []client.Message
	rig.Until(g.TB, agent+" has its mail", func() bool { list = g.mail(agent); return len(list) >= len(want) })
	var got []string
	for _, last = range list {
		got = append(got, last.From+": "+last.Text)
	}
	if !slices.Equal(got, want) {
		g.TB.Fatalf("%s has %q, want %q", agent, got, want)
	}
	return last
}

// curl makes a request as `curl -d` would, with more headers as names and values.
func (g relayTeam) curl(token, method, path, body string, headers ...string) (status int, answer string) {
	g.TB.Helper()
	req := rig.Must(http.NewRequestWithContext(rig.Context(g.TB), method, g.URL+path, strings.NewReader(body)))(g.TB)
	headers = append(headers, "Authorization", "Bearer "+token, "Content-Type", "application/x-www-form-urlencoded")
	for pair := range slices.Chunk(headers, 2) {
		req.Header.Set(pair[0], pair[1])
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		g.TB.Fatal(err)
	}
	defer resp.Body.Close()
	return resp.StatusCode, strings.TrimSpace(string(rig.Must(io.ReadAll(resp.Body))(g.TB)))
}

func relayEqual[T comparable](tb testing.TB, what string, got, want T) {
	tb.Helper()
	if got != want {
		tb.Errorf("%s = %v, want %v", what, got, want)
	}
}

// relayHas expects words in text, in that order.
func relayHas(tb testing.TB, text string, words ...string) {
	tb.Helper()
	rest := text
	for _, word := range words {
		var found bool
		if _, rest, found = strings.Cut(rest, word); !found {
			tb.Fatalf("%q is missing or out of order in:\n%s", word, text)
		}
	}
}

// relayShownIn is all that the bot shows to everyone in a chat.
func relayShownIn(chat *rig.Chat, id string) string {
	var text strings.Builder
	for _, m := range chat.Transcript().Find(func(m standin.Message) bool { return m.FromBot() && m.Chat == id && m.OnlyFor == "" }) {
		text.WriteString(m.Text + "\n")
	}
	return text.String()
}

// relayAwaitIn waits for the bot to show all of words in one message of a chat.
func relayAwaitIn(chat *rig.Chat, id string, words ...string) standin.Message {
	return chat.Await(func(m standin.Message) bool { return m.Chat == id && rig.FromBot(words...)(m) })
}
