package repo

import (
	"path/filepath"
	"strings"
)

// Branch names what is checked out around dir: a branch, or the start of a
// detached commit's hash. It is "" outside a repository, or if refs are in a
// table that only git can read.
func Branch(dir string) string {
	const shortHash, inRefTable = 7, ".invalid"
	git, ok := gitDir(dir)
	if !ok {
		return ""
	}
	head := strings.TrimSpace(read(filepath.Join(git, "HEAD")))
	if ref, ok := strings.CutPrefix(head, "ref: "); ok {
		return strings.TrimSuffix(strings.TrimPrefix(ref, "refs/heads/"), inRefTable)
	}
	return head[:min(len(head), shortHash)]
}
