package relay_test

import (
	"testing"

	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

func TestOnlyTheAdminLiftsTheAdminsPause(t *testing.T) {
	inWorld(t, func(w *world) {
		api, web := w.agentOf(w.bob, "app/api", ""), w.agentOf(w.bob, "app/web", "")
		pause := func(by people.Caller, address string) {
			must(w, func(tx *store.Tx) (string, error) { return w.relay.Pause(tx, by, address) })
		}
		resume := func(by people.Caller, address string) (string, error) {
			return try(w, func(tx *store.Tx) (string, error) { return w.relay.Resume(tx, by, address) })
		}
		paused := func(agent people.Caller) (held bool) {
			party := w.party(agent)
			w.do(func(tx *store.Tx) { _, held = relay.Paused(tx, party) })
			return held
		}

		pause(w.alice, "api")
		pause(w.bob, "api") // which must not make the pause his
		pause(w.bob, "web")
		_, err := resume(w.bob, "api")
		w.refused(err, "paused_by_admin", "alice has paused")
		whom, _ := resume(w.bob, "all")
		equal(w, "who is resumed", whom, "all your agents but "+w.party(api).String()+", which the admin paused")
		equal(w, "api and web are paused", [2]bool{paused(api), paused(web)}, [2]bool{true, false})

		_, err = resume(w.alice, "api")
		equal(w, "api is resumed by the admin", err == nil && !paused(api), true)
	})
}
