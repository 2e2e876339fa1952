package policy

import (
	"errors"
	"fmt"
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
