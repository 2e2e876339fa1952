package discover

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestBothWaysToReadAFolderAgree(t *testing.T) {
	dir := t.TempDir()
	for i := range 200 { // more than one buffer holds
		name := func(prefix string) string { return filepath.Join(dir, fmt.Sprintf("%s%0*d", prefix, i, i)) }
		if err := errors.Join(os.Mkdir(name("d"), 0o755), os.WriteFile(name("F"), nil, 0o644), os.WriteFile(name("f"), nil, 0o644), os.Symlink(".", name(".l"))); err != nil {
			t.Fatal(err)
		}
	}
	seen := map[string]int{}
	for _, read := range []func(string) ([]child, error){readDir, readDirAnywhere} {
		children, err := read(dir)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range children {
			seen[fmt.Sprint(c.name, c.kind.IsDir(), c.kind.IsRegular())]++
		}
		if _, err := read(filepath.Join(dir, "gone")); err == nil || len(children) != 600 || len(seen) != 600 {
			t.Errorf("read %d of %d entries, and of a missing folder %v", len(children), len(seen), err)
		}
	}
}
