package shellscan

import (
	"maps"
	"slices"
)

const maxFolders = 8

// state is what is known of a shell at one point of a line. Its methods return
// changed copies. The zero state is a point that is never reached.
type state struct {
	dirs []string            // each folder that it may be in
	vars map[string]variable // a variable that is not here is unknown
	args []word              // from $0; nil if they are unknown
}

type variable struct {
	word
	exported bool
}

func (a state) reached() bool { return a.dirs != nil }

// or returns what holds whichever of two ways the line went.
func (a state) or(b state) state {
	if !a.reached() {
		return b
	}
	if !b.reached() || a.equal(b) {
		return a
	}
	a = a.in(append(slices.Clone(a.dirs), b.dirs...))
	a.vars = maps.Clone(a.vars)
	maps.DeleteFunc(a.vars, func(name string, v variable) bool {
		other, known := b.vars[name]
		return !known || other != v
	})
	if !slices.Equal(a.args, b.args) {
		a.args = nil
	}
	return a
}

func (a state) equal(b state) bool {
	return slices.Equal(a.dirs, b.dirs) && maps.Equal(a.vars, b.vars) && slices.Equal(a.args, b.args)
}

// in takes over dirs as the folders that the shell may be in.
func (a state) in(dirs []string) state {
	slices.Sort(dirs)
	if a.dirs = slices.Compact(dirs); len(dirs) == 0 || len(a.dirs) > maxFolders || slices.Contains(a.dirs, Unknown) {
		a.dirs = []string{Unknown}
	}
	return a
}

func (a state) get(name string) word {
	if name == "PWD" && len(a.dirs) == 1 {
		return word{text: a.dirs[0]}
	}
	if v, known := a.vars[name]; known {
		return v.word
	}
	return word{text: Unknown}
}

func (a state) set(name string, value word, export bool) state {
	const maxVariables = 200
	old, known := a.vars[name]
	if known || len(a.vars) < maxVariables || name == "IFS" {
		a.vars = maps.Clone(a.vars)
		a.vars[name] = variable{value, export || old.exported}
	}
	return a
}

func (a state) forget(name string) state {
	if _, known := a.vars[name]; known {
		a.vars = maps.Clone(a.vars)
		delete(a.vars, name)
	}
	return a
}

func (a state) withArgs(args []word) state {
	if a.args = args; slices.ContainsFunc(args, func(w word) bool { return w.splits }) {
		a.args = nil
	}
	return a
}

// child returns the state of a new shell that this one starts.
func (a state) child() state {
	a.vars, a.args = maps.Clone(a.vars), nil
	maps.DeleteFunc(a.vars, func(_ string, v variable) bool { return !v.exported })
	return a
}

// outcome is where a command leaves the shell, and what it prints.
type outcome struct {
	ok, failed state
	stdout     stream
}

func unknownOutcome(at state) outcome { return outcome{at, at, unknownStream()} }

// after returns the state whatever the exit status. Commands that cannot be
// reached are read all the same, in the state from before.
func (o outcome) after(before state) state {
	if at := o.ok.or(o.failed); at.reached() {
		return at
	}
	return before
}
