package policy

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"go.yaml.in/yaml/v3"

	"github.com/coordigent/coordigent/internal/textfile"
)

const (
	maxFileBytes = 256 << 10
	maxRules     = 1000
	maxListItems = 100
)

var errEmpty = errors.New("the file is empty")

// file is one policy file.
type file struct {
	name  string
	root  string // what its relative paths start from
	rules []rule
	inUse InUse
	// listsRules says that it has the key for them, be the list empty.
	listsRules bool
	// binds says that the gateway applies the file too, to whatever is asked of it.
	binds bool
}

// readFile returns a policy's text. The error is fs.ErrNotExist only if nobody
// seems to have meant there to be one.
func readFile(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case absent(err):
		for _, name := range []string{path, filepath.Dir(path)} {
			if dangles(name) {
				return "", fmt.Errorf("%s is a link to nothing; mend the link or delete it", name)
			}
		}
		misnamed := strings.TrimSuffix(path, "yaml") + "yml"
		if _, err := os.Lstat(misnamed); err == nil {
			return "", fmt.Errorf("%s is not read under that name; rename it to %s", misnamed, HomeFile)
		}
		return "", fs.ErrNotExist
	case err != nil:
		return "", fmt.Errorf("%w; make the policy readable", err)
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is a folder or a special file; replace it with a YAML file", path)
	case info.Size() > maxFileBytes:
		return "", fmt.Errorf("%s is over %d KiB; shorten it", path, maxFileBytes>>10)
	case info.Size() == 0: // as are the kernel's files that block when read
		return "", nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("%w; make the policy readable", err)
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return "", fmt.Errorf("%s, %w", path, err)
	}
	return text, nil
}

func absent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }

func dangles(name string) bool {
	if _, err := os.Readlink(name); err != nil {
		return false
	}
	_, err := os.Stat(name)
	return err != nil
}

func (f *file) parse(text string) error {
	top, err := document(text)
	if err == nil {
		err = f.parseKeys(top)
	}
	if err != nil && !errors.Is(err, errEmpty) {
		return fmt.Errorf("%s, %w", f.name, err)
	}
	return err
}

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

func (f *file) parseKeys(top *yaml.Node) error {
	if top.Kind != yaml.MappingNode || len(top.Content) == 0 {
		return errorAt(top, "a policy starts with `rules:`; put that above the list of rules")
	}
	return eachKey(top, func(name string, key, value *yaml.Node) (err error) {
		switch name {
		case "rules":
			f.listsRules = true
			f.rules, err = parseRules(value)
		case inUseKey:
			f.inUse, err = parseInUse(value)
		default:
			err = errorAt(key, "unknown key %.40q; the keys at the top are `rules` and `%s`", key.Value, inUseKey)
		}
		return err
	})
}

func parseRules(list *yaml.Node) ([]rule, error) {
	switch {
	case isNull(list):
		return nil, nil
	case list.Kind != yaml.SequenceNode:
		return nil, errorAt(list, "`rules` must be a list; start each rule with a dash")
	case len(list.Content) > maxRules:
		return nil, errorAt(list, "there are over %d rules; join some, since `command` and `path` take lists", maxRules)
	}
	rules := make([]rule, len(list.Content))
	for i, node := range list.Content {
		if err := rules[i].parse(unalias(node)); err != nil {
			return nil, err
		}
	}
	return rules, nil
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
