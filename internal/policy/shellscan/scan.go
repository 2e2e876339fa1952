package shellscan

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Scan returns the steps of a line that starts in dir with the variables vars.
func Scan(line, dir string, vars map[string]string) []Step {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return []Step{{Source: line, Unreadable: "it is not valid shell"}}
	}
	var steps []Step
	config := &expand.Config{NoUnset: true, Env: expand.FuncEnviron(func(name string) string { return vars[name] })}
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 {
			continue
		}
		words, err := expand.Fields(config, call.Args...)
		if err != nil || len(words) == 0 {
			steps = append(steps, Step{Source: line, Unreadable: "a word is known only when it runs"})
			continue
		}
		step := Step{Source: line, Program: path.Base(words[0])}
		for _, word := range words[1:] {
			if strings.HasPrefix(word, "-") {
				step.Flags = append(step.Flags, Flag{Name: word})
				continue
			}
			step.Operands = append(step.Operands, Operand{Text: word})
			if !path.IsAbs(word) {
				word = dir + "/" + word
			}
			step.Files = append(step.Files, File{Path: word, Reads: true, Writes: true})
		}
		steps = append(steps, step)
	}
	return steps
}
