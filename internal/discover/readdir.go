package discover

import (
	"io/fs"
	"os"
)

// child is an entry of a folder that the walk may have a use for.
type child struct {
	name string
	kind fs.FileMode // fs.ModeDir, 0 for a plain file, and otherwise neither
}

// matters is false for most files: every marker starts with a dot or a capital.
func matters(first byte, kind fs.FileMode) bool { return kind.IsDir() || first <= 'Z' }

// readDirAnywhere returns the entries of a folder that matter.
func readDirAnywhere(dir string) ([]child, error) {
	entries, err := os.ReadDir(dir)
	var children []child
	for _, e := range entries {
		if matters(e.Name()[0], e.Type()) {
			children = append(children, child{e.Name(), e.Type()})
		}
	}
	return children, err
}
