package discover_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/coordigent/coordigent/internal/discover"
	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/home"
)

// world is a machine with a folder of projects.
type world struct {
	discover.Machine

	t    *testing.T
	root string
}

// newWorld makes empty files, and folders where a path ends with a slash.
func newWorld(t *testing.T, paths ...string) *world {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	w := &world{discover.Machine{Home: home.Dir(t.TempDir())}, t, filepath.Join(dir, "projects")}
	for _, path := range paths {
		w.write(path, "")
	}
	return w
}

func (w *world) path(name string) string { return filepath.Join(w.root, name) }

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) write(name, text string) {
	w.t.Helper()
	if strings.HasSuffix(name, "/") {
		w.must(os.MkdirAll(w.path(name), 0o755))
		return
	}
	w.must(errors.Join(os.MkdirAll(filepath.Dir(w.path(name)), 0o755), os.WriteFile(w.path(name), []byte(text), 0o644)))
}

func (w *world) scan(folder string) discover.Report {
	w.t.Helper()
	report, err := w.Scan(w.t.Context(), w.path(folder))
	w.must(err)
	return report
}

// finds scans, and compares the addresses of the candidates.
func (w *world) finds(folder string, want ...string) []discover.Candidate {
	w.t.Helper()
	found := w.scan(folder).Candidates
	var got []string
	for _, c := range found {
		got = append(got, c.Address())
	}
	if !slices.Equal(got, want) {
		w.t.Fatalf("found %q, want %q", got, want)
	}
	return found
}

// refused checks the error of a call: w.refused(code)(w.Deny(name)).
func (w *world) refused(code string) func(any, error) {
	return func(_ any, err error) {
		w.t.Helper()
		if fault.Code(err) != code {
			w.t.Errorf("got %v, want %s", err, code)
		}
	}
}

func TestMarkersChooseTheClient(t *testing.T) {
	for markers, want := range map[string]string{
		".claude/": "claude", "CLAUDE.md": "claude", "AGENTS.md": "claude", ".codex/": "codex", "AGENTS.md .codex/": "codex",
		".cursor/": "cursor", ".cursorrules": "cursor", ".gemini/": "gemini", "GEMINI.md": "gemini", ".kiro/": "kiro",
		".windsurf/": "", ".windsurfrules": "", ".clinerules": "", ".clinerules/": "", ".roo/": "", ".amazonq/": "", ".continue/": "",
		".github/copilot-instructions.md": "",
	} {
		w := newWorld(t, "plain/.github/workflows/", "plain/.dork/", "plain/.claude")
		for marker := range strings.FieldsSeq(markers) {
			w.write("backend/api/"+marker, "")
		}
		if got := w.finds("", "backend/api")[0].Client; got != want {
			t.Errorf("%s chose %q, want %q", markers, got, want)
		}
	}
}

func TestTheWalkHasBounds(t *testing.T) {
	w := newWorld(t, "a/CLAUDE.md", "a/b/c/d/five/CLAUDE.md", "a/b/c/d/five/six/CLAUDE.md", "../outside/x/CLAUDE.md")
	for _, skipped := range []string{".cache", "node_modules", "vendor", "dist", "build", "venv", "__pycache__", "Library"} {
		w.write("a/"+skipped+"/x/CLAUDE.md", "")
	}
	w.must(errors.Join(os.Symlink(w.root, w.path("a/loop")), os.Symlink(w.path("../outside"), w.path("link"))))
	w.finds("", "a/a", "a/five")
	if got := w.finds("link", "x/x")[0].Dir; got != w.path("../outside/x") {
		t.Errorf("scanning a link found %s", got)
	}
}

func TestAClientsOwnSettingsAreNoProject(t *testing.T) {
	w := newWorld(t, ".claude/", "api/.claude/")
	w.finds("", "projects/projects", "api/api")
	w.UserHome = w.root
	w.finds("", "api/api")
}

func TestAMonorepoSharesANamespace(t *testing.T) {
	w := newWorld(t, "Web Shop/.git/", "Web Shop/CLAUDE.md", "Web Shop/apps/api/CLAUDE.md", "Web Shop/packages/ui/CLAUDE.md", "Web Shop/packages/ui/.git")
	w.finds("", "web-shop/web-shop", "web-shop/api", "web-shop/ui")
	w.finds("Web Shop", "web-shop/web-shop", "web-shop/api", "web-shop/ui")
	w.finds("Web Shop/apps", "web-shop/api")

	// A repository around the root, as for dot-files, does not swallow other clones.
	w.write("../.git/", "")
	w.finds("", "web-shop/web-shop", "web-shop/api", "web-shop/ui")
}

func TestNamesAreValidAndDistinctAndStay(t *testing.T) {
	w := newWorld(t, "b/m/api/CLAUDE.md", "b/n/api/CLAUDE.md", "b/n/n/api/CLAUDE.md", "b/project/CLAUDE.md", "b/web/CLAUDE.md", "b/日本/CLAUDE.md", "c/api/CLAUDE.md")
	w.Residents = []discover.Resident{{Namespace: "b", Name: "web"}}
	rest := []string{"b/api", "b/n-api", "b/n-api-2", "b/b-project", "b/b-web", "b/agent", "c/api"}
	w.finds("", rest...)
	w.write("b/a/api/CLAUDE.md", "")
	w.finds("", append([]string{"b/a-api"}, rest...)...)

	w.refused("ambiguous_candidate")(w.Approvable("api"))
	w.refused("candidate_not_found")(w.Approvable("nobody"))
	w.refused("candidate_not_found")(w.Approvable(w.path("b")))
	for _, name := range []string{"B/api", w.path("b/m/api")} {
		if c, err := w.Approvable(name); err != nil || c.Dir != w.path("b/m/api") {
			t.Errorf("%s is %+v, %v", name, c, err)
		}
	}
	w.must(os.RemoveAll(w.path("c")))
	w.refused("folder_gone")(w.Approvable("c/api"))
	w.scan("")
	w.refused("candidate_not_found")(w.Approvable("c/api"))
}

func TestARegisteredFolderIsMarked(t *testing.T) {
	w := newWorld(t, "b/api/CLAUDE.md")
	w.must(os.Symlink(w.path("b"), w.path("link")))
	w.Residents = []discover.Resident{{Namespace: "core", Name: "server", Dir: w.path("link/api")}}
	if c := w.finds("", "core/server")[0]; c.Status != discover.Registered {
		t.Errorf("got %+v", c)
	}
	w.refused("already_registered")(w.Approvable("server"))
	w.refused("already_registered")(w.Deny("server"))
	w.Residents = nil
	w.refused("stale_candidate")(w.Approvable("server"))
	if c := w.finds("", "b/api")[0]; c.Status != discover.New {
		t.Errorf("once its agent is removed, got %+v", c)
	}
}

func TestAManifestCountsAsTheScanShowedIt(t *testing.T) {
	const text = `{"id":7,"name":"Pay Bot","namespace":"Money & Co","runtime":"codex","persona":"Be exact.","isSystem":true,"more":{"a":[1]}}`
	for _, saved := range []string{text, "\ufeff" + text + "\r\n", "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"} {
		w := newWorld(t, "b/api/CLAUDE.md")
		w.write("b/api/.dork/agent.json", saved)
		w.finds("", "money-co/pay-bot")
		w.write("b/api/.dork/agent.json", `{"namespace":"production"}`)
		c, err := w.Approvable("pay-bot")
		if err != nil || c.Namespace != "money-co" || !c.OwnNamespace || c.Client != "codex" || c.Persona != "Be exact." {
			t.Errorf("got %+v, %v", c, err)
		}
	}
}

func TestABrokenManifestNamesItsFaultAndStopsNoOther(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"name\": \"x\",\n}":   "line 3 is not valid JSON",
		"{\n\"namespace\": 5}":     `line 2: "namespace" must be text`,
		"[]":                       "one object",
		"":                         "line 1",
		"{\"name\":\"\xe9\"}":      "UTF-8",
		strings.Repeat(" ", 1<<19): "KiB",
		"link":                     "not a link",
	} {
		w := newWorld(t, "b/api/.dork/", "b/web/CLAUDE.md")
		if text == "link" {
			w.must(os.Symlink(w.path("b/web/CLAUDE.md"), w.path("b/api/.dork/agent.json")))
		} else {
			w.write("b/api/.dork/agent.json", text)
		}
		if c := w.finds("", "b/api", "b/web")[0]; c.Status != discover.Broken || !strings.Contains(c.Problem, want) {
			t.Errorf("got %+v, want %q", c, want)
		}
		w.refused("invalid_manifest")(w.Approvable("api"))
	}
}

func TestADenialHidesWhatIsUnderItUntilUndone(t *testing.T) {
	w := newWorld(t, "old/CLAUDE.md", "old/tool/CLAUDE.md", "older/CLAUDE.md")
	w.finds("", "old/old", "old/tool", "older/older")
	_, err := w.Deny("old")
	w.must(err)
	w.refused("folder_denied")(w.Approvable("tool"))
	w.finds("", "older/older")
	if report := w.scan("old/tool"); len(report.Candidates) != 0 || !strings.Contains(report.Advice, w.path("old")+", which was denied") {
		t.Errorf("got %+v", report)
	}
	w.refused("folder_denied")(w.UndoDenial("tool"))
	w.refused("not_denied")(w.UndoDenial("older"))
	w.refused("folder_gone")(w.Deny(w.path("typo")))
	_, err = w.UndoDenial("old")
	w.must(err)
	w.finds("", "old/old", "old/tool", "older/older")
}

func TestNoDenialIsLostToAScan(t *testing.T) {
	w := newWorld(t)
	var running sync.WaitGroup
	for i := range 8 {
		w.write(fmt.Sprint(i, "/CLAUDE.md"), "")
		running.Go(func() {
			_, scanErr := w.Scan(t.Context(), w.root)
			if _, err := w.Deny(w.path(fmt.Sprint(i))); errors.Join(scanErr, err) != nil {
				t.Error(scanErr, err)
			}
		})
	}
	running.Wait()
	w.finds("")
}

func TestAProjectsTasksAreReadOneByOne(t *testing.T) {
	w := newWorld(t, "api/CLAUDE.md", "api/.dork/tasks/empty/", "api/.dork/tasks/README.md")
	w.write("api/.dork/tasks/bad/SKILL.md", "---\ndescription: x\ncron: often\n---\nGo.")
	w.write("api/.dork/tasks/good/SKILL.md", "---\ndescription: x\n---\nGo.")
	w.must(os.Symlink("good", w.path("api/.dork/tasks/link")))
	tasks := w.finds("", "api/api")[0].Tasks()
	if len(tasks) != 2 || !strings.Contains(fmt.Sprint(tasks[0].Problem), "SKILL.md: line 3") || tasks[1].Skill.Prompt != "Go." {
		t.Errorf("got %+v", tasks)
	}
}
