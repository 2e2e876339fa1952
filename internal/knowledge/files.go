package knowledge

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/textfile"
)

const (
	maxFileBytes   = 1 << 20
	maxFolderBytes = 32 << 20
	maxFiles       = 20_000
)

// dependencyFolders leaves out "build" and "dist", which are also topics.
var dependencyFolders = []string{"node_modules", "bower_components", "vendor", "venv", "site-packages", "__pycache__"}

// readFiles calls each with every text file, in the order of their paths. It
// follows no link: what one leads to is read anyway, or is not meant to be.
func readFiles(ctx context.Context, folder string, each func(file, text string)) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return unreadable(folder, err)
	}
	defer root.Close()
	var files, size int
	return fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case path == ".":
			return unreadable(folder, err)
		case entry.IsDir() && (hidden(entry) || slices.Contains(dependencyFolders, entry.Name())):
			return fs.SkipDir
		case !entry.Type().IsRegular() || hidden(entry):
			return nil
		}
		text := readText(root, path)
		if files, size = files+1, size+len(text); files > maxFiles || size > maxFolderBytes {
			return fmt.Errorf("the knowledge folder %s has more than %d files or %d MiB of text; give --knowledge a smaller folder",
				folder, maxFiles, maxFolderBytes>>20)
		}
		each(path, text)
		return nil
	})
}

func hidden(entry fs.DirEntry) bool { return strings.HasPrefix(entry.Name(), ".") }

func unreadable(folder string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot read the knowledge folder %s (%w); restore it, or give --knowledge another", folder, err)
}

// readText returns "" for a file that is too large, unreadable or not text.
func readText(root *os.Root, path string) string {
	if info, err := root.Stat(path); err != nil || info.Size() > maxFileBytes {
		return ""
	}
	data, err := root.ReadFile(path)
	if err != nil {
		return ""
	}
	text, _ := textfile.Decode(data) // empty on an error
	return text
}
