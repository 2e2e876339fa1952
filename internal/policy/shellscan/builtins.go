package shellscan

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// pushedFolder is where a state keeps the folder that popd returns to. No
// variable can have this name.
const pushedFolder = "pushd folder"

// builtin applies a command that changes the shell itself, or gives it text to
// run. It reports false for any other.
func (s *scanner) builtin(c *call) (outcome, bool) {
	at, args := c.at, c.argv[1:]
	switch c.argv[0].text {
	case "cd", "pushd", "popd":
		return s.changeFolder(c), true
	case "exit":
		return outcome{}, true
	case "eval":
		if len(args) > 0 && args[0].text == "--" {
			args = args[1:]
		}
		return s.line(join(args, " "), c.in, at), true
	case "source", ".":
		if len(args) > 0 {
			s.script(c, args, true)
		}
	case "trap":
		if len(c.operands) > 1 {
			s.line(c.operands[0].text, c.in, at)
		}
	case "alias":
		for _, arg := range c.operands {
			if _, text, ok := strings.Cut(arg.text, "="); ok {
				s.line(text+` "$@"`, c.in, at.withArgs(nil))
			}
		}
	case "set", "shift":
		if c.argv[0].text == "shift" || slices.ContainsFunc(c.Operands, func(o Operand) bool { return !o.AfterFlag }) {
			at.args = nil
		}
	case "read", "mapfile", "readarray", "getopts", "unset", "export", "declare", "typeset", "local", "readonly":
		at = s.overwrite(c.operands, c.Source, c.in, at)
	case "printf":
		if len(args) < 2 || args[0].text != "-v" {
			return outcome{}, false
		}
		at = s.overwrite(args[1:2], c.Source, c.in, at)
	default:
		return outcome{}, false
	}
	return unknownOutcome(at), true
}

// changeFolder takes it that a cd succeeds if its folder is there now, and that
// otherwise it may go either way.
func (s *scanner) changeFolder(c *call) outcome {
	at, target := c.at, c.at.get("HOME")
	switch {
	case c.Program == "popd":
		target, at = at.get(pushedFolder), at.forget(pushedFolder)
	case len(c.operands) > 0 && c.operands[0].text == "-":
		target = at.get("OLDPWD")
	case len(c.operands) > 0:
		target = c.operands[0]
	}
	if c.Program == "pushd" {
		if len(c.operands) == 0 || strings.HasPrefix(target.text, "+") {
			target = word{text: Unknown}
		}
		at = at.set(pushedFolder, at.get("PWD"), false)
	}
	dirs := s.folders(target, at)
	result := outcome{ok: at.set("OLDPWD", at.get("PWD"), false).in(dirs)}
	if slices.ContainsFunc(result.ok.dirs, func(dir string) bool { return !s.isFolder(dir) }) {
		result.failed = c.at
	}
	return result
}

// folders returns the folders that a word may name, as cd spells them.
func (s *scanner) folders(w word, at state) []string {
	dirs := s.paths(w, at)
	if found := slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool { return !w.glob || !s.isFolder(dir) }); len(found) > 0 {
		dirs = found
	}
	for i, dir := range dirs {
		if dirs[i] = filepath.Clean(dir); strings.Contains(dir, Unknown) {
			dirs[i] = Unknown
		}
	}
	return dirs
}

func (s *scanner) isFolder(path string) bool {
	if isScratch(path) {
		return true
	}
	info, err := s.stat(path)
	return err == nil && info.IsDir()
}

// stat comes before every other look at a file.
func (s *scanner) stat(path string) (os.FileInfo, error) {
	if s.elsewhere {
		return nil, os.ErrNotExist
	}
	return os.Stat(path)
}
