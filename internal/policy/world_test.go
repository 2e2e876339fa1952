//go:build unix

package policy

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// world is a user's home with COORD_HOME and a repository in it.
type world struct {
	testing.TB
	user, home, repo string
}

func newWorld(tb testing.TB) world {
	user, err := filepath.EvalSymlinks(tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	tb.Setenv("HOME", user)
	w := world{tb, user, filepath.Join(user, "state", "coordigent"), filepath.Join(user, "shop")}
	w.write(filepath.Join(w.home, "token"), "secret")
	for _, name := range []string{".git/HEAD", "web/src/app.js", ".claude/settings.local.json", "README.md"} {
		w.write(name, "")
	}
	return w
}

// write makes a file, by default in the repository.
func (w world) write(name, text string) {
	w.Helper()
	name = within(w.repo, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		w.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		w.Fatal(err)
	}
}

func (w world) link(target, name string) {
	w.Helper()
	if err := os.Symlink(target, within(w.repo, name)); err != nil {
		w.Fatal(err)
	}
}

func (w world) homeRules(rules ...string) { w.write(filepath.Join(w.home, HomeFile), policyOf(rules)) }
func (w world) repoRules(rules ...string) { w.write(RepoFile, policyOf(rules)) }

func policyOf(rules []string) string {
	return "rules:\n  - {" + strings.Join(rules, "}\n  - {") + "}\n"
}

func (w world) judge(call Call) Verdict { return Judge(w.home, w.repo, Learnt(w.home), call) }

func (w world) shell(line string) Verdict {
	return w.judge(Call{Tool: "Bash", Kind: Shell, Command: line})
}

// expect judges each line of lines, in which ⏎ stands for a line break.
func (w world) expect(want Action, lines string) {
	w.Helper()
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		line = strings.ReplaceAll(strings.TrimSpace(line), "⏎", "\n")
		if got := w.shell(line); got.Action != want {
			w.Errorf("%s\n\tis %s (%s), want %s", line, got.Action, got.Reason, want)
		}
	}
}

func (w world) expectFile(want Action, kind Kind, paths ...string) {
	w.Helper()
	for _, path := range paths {
		if got := w.judge(Call{Tool: "Tool", Kind: kind, Paths: []string{path}}); got.Action != want {
			w.Errorf("%s of %s is %s (%s), want %s", kind, path, got.Action, got.Reason, want)
		}
	}
}

// approvers spells who must approve a line: "+" joins requirements, and "|" the
// people of whom one is enough.
func (w world) approvers(line string) string {
	var all []string
	for _, r := range w.shell(line).Requirements {
		if len(r.Approvers) == 0 {
			r.Approvers = []string{"default"}
		}
		all = append(all, strings.Join(r.Approvers, "|"))
	}
	return strings.Join(all, "+")
}
