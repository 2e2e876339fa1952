package compat

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// facts is a set of lines of the form "subject: fact". A fact that begins with
// "requires" is a demand on callers, and any other is a promise to them.
type facts map[string]bool

func (f facts) add(subject, format string, args ...any) {
	f[subject+": "+fmt.Sprintf(format, args...)] = true
}

func parseFacts(text string) facts {
	f := facts{}
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		if line = strings.TrimSpace(line); line != "" {
			f[line] = true
		}
	}
	return f
}

func (f facts) sorted() []string { return slices.Sorted(maps.Keys(f)) }

func (f facts) String() string { return strings.Join(f.sorted(), "\n") + "\n" }

// without returns the lines that other lacks.
func (f facts) without(other facts) []string {
	return slices.DeleteFunc(f.sorted(), func(line string) bool { return other[line] })
}

func (f facts) bySubject() map[string][]string {
	subjects := map[string][]string{}
	for _, line := range f.sorted() {
		subject, fact, _ := strings.Cut(line, ": ")
		subjects[subject] = append(subjects[subject], fact)
	}
	return subjects
}

// breaks names each change that could fail a program written against recorded: a
// promise that is gone, or a new demand on something that was there before.
func breaks(recorded, now facts) (broken []string) {
	before, added := recorded.bySubject(), parseFacts(strings.Join(now.without(recorded), "\n")).bySubject()
	for _, line := range recorded.without(now) {
		subject, fact, _ := strings.Cut(line, ": ")
		switch instead := added[subject]; {
		case isDemand(fact):
		case len(instead) > 0:
			broken = append(broken, fmt.Sprintf("changed: %s (now: %s)", line, strings.Join(instead, "; ")))
		default:
			broken = append(broken, "removed: "+line)
		}
	}
	for _, line := range now.without(recorded) {
		subject, fact, _ := strings.Cut(line, ": ")
		met := slices.ContainsFunc(before[subject], func(old string) bool { return loosens(fact, old) })
		if isDemand(fact) && len(before[subject]) > 0 && !met {
			broken = append(broken, "new demand: "+line)
		}
	}
	return broken
}

func isDemand(fact string) bool { return strings.HasPrefix(fact, "requires ") }

// loosens reports whether two demands are the same bound, such as "requires
// length <= 200", and the newer allows all that the older did.
func loosens(newer, older string) bool {
	for relation, sign := range map[string]float64{" <= ": 1, " >= ": -1} {
		what, bound, _ := strings.Cut(newer, relation)
		oldBound, same := strings.CutPrefix(older, what+relation)
		n, errN := strconv.ParseFloat(bound, 64)
		o, errO := strconv.ParseFloat(oldBound, 64)
		if same && errN == nil && errO == nil {
			return sign*(n-o) >= 0
		}
	}
	return false
}
