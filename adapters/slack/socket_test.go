package slack

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/internal/standin"
)

func TestAFrameThatSlackGoCannotParseIsStillHandledAndAcknowledged(t *testing.T) {
	t.Parallel()
	frames := []string{
		`{"type":"hello","num_connections":1}`,
		`{"type":"events_api","envelope_id":"e1","payload":` + wrapped(`"type":"invented_next_year"`) + `}`,
		`{"type":"events_api","envelope_id":"e2","retry_attempt":2,"retry_reason":"timeout","payload":` +
			wrapped(byAnn+`"text":"approved","blocks":[{"type":"actions","elements":[{"type":"hologram"}]}]`) + `}`,
	}
	acks := make(chan string, len(frames))
	link := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		conn, err := (&websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}).Upgrade(w, req, nil)
		if err != nil {
			return
		}
		defer conn.Close()
		for _, frame := range frames {
			_ = conn.WriteMessage(websocket.TextMessage, []byte(frame))
		}
		for _, ack, err := conn.ReadMessage(); err == nil; _, ack, err = conn.ReadMessage() {
			acks <- string(ack)
		}
	}))
	t.Cleanup(link.Close)
	r := newRig(t, overSocket)
	r.replace("apps.connections.open", answering(`{"ok":true,"url":"ws`+strings.TrimPrefix(link.URL, "http")+`"}`))
	r.listen()

	equal(t, "text", next(t, r.events).Text, "approved")
	first, second := next(t, acks), next(t, acks)
	equal(t, "acks", min(first, second)+max(first, second), `{"envelope_id":"e1"}{"envelope_id":"e2"}`)
}

func TestADisconnectIsFollowedByACatchUp(t *testing.T) {
	t.Parallel()
	r := newRig(t, overSocket).listen()
	root := r.post(r.channel, card)
	r.watch(threadOf(root))
	r.sim.Disconnect("refresh_requested")
	r.reply(root, "approved")

	equal(t, "level", next(t, r.downs).Level, adapters.LevelWarning)
	next(t, r.lives)
	equal(t, "text", next(t, r.events).Text, "approved")
}

func TestListenOutlastsABadToken(t *testing.T) {
	t.Parallel()
	for method, fix := range map[string]string{"apps.connections.open": fixAppToken, "auth.test": fixBotToken} {
		t.Run(method, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, overSocket)
			r.replace(method, refusing("invalid_auth"))
			r.start()
			equal(t, "fix", next(t, r.downs).Fix, fix)
			r.replace(method, nil)
			next(t, r.lives)
		})
	}
}

func TestListenOutlastsSlackBeingDown(t *testing.T) {
	t.Parallel()
	onBothTransports(t, func(t *testing.T, r *rig) {
		r.sim.SetDown(true)
		r.start()
		why := next(t, r.downs)
		equal(t, "fix", why.Fix, fixNetwork)
		r.noSecretIn(why.Text)
		r.sim.SetDown(false)
		next(t, r.lives)
	})
}

func TestASlowChatHoldsUpNoOtherAndKeepsItsOrder(t *testing.T) {
	t.Parallel()
	r := newRig(t, overSocket).listen()
	release := make(chan struct{})
	r.onEvent(func(e adapters.Event) (adapters.Content, error) {
		if e.Text == "slow" {
			<-release
		}
		return adapters.Content{}, nil
	})
	r.sim.Say(standin.Say{User: r.alice, Chat: r.channel, Text: "slow"})
	r.sim.Say(standin.Say{User: r.alice, Chat: r.channel, Text: "behind it"})
	r.sim.Say(standin.Say{User: r.alice, Chat: r.alice, Text: "elsewhere"})

	equal(t, "first", next(t, r.events).Text, "elsewhere")
	close(release)
	equal(t, "second", next(t, r.events).Text, "slow")
	equal(t, "third", next(t, r.events).Text, "behind it")
}
