package discover

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const manifestFile = ".dork/agent.json"

// marker is a file, or with a final slash a folder, that shows an agent works here.
type marker struct{ path, client string }

// markers are in the order in which they choose a client. AGENTS.md comes after
// the others that do, since many clients read it.
var markers = []marker{
	{manifestFile, ""},
	{".claude/", "claude"}, {"CLAUDE.md", "claude"},
	{".codex/", "codex"},
	{".cursor/", "cursor"}, {".cursorrules", "cursor"},
	{".gemini/", "gemini"}, {"GEMINI.md", "gemini"},
	{".kiro/", "kiro"},
	{"AGENTS.md", "claude"},
	{".windsurf/", ""}, {".windsurfrules", ""}, {".clinerules", ""}, {".roo/", ""}, {".amazonq/", ""}, {".continue/", ""},
	{".github/copilot-instructions.md", ""},
}

func markerPaths() (paths []string) {
	for _, m := range markers {
		paths = append(paths, m.path)
	}
	return paths
}

// markersIn returns the markers among a folder's entries, and the client that
// they point to.
func markersIn(dir string, entries []child) (found []string, client string) {
	for _, m := range markers {
		if slices.ContainsFunc(entries, func(e child) bool { return m.matches(dir, e) }) {
			if found = append(found, m.path); client == "" {
				client = m.client
			}
		}
	}
	return found, client
}

func (m marker) matches(dir string, e child) bool {
	if !strings.HasPrefix(m.path, e.name) {
		return false
	}
	name, inside, isFolder := strings.Cut(m.path, "/")
	switch {
	case e.name != name || isFolder && e.kind.IsRegular():
		return false
	case inside == "":
		return true
	}
	_, err := os.Lstat(filepath.Join(dir, name, inside))
	return err == nil && e.kind.IsDir()
}
