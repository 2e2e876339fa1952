package relay_test

import (
	"testing"

	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

func TestTheMostSpecificRuleDecides(t *testing.T) {
	type rule struct {
		source, target string
		allow          bool
	}
	for name, c := range map[string]struct {
		rules   []rule
		allowed bool
	}{
		"none":               {nil, false},
		"exact":              {[]rule{{"Back", "front", true}}, true},
		"reverse":            {[]rule{{"front", "back", true}}, false},
		"taken back":         {[]rule{{"back", "front", true}, {"back", "front", false}}, false},
		"open mesh":          {[]rule{{"*", "*", true}}, true},
		"any source":         {[]rule{{"*", "front", true}, {"*", "*", false}}, true},
		"any target":         {[]rule{{"back", "*", true}}, true},
		"hole in open mesh":  {[]rule{{"back", "front", false}, {"*", "*", true}}, false},
		"hole in a denial":   {[]rule{{"back", "front", true}, {"back", "*", false}}, true},
		"wildcards disagree": {[]rule{{"back", "*", true}, {"*", "front", false}}, false},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				api := w.agent("back/api")
				w.agent("back/db")
				w.agent("front/web")
				for _, r := range c.rules {
					w.rule(r.source, r.target, r.allow)
				}
				w.send(api, to("db"))
				w.send(w.bob, to("web"))
				for _, address := range []string{"web", "front/everyone"} {
					if c.allowed {
						equal(w, "recipients", w.send(api, to(address)).Recipients(), "front/web")
					} else {
						w.refuse(api, to(address), "access_denied", "`coord access allow back front`")
					}
				}
			})
		})
	}
}

func TestOnlyTheAdminSetsRules(t *testing.T) {
	inWorld(t, func(w *world) {
		set := func(c people.Caller, source, target string) error {
			_, err := try(w, func(tx *store.Tx) (relay.Rule, error) {
				return relay.SetRule(tx, c, relay.Rule{Source: source, Target: target, Allow: true})
			})
			return err
		}
		api := w.agent("back/api")
		w.refused(set(api, "*", "*"), "person_required")
		w.refused(set(byHand(api), "*", "*"), "person_required")
		w.refused(set(w.bob, "*", "*"), "admin_required")
		w.refused(set(w.alice, "a b", "c"), "invalid_namespace")
		w.refused(set(w.alice, "a", "A"), "same_namespace")
	})
}

func TestAnAnswerThatWasAskedForNeedsNoReverseRule(t *testing.T) {
	inWorld(t, func(w *world) {
		api, web := w.agent("back/api"), w.agent("front/web")
		w.agent("back/db")
		w.rule("back", "front", true)
		w.refuse(web, on(w.send(api, to("web"))), "access_denied")

		question := w.send(api, relay.Draft{To: "web", ReplyTo: "me"})
		answer := w.send(web, on(question))
		equal(w, "recipients", answer.Recipients(), "back/api")
		equal(w, "answers", answer.Answers, question.ID)
		equal(w, "thread, found by the id", w.send(web, relay.Draft{ReplyTo: string(question.ID)}).Thread, question.Thread)
		w.refuse(web, relay.Draft{To: "db", Thread: question.Thread}, "access_denied")
		w.refuse(web, relay.Draft{To: "db", ReplyTo: string(question.ID)}, "access_denied")
		w.refuse(web, to("api"), "access_denied")

		w.rule("back", "front", false)
		w.refuse(web, on(question), "access_denied")
	})
}

func TestAReturnAddressReachesNoFurtherThanTheAsker(t *testing.T) {
	inWorld(t, func(w *world) {
		api, db := w.agent("back/api"), w.agent("back/db")
		w.agent("ops/deploy")
		ask := relay.Draft{To: "db", ReplyTo: "relay.agent.ops.deploy"}
		w.refuse(api, ask, "access_denied")

		web := w.agent("front/web")
		w.rule("back", "*", true)
		equal(w, "recipients", w.send(db, on(w.send(api, ask))).Recipients(), "ops/deploy")
		ask.To = "web"
		question := w.send(api, ask)
		w.send(web, on(question))
		w.rule("back", "ops", false)
		w.refuse(web, on(question), "access_denied")
	})
}

func TestASharedThreadCarriesNothingThatARuleRefuses(t *testing.T) {
	inWorld(t, func(w *world) {
		api, web, css := w.agentOf(w.bob, "back/api", ""), w.agent("front/web"), w.agent("front/css")
		w.rule("back", "front", true)
		first := w.send(api, to("web"))
		overheard := w.send(web, relay.Draft{To: "css", Thread: first.Thread})
		equal(w, "back overhears front", w.sees(api, overheard), false)
		equal(w, "front overhears back", w.sees(css, first), true)
		equal(w, "a person on the thread sees it", w.sees(w.bob, overheard), true)
	})
}
