package shellscan

import (
	"errors"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The limits that bound the time spent on a line. What lies beyond one is
// reported as unreadable.
const (
	maxLine   = 512 << 10 // bytes
	maxDepth  = 24        // of commands that run commands
	maxFrames = 1000      // of the parser's stack

	// Work is counted in bytes handled, and other things are priced in those.
	maxWork  = 4 << 20
	itemCost = 128 // a statement, a word, or one folder of a path
)

// scanner gathers the steps of one line.
type scanner struct {
	steps     []Step
	work      int
	entries   int                  // how many names were listed for patterns
	read      int64                // how many bytes were read from files
	functions map[string]*function // the latest of each name
	declared  []*function
	written   map[string]bool // the files that the steps so far may change
	elsewhere bool
}

// scope is what a command inherits from those around it.
type scope struct {
	text    string // the shell text that it is part of
	stdin   stream
	gate    *Gate
	depth   int
	repeats int // how often the loops around it have it read
}

// Scan returns the steps of a line that starts in dir with the variables vars.
// Any other variable is unknown until the line sets it.
func Scan(line, dir string, vars map[string]string) []Step { return scan(line, dir, vars, false) }

// ScanElsewhere is Scan for a line that another machine would run. It looks at no
// file, so what a file holds is unknown, and a pattern names only itself.
func ScanElsewhere(line, dir string, vars map[string]string) []Step {
	return scan(line, dir, vars, true)
}

func scan(line, dir string, vars map[string]string, elsewhere bool) []Step {
	s := scanner{functions: map[string]*function{}, written: map[string]bool{}, elsewhere: elsewhere}
	at := state{dirs: []string{dir}, vars: map[string]variable{}}
	for name, value := range vars {
		at.vars[name] = variable{word{text: value}, true}
	}
	s.line(line, scope{repeats: 1, stdin: stream{typed: true}}, at)
	// A function that the line does not call is there for a later one to call.
	for i := 0; i < len(s.declared); i++ {
		if f := s.declared[i]; !f.called {
			s.statement(f.body, f.in, f.at.withArgs(nil))
		}
	}
	if s.work > maxWork {
		s.unreadable(line, "it is too long or too involved", scope{})
	}
	return s.steps
}

// spend counts work, and reports whether more may be done.
func (s *scanner) spend(work int) bool {
	s.work += work
	return s.work <= maxWork
}

func (s *scanner) unreadable(source, why string, in scope) {
	s.steps = append(s.steps, Step{Source: source, Unreadable: why, Gate: in.gate})
}

// line reads shell text. As a shell does, it takes the statements that come
// before a syntax error.
func (s *scanner) line(text string, in scope, at state) outcome {
	if len(text) > maxLine {
		s.spend(maxWork)
	}
	if !s.spend(itemCost + 4*len(text)) {
		return unknownOutcome(at)
	}
	in.text = text
	var list []*syntax.Stmt
	var fault error
	for stmt, err := range syntax.NewParser().StmtsSeq(shallowReader{strings.NewReader(text)}) {
		if err != nil {
			fault = err
		} else if fault == nil {
			list = append(list, stmt)
		}
	}
	result := s.statements(list, in, at)
	switch {
	case errors.Is(fault, errTooDeep):
		s.unreadable(text, errTooDeep.Error(), in)
	case fault != nil: // its text may quote a secret
		s.unreadable(text, "it is not valid shell", in)
	}
	return result
}

var errTooDeep = errors.New("it is nested too deeply")

// shallowReader stops a parser that has recursed too far. The parser has no
// limit of its own, and a stack overflow cannot be recovered from.
type shallowReader struct{ text *strings.Reader }

func (r shallowReader) Read(p []byte) (int, error) {
	if runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return 0, errTooDeep
	}
	return r.text.Read(p)
}

// source returns a node as it was written.
func (in scope) source(node syntax.Node) string {
	end := min(int(node.End().Offset()), len(in.text))
	return in.text[min(int(node.Pos().Offset()), end):end]
}
