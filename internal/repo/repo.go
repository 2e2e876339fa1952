// Package repo tells which git repository a folder is in, without running git.
package repo

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/coordigent/coordigent/internal/names"
)

// Namespace names the repository around dir, alike for all its clones and
// worktrees: by its origin, or else by its main folder. Outside a repository it
// is the default namespace.
func Namespace(dir string) string {
	git, ok := CommonDir(dir)
	if !ok {
		return names.DefaultNamespace
	}
	url := strings.TrimSuffix(strings.Trim(readConfig(filepath.Join(git, "config")).first("remote.origin.url"), "/"), "/.git")
	name := url[strings.LastIndexAny(url, `/:\`)+1:]
	if name == "" {
		name = filepath.Base(strings.TrimSuffix(git, string(filepath.Separator)+".git"))
	}
	return names.Slug(strings.TrimSuffix(name, ".git"))
}

// CommonDir finds the git folder that all of a repository's worktrees share.
func CommonDir(dir string) (string, bool) {
	git, ok := gitDir(dir)
	if !ok {
		return "", false
	}
	return resolve(git, read(filepath.Join(git, "commondir"))), true
}

// gitDir finds the git folder of the one worktree around dir.
func gitDir(dir string) (string, bool) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", false
	}
	for {
		git := filepath.Join(dir, ".git")
		if info, err := os.Stat(git); err == nil {
			if target, ok := strings.CutPrefix(read(git), "gitdir:"); ok && !info.IsDir() {
				git = resolve(dir, target)
			}
			return git, true
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return "", false
		}
		dir = parent
	}
}

func resolve(base, path string) string {
	if path = strings.TrimSpace(path); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

// read returns a file's text, or "" if it cannot be read.
func read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}
