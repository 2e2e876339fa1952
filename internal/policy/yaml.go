package policy

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

func document(text string) (*yaml.Node, error) {
	var top *yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF) && top == nil:
			return nil, errEmpty
		case errors.Is(err, io.EOF):
			return top, nil
		case err != nil:
			return nil, syntaxError(text, err)
		case len(doc.Content) == 0 || isNull(doc.Content[0]):
		case top != nil:
			return nil, errorAt(&doc, "a second YAML document starts here; remove the --- and keep one list of rules")
		default:
			top = doc.Content[0]
		}
	}
}

// syntaxError adds a fix to the parser's complaint, and a line where it has none.
func syntaxError(text string, err error) error {
	for i, line := range strings.Split(text, "\n") { // what pasting leaves behind
		switch {
		case strings.HasPrefix(line, "```"):
			return fmt.Errorf("line %d: this is a Markdown code fence; remove it", i+1)
		case strings.Contains(line, ":\u00a0"), strings.HasPrefix(strings.TrimLeft(line, " -"), "\u00a0"):
			return fmt.Errorf("line %d: it holds a no-break space; type a plain space in its place", i+1)
		}
	}
	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	if !strings.HasPrefix(problem, "line ") {
		line := 1
		if _, rest, ok := strings.Cut(problem, "unknown anchor '"); ok {
			anchor, _, _ := strings.Cut(rest, "'")
			before, _, _ := strings.Cut(text, "*"+anchor)
			line += strings.Count(before, "\n")
		}
		problem = fmt.Sprintf("line %d: %s", line, problem)
	}
	return fmt.Errorf(`%.200s; indent with spaces, and put "quotes" around a value that starts with * or ! or holds a colon`, problem)
}

// eachKey visits a mapping's entries, with their names in lower case.
func eachKey(mapping *yaml.Node, visit func(name string, key, value *yaml.Node) error) error {
	seen := map[string]bool{}
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key := mapping.Content[i]
		name := strings.ToLower(strings.TrimSpace(key.Value))
		if seen[name] {
			return errorAt(key, "`%s` is given twice; make it one list, or start a new rule with a dash", name)
		}
		seen[name] = true
		if err := visit(name, key, unalias(mapping.Content[i+1])); err != nil {
			return err
		}
	}
	return nil
}

func scalar(name string, node *yaml.Node) (string, error) {
	value := strings.TrimSpace(node.Value)
	switch {
	case node.Kind != yaml.ScalarNode:
		return "", errorAt(node, `expected plain text for `+"`%s`"+`; put "quotes" around a value that holds a colon or brackets`, name)
	case node.Style&yaml.TaggedStyle != 0 && node.Tag != "!!str":
		return "", errorAt(node, `YAML reads a leading ! as a tag; put "quotes" around the value`)
	case value == "" || isNull(node):
		return "", errorAt(node, "`%s` is empty; give it a value or remove it", name)
	case name != "reason" && strings.IndexAny(value, "“”‘’") == 0:
		return "", errorAt(node, `the value is in curly quotes; use "straight" ones`)
	}
	return value, nil
}

// list reads one value, or a list of them.
func list[T any](name string, node *yaml.Node, parse func(string) (T, error)) ([]T, error) {
	nodes := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode {
		nodes = node.Content
	}
	if len(nodes) == 0 || len(nodes) > maxListItems {
		return nil, errorAt(node, "`%s` lists %d values; give it from 1 to %d", name, len(nodes), maxListItems)
	}
	values := make([]T, len(nodes))
	for i, item := range nodes {
		text, err := scalar(name, unalias(item))
		if err != nil {
			return nil, err
		}
		if len(text) > 1000 {
			return nil, errorAt(item, "the value is over 1000 bytes; split it into a list")
		}
		if values[i], err = parse(text); err != nil {
			return nil, errorAt(item, "%v", err)
		}
	}
	return values, nil
}

func unalias(node *yaml.Node) *yaml.Node {
	if node.Alias != nil {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Tag == "!!null" }

func errorAt(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", node.Line, fmt.Sprintf(format, args...))
}
