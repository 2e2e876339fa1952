//go:build chaos

package cluster

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/e2e/rig"
)

// Patch replaces the one occurrence of Old in a file of this module.
type Patch struct{ File, Old, New string }

// Build compiles coord with patches laid over its source, which stays untouched.
func Build(tb testing.TB, patches ...Patch) (binary string) {
	tb.Helper()
	dir := tb.TempDir()
	replace := map[string]string{}
	for path, text := range Apply(tb, patches...) {
		replace[path] = filepath.Join(dir, fmt.Sprint(len(replace), "-", filepath.Base(path)))
		if err := os.WriteFile(replace[path], []byte(text), 0o600); err != nil {
			tb.Fatal(err)
		}
	}
	overlay, binary := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "coord")
	if err := os.WriteFile(overlay, rig.Must(json.Marshal(map[string]any{"Replace": replace}))(tb), 0o600); err != nil {
		tb.Fatal(err)
	}
	cmd := exec.Command("go", "build", "-overlay", overlay, "-o", binary, "github.com/coordigent/coordigent/cmd/coord")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		tb.Fatalf("building coord: %v\n%s", err, out)
	}
	return binary
}

// Apply returns the patched files by their paths. It fails the test if a patch no
// longer fits.
func Apply(tb testing.TB, patches ...Patch) map[string]string {
	tb.Helper()
	root := filepath.Dir(strings.TrimSpace(string(rig.Must(exec.Command("go", "env", "GOMOD").Output())(tb))))
	files := map[string]string{}
	for _, p := range patches {
		path := filepath.Join(root, p.File)
		if files[path] == "" {
			files[path] = string(rig.Must(os.ReadFile(path))(tb))
		}
		if n := strings.Count(files[path], p.Old); n != 1 {
			tb.Fatalf("%s has %q %d times, not once; bring the patch in e2e/chaos up to date", p.File, p.Old, n)
		}
		files[path] = strings.Replace(files[path], p.Old, p.New, 1)
	}
	return files
}
