package e2e_test

import (
	"iter"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

// relayFollow returns a function that reads the next event, which must be of the
// given type and, if it is about a message, have the given text.
func relayFollow(t *testing.T, c *client.Client, cursor string) func(kind, text string) client.Event {
	next, stop := iter.Pull2(c.Events(rig.Context(t), cursor))
	t.Cleanup(stop)
	return func(kind, text string) client.Event {
		t.Helper()
		e, err, _ := next()
		if err != nil || e.Type != kind || e.Message != nil && e.Message.Text != text {
			t.Fatalf("got %+v %+v (%v), want %s %q", e, e.Message, err, kind, text)
		}
		return e
	}
}

func TestTheEventStreamResumesAndShowsEachTheirOwn(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g := relayStart(t, rig.Options{Store: store}, "app/api", "app/web")
		alice, bob := relayFollow(t, g.Client(), ""), relayFollow(t, g.ClientWith(g.NewToken(client.NewToken{Person: "bob"})), "")
		web := relayFollow(t, g.ClientWith(g.NewToken(client.NewToken{Agent: "web"})), "")
		alice("ready", "")
		bob("ready", "")
		web("ready", "")

		thread := g.send("api", "web", "", "one")
		g.send("api", "owner", thread, "aside")
		g.send("api", "web", thread, "two")
		g.send("api", "bob", "", "for bob")
		first := alice("message.sent", "one")
		bob("message.sent", "for bob")
		web("message.sent", "one")
		web("message.sent", "two")

		g.Kill()
		g.Serve()
		g.shellOf("web").Run("message", "show", first.Message.MessageID)
		g.Run("agent", "remove", "web")
		alice = relayFollow(t, g.Client(), first.Cursor)
		alice("ready", "")
		for _, text := range []string{"aside", "two", "for bob"} {
			alice("message.sent", text)
		}
		alice("message.delivered", "one")
		relayEqual(t, "state", alice("agent.changed", "").Agent.State, "ended")

		lost := relayFollow(t, g.Client(), "not a cursor")
		lost("reset", "")
		g.send("", "api", "", "after the reset")
		lost("message.sent", "after the reset")
	})
}
