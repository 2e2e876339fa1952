package policy

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/policy/shellscan"
)

// commandPattern is a `command:` value: a program, flags in any order, and
// operands in their order.
type commandPattern struct {
	source  string
	program string
	words   []string
}

func parseCommand(text string) (commandPattern, error) {
	words := strings.Fields(text)
	for _, word := range words {
		switch {
		case strings.Trim(word, "|&<>") != word || strings.HasSuffix(word, ";"):
			return commandPattern{}, errors.New("a pattern is one command, without pipes, && or redirections; list each command, or write choices as a|b")
		case strings.ContainsAny(word, `"'`):
			return commandPattern{}, errors.New("a pattern's words take no quotes; write * for a space, or use `text`")
		case strings.ContainsAny(word, `()\^$`) || strings.Contains(word, ".*-"):
			return commandPattern{}, errors.New("a pattern is not a regular expression and has no variables; write it as: git push --force")
		}
	}
	if words[0][0] == '-' || strings.Contains(words[0], "=") {
		return commandPattern{}, errors.New("a pattern starts with the program; write * for any")
	}
	program := strings.ToLower(words[0])
	if strings.Contains(program, "/") {
		choices := strings.Split(program, "|")
		for i, choice := range choices {
			choices[i] = path.Base(choice)
		}
		program = strings.Join(choices, "|")
	}
	return commandPattern{text, program, slices.DeleteFunc(words[1:], func(word string) bool { return word == "--" })}, nil
}

// match also returns how many operands the pattern names. With strict, which is
// for a rule that excuses, nothing is given the benefit of the doubt.
func (p commandPattern) match(step *shellscan.Step, strict bool) (result truth, named int) {
	result = matchWord(p.program, step.Program)
	if result == no || step.Program == "" {
		return no, 0
	}
	var operands []string
	hasFlags, rest := false, yes
	namesOperand := slices.ContainsFunc(p.words, func(word string) bool { return word[0] != '-' })
	for i := 0; i < len(p.words); i++ {
		word := p.words[i]
		if word[0] != '-' {
			operands = append(operands, word)
			continue
		}
		hasFlags = true
		if i+1 < len(p.words) && p.words[i+1][0] != '-' {
			if found, isValue := matchValue(word, p.words[i+1], step, strict); isValue {
				rest = min(rest, found)
				i++
				continue
			}
		}
		found := matchFlag(word, step, strict)
		if found == no && hidesFlag(step, namesOperand) {
			found = maybe
		}
		rest = min(rest, found)
	}
	if strict {
		rest = min(rest, matchAllOperands(operands, step, hasFlags))
	} else {
		rest = min(rest, matchOperands(operands, step))
	}
	if result == maybe && (rest != yes || len(p.words) == 0) {
		return no, 0 // an unknown program resembles a pattern only by its arguments
	}
	return min(result, rest), len(operands)
}

// matchValue reads two words of a pattern as a flag and its value, if the
// command shows that they are.
func matchValue(name, value string, step *shellscan.Step, strict bool) (result truth, isValue bool) {
	for _, flag := range step.Flags {
		switch {
		case matchWord(name, flag.Name) != yes:
		case flag.HasValue:
			result, isValue = max(result, matchWord(value, flag.Value)), true
		case !strict && flag.Value != "" && matchWord(value, flag.Value) == yes:
			return yes, true
		}
	}
	return result, isValue
}

func matchFlag(pattern string, step *shellscan.Step, strict bool) truth {
	result := no
	for choice := range strings.SplitSeq(pattern, "|") {
		name, value, valued := strings.Cut(choice, "=")
		for _, flag := range step.Flags {
			if strict && !valued && switchesOff(flag, name) {
				return no
			}
			found := matchWord(name, flag.Name)
			if valued {
				found = min(found, matchWord(value, flag.Value))
			}
			result = max(result, found)
		}
		if isCluster(choice) && !strings.ContainsFunc(choice[1:], func(r rune) bool { return !step.Has("-" + string(r)) }) {
			return yes
		}
	}
	return result
}

// switchesOff reports whether flag may undo the one named, as --dry-run=false and
// --no-dry-run do.
func switchesOff(flag shellscan.Flag, name string) bool {
	if matchWord(name, flag.Name) == no {
		return flag.Name == "--no-"+strings.TrimLeft(name, "-")
	}
	return flag.HasValue && matchWord("false|f|none|0", strings.ToLower(flag.Value)) != no
}

// isCluster tells "-rf" from "-delete".
func isCluster(flag string) bool { return len(flag) > 2 && len(flag) <= 5 && flag[1] != '-' }

// hidesFlag reports whether an unknown word may turn out to be a flag. A quoted
// one is taken for data unless the pattern is about one subcommand.
func hidesFlag(step *shellscan.Step, evenQuoted bool) bool {
	return slices.ContainsFunc(step.Operands, func(o shellscan.Operand) bool {
		return !o.AfterDashes && strings.HasPrefix(o.Text, shellscan.Unknown) && (o.Splits || evenQuoted)
	})
}

// matchOperands finds want in order. The first is the subcommand, which only
// what may be an option's value can precede; the others may be spread out.
func matchOperands(want []string, step *shellscan.Step) truth {
	if len(want) == 0 {
		return yes
	}
	// next[i] is how surely want[:i] was found with no stray operand since, and
	// seen[i] how surely it was found at all.
	next, seen := make([]truth, len(want)+1), make([]truth, len(want)+1)
	next[0] = yes
	if step.Targets {
		seen[0] = yes
	}
	passStars := func() {
		for i, word := range want {
			if word == "*" {
				seen[i+1] = max(seen[i+1], seen[i], next[i])
			}
		}
	}
	passStars()
	for _, operand := range step.Operands {
		for i := len(want) - 1; i >= 0; i-- {
			found := matchWord(want[i], operand.Text)
			reached := min(next[i], found)
			if found == yes || step.Targets {
				reached = max(reached, min(seen[i], found))
			}
			if reached == maybe && operand.Splits {
				seen[len(want)] = max(seen[len(want)], maybe)
			}
			next[i+1], seen[i+1] = max(next[i+1], reached), max(seen[i+1], reached)
			if !operand.AfterFlag {
				next[i] = no
			}
		}
		passStars()
	}
	return seen[len(want)]
}

// matchAllOperands wants the operands one for one, so that a second branch or
// target cannot ride along. A pattern of no more than a program and a subcommand
// covers whatever follows, as does a last "*".
func matchAllOperands(want []string, step *shellscan.Step, hasFlags bool) truth {
	open := len(want) == 0 || len(want) == 1 && !hasFlags && !step.Targets
	if len(want) > 0 && want[len(want)-1] == "*" {
		want, open = want[:len(want)-1], true
	}
	if len(step.Operands) < len(want) || !open && len(step.Operands) > len(want) {
		return no
	}
	for i, word := range want {
		text := step.Operands[i].Text
		if matchWord(word, text) != yes || word != "*" && strings.Contains(text, shellscan.Unknown) || strings.Contains(text, "/..") {
			return no
		}
	}
	return yes
}
