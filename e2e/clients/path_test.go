//go:build clients

package clients_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"sync"

	"github.com/coordigent/coordigent/e2e/rig"
)

var codingClient = regexp.MustCompile(`^(claude|codex|gemini|cursor|kiro|agent$)`)

// programs returns the one folder on the tests' PATH. It links to coord, the
// pinned clients and the system's programs, but never to a coding client that
// the machine has of its own.
var programs = sync.OnceValues(func() (string, error) {
	links := map[string]string{"coord": rig.Binary}
	for _, c := range clients {
		pattern, _ := filepath.Abs(filepath.Join("../../.tools/clients/node_modules", c.program))
		found, _ := filepath.Glob(pattern)
		if len(found) == 0 {
			return "", fmt.Errorf("%s is not installed; run `make test-clients`", c.name)
		}
		links[c.name] = found[0]
	}
	for _, name := range []string{"node", "git", "tmux"} {
		path, err := exec.LookPath(name)
		if err != nil {
			return "", err
		}
		links[name] = path
	}
	for _, system := range []string{"/usr/bin", "/bin"} {
		entries, err := os.ReadDir(system)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		for _, entry := range entries {
			if name := entry.Name(); links[name] == "" && !codingClient.MatchString(name) {
				links[name] = filepath.Join(system, name)
			}
		}
	}

	dir := filepath.Join(filepath.Dir(rig.Binary), "bin") // removed with the binary
	if err := os.Mkdir(dir, 0o755); err != nil {
		return "", err
	}
	for name, target := range links {
		if err := os.Symlink(target, filepath.Join(dir, name)); err != nil {
			return "", err
		}
	}
	return dir, nil
})
