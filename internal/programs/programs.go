// Package programs knows how well-known programs read their arguments: which
// options take a value, and which programs run others.
package programs

import (
	"path/filepath"
	"strings"
)

// Role is what a program does with its first operand and its input.
type Role int

// The roles.
const (
	Plain       Role = iota
	Shell            // runs its operand or its input; with -c, the operand is code
	Interpreter      // runs its operand, or else its input
	Client           // runs its input; its first operands name a database
	Wrapper          // runs its operands as another command
)

// List is words divided by spaces.
type List string

// Has reports whether word is one of them.
func (l List) Has(word string) bool {
	for listed := range strings.FieldsSeq(string(l)) {
		if listed == word {
			return true
		}
	}
	return false
}

// Program is how a program, or one of its subcommands, reads its arguments.
type Program struct {
	Name string // "python" for /usr/bin/python3.12; "uv run" for a subcommand
	Role Role

	Script List // options whose value is a script
	Code   List // options whose value is what is run, so the operands are data
	Line   List // options whose value is a shell line
	Folder List // options whose value is the folder to work in
	Valued List // options that take some other value
	Idle   List // options with which it runs nothing
	Batch  List // options with which it waits for no typing
	Prompt List // options with which it does, whatever else it is given

	Skip    int  // how many operands come before a wrapper's command or a client's statements
	Inline  bool // a client given such statements runs them and ends
	Joins   bool // a wrapper joins its command's words into a shell line
	Login   bool // without a command it starts a shell
	Remote  bool // its command runs in another folder, container or machine
	Targets bool // each operand is a job of its own
}

// Named returns what is known of the program at a path.
func Named(path string) Program {
	name := strings.TrimRight(Base(path), "0123456789.")
	p := program(name)
	p.Name = name
	return p
}

// Base returns "git" for "/usr/bin/Git.exe", and "prisma" for "prisma@6".
func Base(path string) string {
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".exe")
	if at := strings.LastIndex(name, "@"); at > 0 {
		return name[:at]
	}
	return name
}

// Sub returns a subcommand, if that reads its arguments in a way of its own.
func (p Program) Sub(operand string) (Program, bool) {
	name := p.Name + " " + operand
	sub := subcommand(name)
	if sub == (Program{}) {
		return p, false
	}
	sub.Name = name
	return sub, true
}

// IsOption reports whether arg is an option, in a place where one may stand.
func (p Program) IsOption(arg string) bool {
	return len(arg) > 1 && (arg[0] == '-' || arg[0] == '+' && p.Role == Shell)
}

// Option reads an option, or a cluster of them, as far as the first name that
// takes a value. It returns that name, if any, and the value if it is attached;
// otherwise the next argument is the value.
func (p Program) Option(arg string) (name, value string, attached bool) {
	if name, value, attached = strings.Cut(arg, "="); p.takesValue(name) {
		return name, value, attached
	}
	for i := 1; i < len(arg) && isLetterOrDigit(arg[i]); i++ {
		if name = "-" + arg[i:i+1]; p.takesValue(name) {
			return name, strings.TrimPrefix(arg[i+1:], "="), i+1 < len(arg)
		}
	}
	return "", "", false
}

func (p Program) takesValue(name string) bool {
	return p.Script.Has(name) || p.Code.Has(name) || p.Line.Has(name) || p.Folder.Has(name) || p.Valued.Has(name)
}

func isLetterOrDigit(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }

// IsAssignment reports whether a wrapper takes arg for NAME=VALUE, and not for
// its command.
func IsAssignment(arg string) bool {
	name, _, found := strings.Cut(arg, "=")
	return found && !strings.ContainsAny(name, `/\ `)
}
