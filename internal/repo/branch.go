package repo

import (
	"os"
	"path/filepath"
	"strings"
)

// Branch names what is checked out around dir: a branch, or the start of a
// detached commit's hash. It is "" outside a repository, or if refs are in a
// table that only git can read.
func Branch(dir string) string {
	const shortHash, inRefTable = 7, ".invalid"
	dir, err := filepath.Abs(dir)
	if err != nil {
		return ""
	}
	git := filepath.Join(dir, ".git")
	for _, err := os.Stat(git); err != nil; _, err = os.Stat(git) {
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
		git = filepath.Join(dir, ".git")
	}
	if target, ok := strings.CutPrefix(read(git), "gitdir:"); ok {
		git = resolve(dir, target)
	}
	head := strings.TrimSpace(read(filepath.Join(git, "HEAD")))
	if ref, ok := strings.CutPrefix(head, "ref: "); ok {
		return strings.TrimSuffix(strings.TrimPrefix(ref, "refs/heads/"), inRefTable)
	}
	return head[:min(len(head), shortHash)]
}
