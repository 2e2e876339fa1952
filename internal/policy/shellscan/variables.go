package shellscan

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// noteEnv records that variables are set or unset. That is a step of its own,
// so that a rule which excuses a command does not excuse this too.
func (s *scanner) noteEnv(source string, in scope, names ...string) {
	if len(names) > 0 {
		s.steps = append(s.steps, Step{Source: source, Env: names, Gate: in.gate})
	}
}

// assign applies NAME=VALUE.
func (s *scanner) assign(a *syntax.Assign, export bool, in scope, at state) state {
	name := a.Name.Value
	s.noteEnv(in.source(a), in, name)
	s.spend(itemCost + 16*len(at.vars))
	if a.Array != nil || a.Index != nil {
		s.nested(a, in, at)
		return at.forget(name)
	}
	value, old := s.value(a.Value, assigned, in, at), at.get(name)
	switch {
	case a.Naked:
		value = old
	case a.Append:
		value.text = old.text + value.text
	}
	if value.text == "" && name != "IFS" { // ${name:=other} may fill it unseen
		value.text = Unknown
	}
	s.spend(len(value.text))
	return at.set(name, value, export)
}

// declare reads export, local, declare and their like.
func (s *scanner) declare(clause *syntax.DeclClause, in scope, at state) state {
	variant, plain := clause.Variant.Value, true
	s.steps = append(s.steps, Step{Source: in.source(clause), Program: variant, Gate: in.gate})
	for _, a := range clause.Args {
		if a.Name != nil {
			// Options change the value, and a local one ends with its function.
			if at = s.assign(a, variant == "export", in, at); !plain || variant != "export" && variant != "readonly" && a.Naked {
				at = at.forget(a.Name.Value)
			}
			continue
		}
		words := s.words([]*syntax.Word{a.Value}, in, at)
		plain = plain && !strings.HasPrefix(join(words, ""), "-")
		at = s.overwrite(words, in.source(clause), in, at)
	}
	return at
}

// overwrite notes that the variables which words name get unknown values.
func (s *scanner) overwrite(words []word, source string, in scope, at state) state {
	for _, w := range words {
		name, _, _ := strings.Cut(w.text, "=")
		if strings.HasPrefix(name, "-") || !s.spend(16*len(at.vars)) {
			continue
		}
		s.noteEnv(source, in, name)
		if at = at.forget(name); strings.Contains(name, Unknown) {
			at.vars = map[string]variable{}
		}
	}
	return at
}
