package discover

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

const (
	maxDepth = 5
	// maxReaders is how many folders are read at once.
	maxReaders = 8
)

var skippedFolders = []string{"node_modules", "vendor", "dist", "build", "venv", "__pycache__", "Library"}

// place is a folder that has markers.
type place struct {
	dir     string
	markers []string
	client  string
	// cloned says that it is in a repository that starts below the scan's root.
	cloned bool
}

type walker struct {
	hidden  func(dir string) bool
	readers errgroup.Group

	mu         sync.Mutex
	places     []place
	unreadable []string
}

// walk visits root and the folders under it, and follows no link. Its findings
// are in the order of their paths.
func walk(ctx context.Context, root string, hidden func(dir string) bool) *walker {
	w := &walker{hidden: hidden}
	w.readers.SetLimit(maxReaders - 1)
	w.visit(ctx, root, 0, false)
	_ = w.readers.Wait() // no reader returns an error
	slices.SortFunc(w.places, func(a, b place) int { return strings.Compare(a.dir, b.dir) })
	slices.Sort(w.unreadable)
	return w
}

func (w *walker) visit(ctx context.Context, dir string, depth int, cloned bool) {
	if ctx.Err() != nil || w.hidden(dir) {
		return
	}
	entries, err := readDir(dir)
	// A submodule's .git is a file, so it stays a part of its monorepo.
	cloned = cloned || depth > 0 && slices.ContainsFunc(entries, func(e child) bool { return e.kind.IsDir() && e.name == ".git" })
	found, client := markersIn(dir, entries)

	w.mu.Lock()
	if err != nil {
		w.unreadable = append(w.unreadable, dir)
	}
	if found != nil {
		w.places = append(w.places, place{dir, found, client, cloned})
	}
	w.mu.Unlock()

	for _, e := range entries {
		if depth == maxDepth || !e.kind.IsDir() || e.name[0] == '.' || slices.Contains(skippedFolders, e.name) {
			continue
		}
		below := filepath.Join(dir, e.name)
		if !w.readers.TryGo(func() error { w.visit(ctx, below, depth+1, cloned); return nil }) {
			w.visit(ctx, below, depth+1, cloned)
		}
	}
}
