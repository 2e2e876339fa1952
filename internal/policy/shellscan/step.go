// Package shellscan tells what a line of shell would run, without running it.
package shellscan

import "slices"

// Unknown stands in a word for a part that only running the line would tell.
const Unknown = "\uf8fe"

// Step is one command of a line, or one redirection or assignment.
type Step struct {
	Source   string // as written
	Program  string // its base name in lower case; empty if nothing is run
	Flags    []Flag
	Operands []Operand
	Targets  bool // each operand is a job of its own, as for make

	Files     []File
	Env       []string // the variables that it sets or unsets
	ClearsEnv bool

	Unreadable string // why what it runs cannot be told, if so
	Gate       *Gate  // set for `coord gate` and what that runs

	input func() (string, bool)
}

// Flag is one option. A cluster such as -rf gives one for each letter too.
type Flag struct {
	Name     string
	Value    string // without HasValue, merely the word that follows
	HasValue bool
}

// Operand is an argument that is neither a flag nor known to be a flag's value.
type Operand struct {
	Text        string
	Splits      bool // its unknown part may be several words
	AfterFlag   bool // it may be the value of the flag before it
	AfterDashes bool
}

// File is a word that may name a file.
type File struct {
	Path    string // absolute and not cleaned, or else starting with Unknown
	Operand int    // which operand it is, from 1; 0 if none
	Reads   bool
	Writes  bool
	Removes bool // the name itself goes, with all beneath it
	Bars    bool // its permissions change, and so who can reach all beneath it
}

// Gate is a `coord gate` that asks before it runs its command.
type Gate struct {
	Approvers string // as given to --approvers
	Quorum    int    // 0 if it cannot be told
	NotOwner  bool
	Escalates bool // it says when, or to whom
}

// Has reports whether the command has any of the flags.
func (s *Step) Has(names ...string) bool {
	return slices.ContainsFunc(s.Flags, func(f Flag) bool { return slices.Contains(names, f.Name) })
}

// Input returns the text that the command is given as arguments and on its
// standard input, and whether that is all of it. It may read files.
func (s *Step) Input() (text string, whole bool) {
	if s.input == nil {
		return "", true
	}
	return s.input()
}
