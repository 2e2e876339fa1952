package shellscan

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

const (
	maxBraces     = 32  // in one word
	maxBraceWords = 256 // that they make of it

	substitutedFile = "/dev/fd/63" // what <(…) stands for
)

// word is an argument as a program would get it.
type word struct {
	text   string
	splits bool // its unknown part may be several words
	glob   bool // it is a pattern, and stands for the names that match
}

func (w word) known() bool { return !strings.Contains(w.text, Unknown) }

func join(words []word, separator string) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	return strings.Join(texts, separator)
}

// words expands arguments, and reads the commands that are substituted in them.
func (s *scanner) words(list []*syntax.Word, in scope, at state) []word {
	e := expansion{scanner: s, in: in, at: at}
	for _, written := range list {
		choices, ok := braces(written)
		for _, w := range choices {
			e.parts(w.Parts, bare)
			if !ok {
				e.add(word{text: Unknown, splits: true})
			}
			e.end()
		}
	}
	return e.words
}

// value expands a word in a place where it is not split.
func (s *scanner) value(w *syntax.Word, how quoting, in scope, at state) word {
	if w == nil {
		return word{}
	}
	e := expansion{scanner: s, in: in, at: at}
	e.parts(w.Parts, how)
	e.end()
	return word{text: join(e.words, " "), glob: slices.ContainsFunc(e.words, func(w word) bool { return w.glob })}
}

// braces expands a{b,c}. If that gives too many words it returns w, and false.
func braces(w *syntax.Word) (choices []*syntax.Word, ok bool) {
	count := 0
	for _, part := range w.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			count += strings.Count(lit.Value, "{")
		}
	}
	split := *w // a loop reads the same word again
	if count == 0 || count > maxBraces || !syntax.SplitBraces(&split) {
		return []*syntax.Word{w}, count <= maxBraces
	}
	for choice, err := range expand.BracesSeq(nil, &split) {
		if err != nil || len(choices) == maxBraceWords {
			return []*syntax.Word{w}, false
		}
		choices = append(choices, choice)
	}
	return choices, true
}

// quoting is the place in which a part of a word stands.
type quoting int

const (
	bare     quoting = iota
	assigned         // as bare, but nothing is split
	quoted
	document // in a here-document
)

// expansion builds words from their parts. Package expand would run the
// substitutions, and has no way to say that a part is unknown.
type expansion struct {
	*scanner
	in scope
	at state

	words   []word
	current word
	text    strings.Builder
	started bool
}

func (e *expansion) add(w word) {
	if e.spend(len(w.text) + 1) {
		e.text.WriteString(w.text)
		e.current.splits, e.current.glob, e.started = e.current.splits || w.splits, e.current.glob || w.glob, true
	}
}

func (e *expansion) end() {
	if e.started && e.spend(itemCost) {
		e.current.text = e.text.String()
		e.words = append(e.words, e.current)
	}
	e.current, e.started = word{}, false
	e.text.Reset()
}

func (e *expansion) parts(parts []syntax.WordPart, how quoting) {
	for i, part := range parts {
		if !e.spend(8) {
			return
		}
		switch part := part.(type) {
		case *syntax.Lit:
			text := part.Value
			if i == 0 && how <= assigned {
				text = e.tilde(text)
			}
			e.literal(text, how)
		case *syntax.SglQuoted:
			text := part.Value
			if part.Dollar {
				text, _, _ = strings.Cut(unescape(text), "\x00")
			}
			e.add(word{text: text})
		case *syntax.DblQuoted:
			if len(part.Parts) == 0 {
				e.add(word{})
			}
			e.parts(part.Parts, quoted)
		case *syntax.ParamExp:
			e.parameter(part, how)
		case *syntax.CmdSubst:
			e.substitute(word{text: e.statements(part.Stmts, e.in, e.at).stdout.substituted()}, how)
		case *syntax.ProcSubst:
			in := e.in
			if part.Op == syntax.CmdOut {
				in.stdin = unknownStream()
			}
			e.statements(part.Stmts, in, e.at)
			e.add(word{text: substitutedFile})
		case *syntax.ExtGlob:
			e.extendedGlob(part, e.in)
			e.add(word{text: "*", glob: true})
		case *syntax.ArithmExp:
			e.nested(part, e.in, e.at)
			e.add(word{text: "0" + Unknown}) // a number, and so no flag or path
		default:
			e.nested(part, e.in, e.at)
			e.substitute(word{text: Unknown}, how)
		}
	}
}

// extendedGlob checks @(…), which the parser leaves as text.
func (s *scanner) extendedGlob(glob *syntax.ExtGlob, in scope) {
	if text := glob.Pattern.Value; strings.Contains(text, "$(") || strings.Contains(text, "`") {
		s.unreadable(in.source(glob), "a pattern holds a command", in)
	}
}

// tilde adds the folder that text starts with, and returns the rest.
func (e *expansion) tilde(text string) string {
	first, _, _ := strings.Cut(text, "/")
	if !strings.HasPrefix(first, "~") {
		return text
	}
	e.add(e.at.get(map[string]string{"~": "HOME", "~+": "PWD", "~-": "OLDPWD"}[first]))
	return text[len(first):]
}

func (e *expansion) literal(text string, how quoting) {
	for text != "" {
		plain, rest, escapes := strings.Cut(text, `\`)
		e.add(word{text: plain, glob: how == bare && isPattern(plain), splits: how == bare && strings.Contains(plain, Unknown)})
		switch text = rest; {
		case !escapes:
		case rest != "" && (how <= assigned || strings.ContainsAny(rest[:1], "$`\\") || how == quoted && rest[0] == '"'):
			e.add(word{text: rest[:1]})
			text = rest[1:]
		default:
			e.add(word{text: `\`})
		}
	}
}

func isPattern(text string) bool { return strings.ContainsAny(text, "*?[") }

// unescape applies the backslashes of $'…', echo and printf.
func unescape(text string) string {
	text, _, _ = expand.Format(&expand.Config{}, text, nil) // only arguments make it fail
	return text
}

// substitute adds the value of a variable or a command, which is split unless
// it is quoted.
func (e *expansion) substitute(value word, how quoting) {
	if how != bare {
		e.add(word{text: value.text, glob: value.glob})
		return
	}
	if _, changed := e.at.vars["IFS"]; changed {
		value.text = Unknown
	}
	for text := value.text; text != "" && e.spend(1); {
		end := strings.IndexAny(text, " \t\n")
		switch end {
		case 0:
			e.end()
			text = text[1:]
			continue
		case -1:
			end = len(text)
		}
		field := text[:end]
		e.add(word{text: field, glob: isPattern(field), splits: strings.Contains(strings.ReplaceAll(field, "0"+Unknown, ""), Unknown)})
		text = text[end:]
	}
}

func (e *expansion) parameter(p *syntax.ParamExp, how quoting) {
	e.nested(p, e.in, e.at)
	name := ""
	if p.Param != nil && !p.Excl && !p.Length && p.Index == nil && p.Slice == nil && p.Repl == nil {
		name = p.Param.Value
	}
	value := e.at.get(name)
	position, err := strconv.Atoi(name)
	switch {
	case name == "@" && e.at.args != nil && p.Exp == nil:
		for i, arg := range e.at.args[1:] {
			if i > 0 {
				e.end()
			}
			e.substitute(arg, how)
		}
		return
	case name == "@" || p.Index != nil:
		e.add(word{text: Unknown, splits: true})
		return
	case p.Length, name == "$", name == "!", name == "?", name == "#", name == "RANDOM":
		value.text = "0" + Unknown
	case err == nil && position < len(e.at.args):
		value = e.at.args[position]
	}
	if p.Exp != nil && (value.text == "" || !keepsValue(p.Exp.Op)) {
		value = word{text: Unknown}
	}
	e.substitute(value, how)
}

// keepsValue reports whether ${a OP b} is a whenever that is not empty.
func keepsValue(op syntax.ParExpOperator) bool {
	return slices.Contains([]syntax.ParExpOperator{
		syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.ErrorUnset, syntax.ErrorUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull,
	}, op)
}
