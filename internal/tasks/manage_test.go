package tasks_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/tasks"
	"github.com/coordigent/coordigent/relay"
)

func (w *world) decide(code string, t tasks.Task, approve bool) {
	w.t.Helper()
	do(w, code, func(tx *store.Tx) (approvals.Request, error) {
		return w.approvals.Decide(tx, w.bob, t.Asked.Request, approvals.Decision{Approve: approve})
	})
}

func (w *world) setRule(allow bool) {
	do(w, "", func(tx *store.Tx) (relay.Rule, error) {
		return relay.SetRule(tx, w.alice, relay.Rule{Source: "ops", Target: "app", Allow: allow})
	})
}

func TestOnlyItsOwnerAndTheAdminHaveATask(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.create("", w.bob, spec("a", ""))
		w.create("", w.carol, spec("b", ""))
		w.create("", w.bob, spec("c", ""))
		shell := people.Caller{Person: w.bob.Person, Shell: "Codex"}
		for _, stranger := range []people.Caller{w.carol, w.api, shell} {
			for _, verb := range []string{"get", "run", "enable", "disable", "remove"} {
				w.call("task_not_found", stranger, verb, "a")
			}
		}
		for want, caller := range map[string]people.Caller{"abc": w.alice, "ac": w.bob, "b": w.carol, "": w.api} {
			var got string
			for page, more := (relay.Page{Limit: 1}), true; more; more = page.Cursor != "" {
				list := do(w, "", func(tx *store.Tx) (relay.List[tasks.Task], error) { return tasks.List(tx, caller, page), nil })
				for _, task := range list.Items {
					got += task.Name
				}
				page.Cursor = list.Next
			}
			equal(t, "list", got, want)
		}
		w.call("not_owner", w.alice, "run", "a")
		w.call("not_owner", w.alice, "enable", "a")
		w.call("", w.alice, "remove", "a")
	})
}

func TestCreateRefuses(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		for _, name := range []string{"", ".", "..", "../out", "a/b", `a\b`, "/etc", "Nightly", "-x", "a\x00"} {
			w.create("invalid_task", w.bob, spec(name, ""))
		}
		s := spec("tests", "")
		w.create("", w.bob, s)
		w.create("name_taken", w.carol, s)
		s.Name, s.Target = "other", "nobody"
		w.create("agent_not_found", w.bob, s)
		s.Target = ""
		w.create("invalid_task", w.bob, s)
	})
}

func TestAnAgentsTaskWaitsForApproval(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		task := w.create("", w.web, spec("tests", minutely))
		request := do(w, "", func(tx *store.Tx) (approvals.Request, error) { return approvals.Get(tx, w.bob, task.Asked.Request) })
		has(t, request.Detail, "Target: app/api", "Schedule: * * * * * (UTC)", "Run all of the tests.")
		for _, caller := range []people.Caller{w.web, w.bob} {
			w.call("task_pending", caller, "run", "tests")
			w.call("task_pending", caller, "enable", "tests")
		}
		w.call("task_not_found", w.api, "get", "tests")
		pass(5 * time.Minute)
		w.getsNothing()
		equal(t, "file", w.file("tests"), "")

		w.decide("", task, true)
		request = do(w, "", func(tx *store.Tx) (approvals.Request, error) { return approvals.Get(tx, w.bob, request.ID) })
		equal(t, "progress", request.Progress(), "The task was created")
		pass(time.Minute)
		equal(t, "sender", w.gets().From.Name, "web")
		has(t, w.file("tests"), "target: app/api")
	})
}

func TestAnUnknownCodingClientIsAnAgent(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		task := w.create("", people.Caller{Person: w.bob.Person, Shell: "Codex"}, spec("tests", minutely))
		equal(t, "state", task.State(), tasks.Pending)
		w.decide("", task, true)
		pass(time.Minute)
		equal(t, "sender", w.gets().From.Name, "bob")
	})
}

func TestAnApprovalCoversOnlyWhatWasShown(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		denied := w.create("", w.web, spec("tests", ""))
		w.decide("", denied, false)
		w.call("task_not_found", w.bob, "get", "tests")

		first := w.create("", w.web, spec("tests", ""))
		w.call("", w.web, "remove", "tests")
		second := w.create("", w.web, spec("tests", minutely))
		w.decide(approvals.CodeEnded, first, true)
		equal(t, "state", w.task("tests").State(), tasks.Pending)

		w.decide("", second, true)
		once := w.call("", w.web, "run", "tests")
		pass(noticed)
		w.edit("tests", "Run all", "Delete all")
		pass(noticed)
		w.decide(approvals.CodeEnded, once, true)
		w.getsNothing()
	})
}

func TestAnAgentAsksToEnableOrRun(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.decide("", w.create("", w.web, spec("tests", minutely)), true)
		w.call("", w.web, "disable", "tests")
		for _, verb := range []string{"run", "enable"} {
			w.decide("", w.call("", w.web, verb, "tests"), false)
			asked := w.call("", w.web, verb, "tests")
			equal(t, "asking again", w.call("", w.web, verb, "tests").Asked, asked.Asked)
			pass(time.Minute)
			w.getsNothing()
			w.decide("", asked, true)
			pass(time.Minute)
			w.gets()
		}
		asked := w.call("", w.web, "run", "tests")
		w.call("", w.bob, "run", "tests")
		w.decide(approvals.CodeEnded, asked, true)
	})
}

func TestAnAgentsAccessHoldsAtEachFiring(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		ops := w.newAgent("ops", "deploy")
		w.create("access_denied", ops, spec("tests", minutely))
		w.setRule(true)
		w.decide("", w.create("", ops, spec("tests", minutely)), true)
		pass(time.Minute)
		w.gets()

		w.setRule(false)
		pass(time.Minute)
		has(t, w.task("tests").History[0].Error, "may not write")
		w.setRule(true)
		w.update(func(tx *store.Tx) { w.relay.End(tx, relay.AgentID(ops.Agent)) })
		pass(time.Minute)
		has(t, w.task("tests").History[0].Error, "ops/deploy has ended")
		w.getsNothing()
	})
}

func TestASessionsTaskOutlastsItButNotItsAccess(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		session := do(w, "", func(tx *store.Tx) (relay.Agent, error) { return relay.StartSession(tx, w.bob.Person, "codex", "ops") })
		w.setRule(true)
		w.decide("", w.create("", people.Caller{Person: w.bob.Person, Agent: string(session.ID)}, spec("tests", minutely)), true)
		w.update(func(tx *store.Tx) { w.relay.End(tx, session.ID) })
		pass(time.Minute)
		equal(t, "sender", w.gets().From.Name, "bob")
		w.setRule(false)
		pass(time.Minute)
		w.getsNothing()
	})
}

func TestAgentsCannotFloodTheirOwner(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		var last tasks.Task
		for i := range 20 {
			last = w.create("", w.web, spec(fmt.Sprint("t", i), ""))
		}
		w.create("too_many_pending", w.api, spec("more", ""))
		w.decide("", last, true)
		w.create("", w.api, spec("more", ""))
	})
}
