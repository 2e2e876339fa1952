package command

import (
	"errors"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

const maxShellDepth = 16

// folders holds each folder that a shell may be in at some point of a line.
// There are several after a cd that may or may not have run.
type folders []string

func (a folders) or(b folders) folders {
	all := slices.Clone(a)
	for _, dir := range b {
		if !slices.Contains(all, dir) {
			all = append(all, dir)
		}
	}
	return all
}

// shellLine binds the scripts that a line of shell names.
func (f *finder) shellLine(line, dir string) {
	if f.depth == maxShellDepth {
		f.err = errors.New("the command nests shells too deeply to tell what it runs; put it in a script")
	}
	if f.err != nil {
		return
	}
	f.depth++
	defer func() { f.depth-- }()

	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		// Another dialect, or a fault that the shell reaches only after running a part.
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()<>'\"`", r) }) {
			f.mention(word, dir)
		}
		return
	}
	f.statements(file.Stmts, folders{dir})
}

func (f *finder) statements(list []*syntax.Stmt, at folders) folders {
	for _, stmt := range list {
		_, at = f.statement(stmt, at)
	}
	return at
}

// statement binds what stmt names. It returns where the shell may be once stmt
// has succeeded, and where it may be whatever the outcome.
func (f *finder) statement(stmt *syntax.Stmt, at folders) (succeeded, ended folders) {
	succeeded, ended = at, at
	runsInput := false
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		f.nested(cmd, at)
		succeeded = nil
		for _, dir := range at {
			next, reads := f.simple(expandWords(cmd.Args, dir), dir)
			succeeded, runsInput = succeeded.or(folders{next}), runsInput || reads
		}
		ended = succeeded
	case *syntax.BinaryCmd:
		succeeded, ended = f.binary(cmd, at)
	case *syntax.Block:
		ended = f.statements(cmd.Stmts, at)
		succeeded = ended
	case *syntax.Subshell:
		f.statements(cmd.Stmts, at)
	default:
		ended = f.nested(cmd, at)
		succeeded = ended
	}
	for _, redirect := range stmt.Redirs {
		f.redirect(redirect, at, runsInput)
	}
	if stmt.Background {
		return at, at
	}
	return succeeded, ended
}

func (f *finder) binary(cmd *syntax.BinaryCmd, at folders) (succeeded, ended folders) {
	succeeded, ended = f.statement(cmd.X, at)
	switch cmd.Op {
	case syntax.AndStmt:
		both, second := f.statement(cmd.Y, succeeded)
		return both, ended.or(second)
	case syntax.OrStmt:
		_, second := f.statement(cmd.Y, ended)
		return ended.or(second), ended.or(second)
	default: // each side of a pipe is a subshell
		f.statement(cmd.Y, at)
		return at, at
	}
}

// nested binds what is named inside node: in branches, loops, substitutions
// and assignments.
func (f *finder) nested(node syntax.Node, at folders) folders {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			_, ended := f.statement(node, at)
			at = at.or(ended)
			return false
		case *syntax.WordIter:
			f.mentionWords(node.Items, at)
		case *syntax.Assign:
			if node.Value != nil {
				f.mentionWords([]*syntax.Word{node.Value}, at)
			}
		}
		return true
	})
	return at
}

// simple binds what one command of a shell line names, and returns the folder
// that it leaves the shell in.
func (f *finder) simple(argv []string, dir string) (next string, runsInput bool) {
	if len(argv) < 2 {
		return dir, f.command(argv, dir)
	}
	switch argv[0] {
	case "cd", "pushd":
		if target, err := realFolder(within(dir, argv[len(argv)-1])); err == nil {
			return target, false
		}
	case ".", "source":
		f.bind(within(dir, argv[1]))
	case "eval":
		f.shellLine(strings.Join(argv[1:], " "), dir)
	default:
		return dir, f.command(argv, dir)
	}
	return dir, false
}

func (f *finder) redirect(redirect *syntax.Redirect, at folders, runsInput bool) {
	f.nested(redirect, at)
	if redirect.Op != syntax.RdrIn {
		return
	}
	words := []*syntax.Word{redirect.Word}
	if !runsInput {
		f.mentionWords(words, at)
		return
	}
	for _, dir := range at {
		for _, name := range expandWords(words, dir) {
			f.bind(within(dir, name))
		}
	}
}

func (f *finder) mentionWords(words []*syntax.Word, at folders) {
	for _, dir := range at {
		for _, word := range expandWords(words, dir) {
			f.mention(word, dir)
		}
	}
}

// expandWords applies quotes, patterns, "~" and the variables of our own
// environment. A word that only running the line would tell comes out empty.
func expandWords(words []*syntax.Word, dir string) []string {
	config := &expand.Config{
		Env: expand.FuncEnviron(func(name string) string {
			if name == "PWD" {
				return dir
			}
			return os.Getenv(name)
		}),
		ReadDir2:  os.ReadDir,
		NoUnset:   true,
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return "", errors.ErrUnsupported },
	}
	var all []string
	for _, word := range words {
		fields, err := expand.Fields(config, word)
		if err != nil {
			fields = []string{""}
		}
		all = append(all, fields...)
	}
	return all
}
