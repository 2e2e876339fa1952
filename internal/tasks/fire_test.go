package tasks_test

import (
	"testing"
	"time"

	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/runs"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/tasks"
	"github.com/coordigent/coordigent/relay"
)

const minutely = "* * * * *"

func TestTwoGatewaysFireATaskOnce(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.newGateway(home.Dir(t.TempDir()))
		s := spec("tests", minutely)
		s.MaxRuntime = time.Hour
		w.create("", w.bob, s)
		for range 12 {
			pass(time.Minute)
			m := w.gets()
			if m.From.Name != "bob" || m.Text != s.Prompt || m.MaxRuntime != time.Hour {
				t.Fatalf("got %+v", m)
			}
		}
		task := w.task("tests")
		equal(t, "entries", len(task.History), 10)
		for _, f := range task.History {
			equal(t, "status", f.Status, tasks.Status(relay.Delivered))
		}
		equal(t, "next", task.NextAt.Format(time.TimeOnly), "00:13:00")
	})
}

func TestHalfPastTwoFiresOnceOnBothOddNights(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		s := spec("tests", "30 2 * * *")
		s.Timezone = "Europe/Berlin"
		// The clocks change at 01:00 UTC.
		for night, want := range [][2]string{{"2000-03-26", "01:00"}, {"2000-10-29", "00:30"}} {
			firing, err := time.Parse("2006-01-02 15:04", want[0]+" "+want[1])
			w.must(err)
			w.stop()
			pass(time.Until(firing) - time.Minute)
			w.start()
			w.create("", w.bob, s)
			pass(2 * time.Minute)
			equal(t, "hours to the next", int(time.Until(w.task("tests").NextAt).Hours()), 23+night)
			equal(t, "the time in UTC", w.gets().SentAt.Format("15:04"), want[1])
			if task := w.call("", w.bob, "remove", "tests"); len(task.History) != 1 {
				t.Errorf("night %d: %+v", night, task.History)
			}
		}
	})
}

func TestRunsMissedWhileDownFireOnce(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.create("", w.bob, spec("tests", "@hourly"))
		w.create("", w.bob, spec("stopped", "@hourly"))
		pass(noticed)
		w.stop()
		pass(50*time.Hour + 10*time.Minute)
		w.edit("tests", "all of", "some of")
		w.edit("stopped", "enabled: true", "enabled: false")
		w.start()

		equal(t, "prompt", w.gets().Text, "Run some of the tests.")
		task := w.task("tests")
		equal(t, "entries", len(task.History), 1)
		equal(t, "cause", task.History[0].Cause, tasks.Missed)
		equal(t, "next", task.NextAt.Format(time.DateTime), "2000-01-03 03:00:00")
	})
}

func TestRunsNeverOverlap(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.create("", w.bob, spec("tests", minutely))
		pass(21 * time.Minute)
		w.call("task_running", w.bob, "run", "tests")
		task := w.task("tests")
		last, _ := task.Last()
		equal(t, "newest", task.History[0].Status, tasks.Skipped)
		equal(t, "skipped", task.History[0].Count, 20)
		equal(t, "last", last.Status, tasks.Status(relay.Queued))

		m := w.gets()
		w.update(func(tx *store.Tx) {
			w.service.RunEnded(tx, runs.Run{Origin: m.ID, Status: runs.Done, Summary: "All pass."})
		})
		last, _ = w.task("tests").Last()
		equal(t, "result", string(last.Status)+": "+last.Summary, "done: All pass.")
		pass(time.Minute)
		w.gets()
	})
}

func TestADisabledTaskRunsOnlyOnDemandAndMakesNothingUp(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		w.create("", w.bob, spec("tests", minutely))
		w.call("", w.bob, "disable", "tests")
		pass(5 * time.Minute)
		w.getsNothing()
		w.call("", w.bob, "run", "tests")
		w.gets()
		w.call("", w.bob, "enable", "tests")
		pass(noticed)
		w.getsNothing()
		pass(time.Minute)
		w.gets()
	})
}

func TestAFiringIsRefusedWhileItsTargetOrOwnerIsGone(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.create("", w.carol, spec("tests", minutely))
		w.update(func(tx *store.Tx) { w.relay.End(tx, relay.AgentID(w.api.Agent)) })
		pass(2 * time.Minute)
		last, _ := w.task("tests").Last()
		equal(t, "status", last.Status, tasks.Refused)
		equal(t, "count", last.Count, 2)

		w.api = w.newAgent("app", "api")
		pass(time.Minute)
		w.gets()

		w.update(func(tx *store.Tx) {
			people.NewTeam(people.Anywhere).Sync(tx, []people.Listed{{Name: "alice"}, {Name: "bob"}}, "")
		})
		pass(time.Minute)
		w.getsNothing()
		has(t, w.task("tests").History[0].Error, "carol, is no longer")
	})
}
