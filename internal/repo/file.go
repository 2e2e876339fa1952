package repo

import (
	"path/filepath"
	"strings"
)

// FileName names a file as every clone and worktree of its repository would, and
// says which working tree it is in. The path is absolute, with its links followed.
// What is in git's own folder has no such name.
func FileName(path string) (name, top string, ok bool) {
	top, ok = Top(path)
	name, _ = filepath.Rel(top, path) // it is at or below top
	name = filepath.ToSlash(name)
	return name, top, ok && !strings.HasPrefix(name+"/", ".git/")
}

// Resolve follows the links in a path whose last parts may not exist yet.
func Resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	dir, name := filepath.Split(path)
	if dir = strings.TrimSuffix(dir, string(filepath.Separator)); dir == "" || name == "" {
		return path
	}
	return filepath.Join(Resolve(dir), name)
}

// Pattern names a path or a glob that was given in dir as FileName does. One that
// leads out of any repository is returned as it is.
func Pattern(dir, given string) string {
	path := given
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	if name, _, ok := FileName(Resolve(path)); ok && given != "" {
		return name
	}
	return given
}
