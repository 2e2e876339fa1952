package shellscan

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/coordigent/coordigent/internal/programs"
)

// What programs do with the files that they name. Any other may write to them.
const (
	namesNone programs.List = "echo printf : true false exit return sleep seq basename dirname which type tr " +
		"eval trap alias set read export unset mktemp"
	onlyReads programs.List = "cat bat less more head tail grep egrep fgrep rg ag ls tree stat file wc du diff cmp cut nl od " +
		"base64 md5sum shasum sha256sum jq json.tool test [ cd pushd readlink realpath source . shellcheck yamllint coord"
	editsWithOption programs.List = "sed awk gawk yq sort"
	removes         programs.List = "rm rmdir unlink shred rimraf trash"
	bars            programs.List = "chmod chown chgrp chattr chflags setfacl"
	gitWrites       programs.List = "checkout checkout-index restore merge-file"
	copies          programs.List = "cp mv install rsync scp"
	patternFirst    programs.List = "grep egrep fgrep rg ag sed awk gawk jq"
)

// nameFiles notes the files that a call's arguments may name.
func (s *scanner) nameFiles(c *call) {
	if namesNone.Has(c.Program) {
		return
	}
	use := c.use()
	for _, script := range c.scripts {
		s.addFiles(c, script, File{Reads: true})
	}
	for _, value := range c.values {
		if !c.how.Valued.Has("--message") { // a commit's message names no file
			s.addMentioned(c, value, File{Reads: true, Writes: use.Writes})
		}
	}
	for _, file := range c.gitConfigFiles() {
		s.addMentioned(c, file, use)
	}
	last := len(c.operands) - 1
	intoLast := copies.Has(c.Program) && last > 0 && !c.Has("-t", "--target-directory")
	for i, operand := range c.operands {
		file := use
		file.Operand = i + 1
		switch {
		case i == 0 && patternFirst.Has(c.Program) && !c.hasAny("-e -f --regexp --expression --file --files"):
			continue
		case intoLast && i == last:
			file.Removes = false
		case intoLast:
			file.Writes = use.Removes
			into := c.operands[last]
			s.addFiles(c, word{text: into.text + "/" + path.Base(operand.text), glob: into.glob}, File{Operand: last + 1, Writes: true})
		}
		s.addMentioned(c, operand, file)
	}
}

// use returns what a call does with the files that it names.
func (c *call) use() File {
	switch verb := c.gitVerb(); {
	case removes.Has(c.Program):
		return File{Writes: true, Removes: true}
	case c.Program == "mv", verb == "rm", verb == "mv", verb == "clean":
		return File{Reads: true, Writes: true, Removes: true}
	case bars.Has(c.Program):
		return File{Reads: true, Writes: true, Bars: true}
	case verb == "config":
		return File{Reads: true, Writes: !c.hasAny("--list --get --get-all --get-regexp")}
	case c.Program == "git":
		return File{Reads: true, Writes: gitWrites.Has(verb) || c.Has("--output") || verb == "archive" && c.Has("-o")}
	case editsWithOption.Has(c.Program):
		return File{Reads: true, Writes: c.hasAny("-i -I -o --in-place --inplace --output")}
	}
	return File{Reads: true, Writes: !onlyReads.Has(c.Program)}
}

// gitVerb is git's subcommand, or "" for any other program.
func (c *call) gitVerb() string {
	if c.Program != "git" || len(c.operands) == 0 {
		return ""
	}
	return c.operands[0].text
}

// gitConfigFiles returns the files that variables name for `git config`, in place of -f.
func (c *call) gitConfigFiles() (files []word) {
	if c.gitVerb() != "config" {
		return nil
	}
	for _, name := range []string{"GIT_CONFIG", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"} {
		if v, set := c.at.vars[name]; set {
			files = append(files, v.word)
		}
	}
	return files
}

// addMentioned notes a word that may name a file, also as KEY=FILE, @FILE or
// file://FILE.
func (s *scanner) addMentioned(c *call, w word, use File) {
	s.addFiles(c, w, use)
	if use.Removes {
		return
	}
	text := w.text[strings.IndexByte(w.text, '=')+1:]
	text = strings.TrimPrefix(strings.TrimPrefix(text, "@"), "file://")
	if rest, ok := strings.CutPrefix(text, "~/"); ok {
		text = c.at.get("HOME").text + "/" + rest
	}
	if text != w.text {
		s.addFiles(c, word{text: text, glob: w.glob}, use)
	}
}

func (s *scanner) addFiles(c *call, w word, use File) {
	const maxPath = 4096
	if len(w.text) > maxPath && w.splits {
		w.text = Unknown
	}
	if w.text == "" || len(w.text) > maxPath || w.text == "/dev/null" {
		return
	}
	for _, use.Path = range s.paths(w, c.at) {
		if use.Writes {
			s.written[filepath.Clean(use.Path)] = true
		}
		if !isScratch(use.Path) {
			c.Files = append(c.Files, use)
		}
	}
}
