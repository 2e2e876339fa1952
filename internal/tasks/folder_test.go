package tasks_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/tasks"
)

func (g *gateway) trouble() string {
	trouble, err := g.folder.Sync(g.w.t.Context())
	g.w.must(err)
	return strings.Join(trouble, "\n")
}

func TestAFileIsMadeEditedAndDeletedByHand(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.save("tidy", byHand("@yearly"))
		pass(noticed)
		equal(t, "owner", w.task("tidy").Owner.Name, "alice")
		w.edit("tidy", "@yearly", minutely)
		pass(time.Minute)
		equal(t, "prompt", w.gets().Text, "Tidy up.")

		w.call("", w.alice, "disable", "tidy")
		pass(noticed)
		has(t, w.file("tidy"), "# mine", "colour: red", "enabled: false")
		w.must(os.Remove(w.path("tidy")))
		pass(noticed)
		w.call("task_not_found", w.alice, "get", "tidy")
	})
}

func TestASaveInStepsKeepsTheOwner(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.create("", w.bob, spec("tests", ""))
		pass(noticed)
		w.must(os.Remove(w.path("tests")))
		go func() {
			time.Sleep(50 * time.Millisecond)
			w.save("tests", byHand(""))
		}()
		w.trouble()
		pass(noticed)
		equal(t, "prompt", w.call("", w.bob, "get", "tests").Skill.Prompt, "Tidy up.")
	})
}

func TestABrokenFileStopsOnlyItself(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.save("good", byHand(minutely))
		w.save("bad", byHand(minutely))
		w.save("Bad Name", byHand(minutely))
		w.save("huge", strings.Repeat("x", 1<<20))
		w.save("aimless", strings.Replace(byHand(minutely), "target: api\n", "", 1))
		pass(noticed)
		w.edit("bad", minutely, "61 * * * *")
		pass(time.Minute)
		equal(t, "subject", w.gets().Subject, "Task: good")
		for name, want := range map[string]string{"bad": "tasks/bad/SKILL.md: line 4: ", "Bad Name": "cannot name a task", "huge": "128 KiB", "aimless": "target"} {
			has(t, w.task(name).Mistake(), want)
			w.call("task_broken", w.alice, "run", name)
		}

		for _, name := range []string{"good", "Bad Name", "huge"} {
			w.call("", w.alice, "remove", name)
		}
		w.edit("bad", "61", "*")
		pass(time.Minute)
		equal(t, "subject", w.gets().Subject, "Task: bad")
		equal(t, "removed files", w.file("good")+w.file("Bad Name")+w.file("huge"), "")
	})
}

func TestALostFolderIsWrittenAgain(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.save("tidy", byHand(""))
		pass(noticed)
		w.must(os.RemoveAll(w.home.Path("tasks")))
		pass(noticed)
		equal(t, "file", w.file("tidy"), byHand(""))
		w.task("tidy")
	})
}

func TestAnEmptyStoreImportsTheFilesButNothingUnapproved(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.create("", w.bob, spec("tests", ""))
		w.create("", w.web, spec("unapproved", minutely))
		pass(noticed)
		w.stop()
		w = newWorld(t, w.home)
		equal(t, "owner", w.task("tests").Owner.Name, "bob")
		w.call("task_not_found", w.alice, "get", "unapproved")
	})
}

func TestNobodyElsesFileBecomesTheAdmins(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		ownerFile := filepath.Join(filepath.Dir(w.path("tidy")), ".owner")
		w.must(os.MkdirAll(filepath.Dir(ownerFile), 0o700))
		w.must(os.WriteFile(ownerFile, []byte("dave\n"), 0o600))
		w.save("tidy", byHand(minutely))
		has(t, w.trouble(), `belongs to "dave"`, "coord people add")
		w.call("task_not_found", w.alice, "get", "tidy")

		w.must(os.WriteFile(ownerFile, []byte("\ufeffBob\r\n\r\n"), 0o600))
		pass(noticed)
		equal(t, "owner", w.task("tidy").Owner.Name, "bob")

		// The owner goes with the task, and has no claim on the next of that name.
		w.must(os.Remove(w.path("tidy")))
		pass(noticed)
		w.save("tidy", byHand(""))
		pass(noticed)
		equal(t, "owner", w.task("tidy").Owner.Name, "alice")
	})
}

func TestGatewaysShareTheirTasks(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.save("tidy", byHand(""))
		pass(noticed)
		other := w.newGateway(home.Dir(t.TempDir()))
		other.edit("tidy", "Tidy up", "Sweep")
		pass(noticed)
		has(t, w.file("tidy"), "Sweep")

		// Both change it while one is down: the store wins, and nothing is lost.
		other.stop()
		other.edit("tidy", "Sweep", "Mop")
		w.edit("tidy", "Sweep", "Dust")
		pass(noticed)
		other.start()
		has(t, other.file("tidy"), "Dust")
		aside, _ := os.ReadFile(other.path("tidy") + ".conflict")
		has(t, string(aside), "Mop")

		// A file that outlived its task does not bring it back.
		other.stop()
		w.call("", w.alice, "remove", "tidy")
		other.start()
		equal(t, "files", w.file("tidy")+other.file("tidy"), "")
		w.call("task_not_found", w.alice, "get", "tidy")
	})
}

func TestNoLinkLeadsOutOfTheFolder(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		outside := filepath.Join(t.TempDir(), "SKILL.md")
		w.must(os.WriteFile(outside, []byte(byHand(minutely)), 0o600))
		w.must(os.Symlink(filepath.Dir(outside), filepath.Dir(w.path("linked"))))
		pass(noticed)
		equal(t, "state", w.task("linked").State(), tasks.Broken)
		w.call("", w.alice, "remove", "linked")
		pass(noticed)
		equal(t, "the link", w.file("linked"), "")
		_, err := os.Stat(outside)
		w.must(err)
	})
}

func TestTroubleWithTheFolderIsReportedAndStopsNoTask(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.must(os.WriteFile(w.home.Path("tasks/tidy.md"), []byte(byHand("")), 0o600))
		has(t, w.trouble(), `"tidy.md"`, "tasks/NAME/SKILL.md")

		w.must(os.RemoveAll(w.home.Path("tasks")))
		w.must(os.WriteFile(w.home.Path("tasks"), nil, 0o600))
		w.create("", w.bob, spec("tests", minutely))
		has(t, w.trouble(), "cannot be used")
		pass(time.Minute)
		w.gets()
	})
}
