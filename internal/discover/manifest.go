package discover

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/coordigent/coordigent/internal/textfile"
)

const maxProjectFileBytes = 256 << 10

// manifest is the part of .dork/agent.json that counts. The file comes with a
// cloned repository, so nothing in it, such as isSystem, grants a right.
type manifest struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
	Runtime   string `json:"runtime"`
	Persona   string `json:"persona"`
}

// client returns the client that the runtime names, if coord can start it.
func (m manifest) client() string {
	runtime := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(m.Runtime)), "-code")
	for _, known := range markers {
		if known.client == runtime {
			return runtime
		}
	}
	return ""
}

func readManifest(path string) (manifest, error) {
	data, err := readProjectFile(path)
	if err != nil {
		return manifest{}, err
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return manifest{}, err
	}
	var m manifest
	err = json.Unmarshal([]byte(text), &m)
	line := func(offset int64) int { return 1 + strings.Count(text[:max(0, offset-1)], "\n") }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return manifest{}, fmt.Errorf("line %d is not valid JSON (%w)", line(syntax.Offset), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return manifest{}, fmt.Errorf("line %d: %q must be text in double quotes", line(wrong.Offset), wrong.Field)
	}
	if err != nil {
		return manifest{}, errors.New(`it must hold one object, such as {"name": "api"}`)
	}
	return m, nil
}

// readProjectFile reads a file that came with a project, which may have put a
// link to anything in its place.
func readProjectFile(path string) ([]byte, error) {
	switch info, err := os.Lstat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it must be a plain file, and not a link or a folder")
	case info.Size() > maxProjectFileBytes:
		return nil, fmt.Errorf("it must be at most %d KiB", maxProjectFileBytes>>10)
	}
	return os.ReadFile(path)
}
