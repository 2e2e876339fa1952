package repo

import (
	"os"
	"path/filepath"
)

// Top finds the top of the working tree around dir, which is absolute. Outside
// any, it returns dir.
func Top(dir string) (top string, found bool) {
	for top = dir; ; top = filepath.Dir(top) {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			return top, true
		}
		if top == filepath.Dir(top) {
			return dir, false
		}
	}
}
