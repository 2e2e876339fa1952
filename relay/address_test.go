package relay_test

import (
	"strings"
	"testing"

	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

func TestAFullNameIsNeverAmbiguous(t *testing.T) {
	inWorld(t, func(w *world) {
		api := w.agent("app/api")
		w.agentOf(w.bob, "app/other", "api")
		w.agentOf(w.bob, "app/"+api.Agent, "")
		w.refuse(w.alice, to("api"), "ambiguous_agent", "app/api (", "app/other (")
		for _, address := range []string{"app/api", "relay.agent.app.api", api.Agent, strings.ToUpper(api.Agent)} {
			equal(w, address, w.send(w.alice, to(address)).To[0].ID, api.Agent)
		}
		w.refuse(w.alice, to("elsewhere/"+api.Agent), "agent_not_found")
	})
}

func TestANameIsFreeOnceItsAgentHasEnded(t *testing.T) {
	inWorld(t, func(w *world) {
		first := w.agent("app/api")
		old := w.send(w.alice, to("api"))
		_, err := try(w, func(tx *store.Tx) (relay.Agent, error) {
			return relay.CreateAgent(tx, w.bob, relay.NewAgent{Name: "API", Namespace: "app"})
		})
		w.refused(err, "name_taken")
		w.end(first)
		second := w.agentOf(w.bob, "app/api", "")
		equal(w, "recipient", w.send(w.alice, to("api")).To[0].ID, second.Agent)
		equal(w, "it inherits mail", w.sees(second, old), false)
	})
}

func TestAnAgentMustSayWhetherItMeansThePerson(t *testing.T) {
	inWorld(t, func(w *world) {
		api := w.agent("app/api")
		equal(w, "kind", w.send(api, to("bob")).To[0].Kind, relay.PersonParty)
		w.agent("app/bob")
		w.refuse(api, to("bob"), "ambiguous_agent", "@bob", "app/bob")
		equal(w, "kind", w.send(api, to("@bob")).To[0].Kind, relay.PersonParty)
		equal(w, "kind", w.send(w.alice, to("bob")).To[0].Kind, relay.AgentParty)
	})
}

func TestEveryoneIsTheLiveAgentsOfANamespace(t *testing.T) {
	inWorld(t, func(w *world) {
		api := w.agent("app/api")
		w.agent("app/web")
		w.agentOf(w.bob, "app/db", "")
		w.agent("ops/deploy")
		w.end(w.agent("app/old"))
		must(w, func(tx *store.Tx) (relay.Agent, error) {
			return relay.StartJob(tx, w.alice.Person, relay.NewAgent{Name: "job", Namespace: "app"})
		})
		for _, d := range []relay.Draft{to("everyone"), to("Project"), {To: "everyone", Namespace: "ops"}} {
			equal(w, "recipients", w.send(api, d).Recipients(), "app/db, app/web")
		}
		equal(w, "recipients", w.send(w.alice, relay.Draft{To: "everyone", Namespace: "ops"}).Recipients(), "ops/deploy")
		w.refuse(w.alice, to("everyone"), "namespace_required")
	})
}

func TestOnlyItsOwnerActsAsAnAgent(t *testing.T) {
	inWorld(t, func(w *world) {
		api := w.agent("app/api")
		w.agent("app/web")
		w.agentOf(w.bob, "app/db", "")
		as := func(c people.Caller, address string) (people.Caller, error) {
			return try(w, func(tx *store.Tx) (people.Caller, error) { return w.relay.ActAs(tx, c, address) })
		}
		_, err := as(w.alice, "db")
		w.refused(err, "not_owner")
		_, err = as(api, "web")
		w.refused(err, "person_required")
		self, _ := as(api, "api")
		equal(w, "an agent that names itself is still an agent", self.IsAgent(), true)
	})
}
