package install

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/repo"
)

const (
	excludeStart = "# Added by `coord init`; `coord init --remove` takes these out.\n"
	excludeEnd   = "# End of coord's lines.\n"
)

// commonDir returns the git folder that root shares with its other worktrees, or
// "" if root is no working tree.
func commonDir(root string) string {
	dir, ok := repo.CommonDir(root)
	if !ok || !exists(filepath.Join(root, ".git")) {
		return ""
	}
	return follow(dir)
}

// mainCheckout returns the working tree from which root was linked, or else root.
func mainCheckout(root string) string {
	if common := commonDir(root); filepath.Base(common) == ".git" {
		return filepath.Dir(common)
	}
	return root
}

// tracked reports whether git tracks a file, a link on the way to it, or the file
// that such a link leads to, or would do so at the next `git add`.
func (r *run) tracked(root string, f *file) bool {
	if commonDir(root) == "" {
		return false
	}
	for _, path := range slices.Compact([]string{f.path, f.target}) {
		rel, ok := within(root, path)
		if !ok {
			continue
		}
		top, _, _ := strings.Cut(rel, "/")
		for _, entry := range r.listFiles(root, top) {
			if strings.EqualFold(entry, rel) || strings.HasPrefix(rel, entry+"/") {
				return true
			}
		}
		if r.unignored(root, rel) {
			return true
		}
	}
	return false
}

// unignored reports whether a "!" line of a .gitignore asks for a file, which no
// line in info/exclude can overrule.
func (r *run) unignored(root, rel string) bool {
	// It fails if no line matches; listFiles reports a git that does not work.
	match, _ := r.git(root, rel+"\x00", "check-ignore", "--verbose", "--stdin", "-z")
	return len(match) > 2 && filepath.Base(match[0]) == ".gitignore" && !filepath.IsAbs(match[0]) && strings.HasPrefix(match[2], "!")
}

func (r *run) listFiles(root, under string) []string {
	listed, err := r.git(root, "", "--literal-pathspecs", "ls-files", "-z", "--", under)
	if err != nil && len(r.errs) == 0 {
		r.errs = append(r.errs, fmt.Errorf("cannot ask git which files %s tracks: %w; mend that, or use --global", root, err))
	}
	return listed
}

// git asks a question once, and returns the NUL-separated fields of the answer.
// Only the first asker gets the error.
func (r *run) git(root, stdin string, args ...string) ([]string, error) {
	key := fmt.Sprintf("%q %q %q", root, stdin, args)
	if listed, ok := r.listed[key]; ok {
		return listed, nil
	}
	var out []byte
	err := errors.New("it is not on PATH")
	if git := r.onPath("git"); len(git) > 0 {
		cmd := exec.Command(git[0], append([]string{"-c", "core.fsmonitor=false"}, args...)...)
		cmd.Dir, cmd.Env, cmd.Stdin = root, r.Environ, strings.NewReader(stdin)
		out, err = cmd.Output()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		reason, _, _ := strings.Cut(string(exit.Stderr), "\n")
		err = errors.New(reason)
	}
	r.listed[key] = strings.FieldsFunc(string(out), func(c rune) bool { return c == 0 })
	return r.listed[key], err
}

// exclude keeps each repository's info/exclude in step with the files that hold
// coord's entries, in all of its worktrees.
func (r *run) exclude() {
	patterns := map[string][]string{}
	var commons []string
	if !r.Global {
		commons = append(commons, commonDir(r.root))
	}
	for _, rec := range r.ledger.Records {
		if rec.Root == "" {
			continue
		}
		common, f := commonDir(rec.Root), r.open(rec.Path)
		if slices.Contains(r.written, f) {
			commons = append(commons, common)
		}
		if rel, ok := within(rec.Root, f.target); ok && len(rec.Parts) > 0 {
			escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)
			patterns[common] = append(patterns[common], "/"+escape.Replace(rel)+"\n")
		}
	}
	for _, common := range commons {
		if common == "" {
			continue
		}
		var block string
		if lines := slices.Compact(slices.Sorted(slices.Values(patterns[common]))); len(lines) > 0 {
			block = excludeStart + strings.Join(lines, "") + excludeEnd
		}
		f := r.open(filepath.Join(common, "info", "exclude"))
		f.keep = true
		if block != "" && f.err == nil && (f.utf16 != nil || f.newline == "\r") {
			f.err = errors.New("git does not read UTF-16 or lines that end in CR, so it would commit the hooks; save the file as UTF-8 with LF")
		}
		start, end := strings.Index(f.text, excludeStart), strings.Index(f.text, excludeEnd)
		if end += len(excludeEnd); start < 0 || end < start+len(excludeEnd) {
			start, end = len(f.text), len(f.text)
		}
		if f.text = splice(f.text, start, end, block); block != "" || f.text != f.original {
			r.include(f, "")
		}
	}
}

// splice replaces the whole lines text[start:end] with block. A block that is
// added to the end brings a line break before it, and takes that away again.
func splice(text string, start, end int, block string) string {
	head, tail := text[:start], text[end:]
	switch {
	case start == end && block != "" && head != "":
		head += "\n"
	case start < end && block == "" && (tail == "" || strings.HasSuffix(head, "\n\n")):
		head = strings.TrimSuffix(head, "\n")
	}
	return head + block + tail
}
