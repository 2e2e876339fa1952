package shellscan

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	maxEntries = 20_000 // that are listed for all of a line's patterns
	maxMatches = 200    // of one pattern

	// scratch stands for what mktemp makes. Nothing of value is there yet, so it
	// counts as no file.
	scratch = "/\uf8fdmktemp"
)

func isScratch(name string) bool { return strings.HasPrefix(path.Clean(name)+"/", scratch+"/") }

// paths returns each path that a word may name. For a pattern that is the
// pattern itself, and the first of the names that match it now.
func (s *scanner) paths(w word, at state) (paths []string) {
	dirs := at.dirs
	if path.IsAbs(w.text) || filepath.IsAbs(w.text) || strings.HasPrefix(w.text, Unknown) {
		dirs = []string{""}
	}
	for _, dir := range dirs {
		if dir != "" {
			dir += "/"
		}
		paths = append(paths, dir+w.text)
		if w.glob && w.known() && !strings.Contains(dir, Unknown) {
			paths = append(paths, s.matches(dir, w.text)...)
		}
	}
	if w.splits && !strings.HasPrefix(w.text, Unknown) {
		paths = append(paths, Unknown)
	}
	for _, name := range paths {
		if !s.spend(len(name) + itemCost/4*strings.Count(name, "/")) {
			return nil
		}
	}
	return paths
}

// matches expands a pattern from a folder, which is empty or ends in a slash.
func (s *scanner) matches(dir, pattern string) []string {
	found := []string{dir}
	for part := range strings.SplitAfterSeq(pattern, "/") {
		var next []string
		for _, prefix := range found {
			if !s.spend(len(prefix) + len(part)) {
				return nil
			}
			if !isPattern(part) {
				next = append(next, prefix+part)
				continue
			}
			glob := strings.TrimSuffix(part, "/")
			for _, name := range s.list(prefix) {
				matched, _ := path.Match(strings.ReplaceAll(glob, "[!", "[^"), name) // a malformed pattern matches nothing
				if s.spend(len(glob)) && matched && (name[0] != '.' || glob[0] == '.') && len(next) < maxMatches {
					next = append(next, prefix+name+part[len(glob):])
				}
			}
		}
		found = next
	}
	return slices.DeleteFunc(found, func(name string) bool { return name == dir+pattern })
}

func (s *scanner) list(dir string) []string {
	if s.entries += 10; s.entries >= maxEntries || !s.isFolder(dir) {
		return nil
	}
	folder, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(maxEntries - s.entries) // a shell too makes do with what it can list
	s.entries += len(names)
	slices.Sort(names)
	return names
}
