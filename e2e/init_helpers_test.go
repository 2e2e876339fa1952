package e2e_test

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/e2e/rig"
)

// initAll is coord init for all five clients.
func initAll(flags ...string) []string {
	return append([]string{"init", "claude", "codex", "cursor", "gemini", "kiro"}, flags...)
}

// initDesk is a user's git repository and home. Its PATH has coord and git, and
// so no coding client and no service manager.
type initDesk struct {
	rig.Shell

	home rig.Shell
	bin  rig.Shell
}

func initNewDesk(t *testing.T) initDesk {
	t.Helper()
	return initDeskOf(rig.NewShell(t).With("COORD_LISTEN", rig.FreeAddr(t)))
}

func initDeskOf(shell rig.Shell) initDesk {
	tb := shell.TB
	tb.Helper()
	bin := tb.TempDir()
	initMust(tb, os.Symlink(rig.Must(exec.LookPath("git"))(tb), filepath.Join(bin, "git")))
	shell = shell.With("PATH", filepath.Dir(rig.Binary)+":"+bin, "GIT_CONFIG_NOSYSTEM", "1")
	d := initDesk{Shell: shell, home: rig.Shell{TB: tb, Dir: shell.Env["HOME"]}, bin: rig.Shell{TB: tb, Dir: bin}}
	d.git("init", "-q")
	return d
}

func initMust(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// in returns the desk with another current folder.
func (d initDesk) in(dir string) initDesk {
	d.Dir = dir
	return d
}

func (d initDesk) git(args ...string) string {
	d.TB.Helper()
	args = append([]string{"-c", "user.name=Alice", "-c", "user.email=alice@example.com"}, args...)
	return rig.Spawn(d.TB, d.Command("git", args...)).Expect(0).Stdout.String()
}

// copyOfCoord puts the binary at another path, and returns that.
func (d initDesk) copyOfCoord(folder string) string {
	d.TB.Helper()
	path := filepath.Join(rig.Must(filepath.EvalSymlinks(d.TB.TempDir()))(d.TB), folder, "coord")
	initMust(d.TB, os.MkdirAll(filepath.Dir(path), 0o755))
	// A file that this process wrote could be open in a child of another test, and so not run.
	rig.Spawn(d.TB, exec.Command("cp", rig.Binary, path)).Expect(0)
	return path
}

// files returns every file and folder of the repository and the home, but for
// COORD_HOME and what is git's own.
func (d initDesk) files() map[string]string {
	d.TB.Helper()
	files := map[string]string{".git/info/exclude": d.Read(".git/info/exclude")}
	for _, root := range []string{d.Dir, d.home.Dir} {
		initMust(d.TB, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			if entry.IsDir() && (entry.Name() == ".git" || path == d.Env["COORD_HOME"]) {
				return fs.SkipDir
			}
			data, _ := os.ReadFile(path) // a folder has none
			files[path] = rig.Must(entry.Info())(d.TB).Mode().String() + "\n" + string(data)
			return nil
		}))
	}
	return files
}

func (d initDesk) wantFiles(when string, want map[string]string) {
	d.TB.Helper()
	got, all := d.files(), maps.Clone(want)
	maps.Copy(all, got)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if got[path] != want[path] {
			d.TB.Errorf("%s, %s is\n%q\nwant\n%q", when, path, got[path], want[path])
		}
	}
}

func initHas(tb testing.TB, text string, words ...string) {
	tb.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			tb.Errorf("%q is not in:\n%s", word, text)
		}
	}
}

func initLacks(tb testing.TB, text string, words ...string) {
	tb.Helper()
	for _, word := range words {
		if strings.Contains(text, word) {
			tb.Errorf("%q is in:\n%s", word, text)
		}
	}
}
