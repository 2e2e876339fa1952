package knowledge

import (
	"context"
	"errors"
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
		text, err := readText(root, path)
		if err != nil {
			return fmt.Errorf("cannot search %s in the knowledge folder %s: %w", path, folder, err)
		}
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

// readText returns "" for a file that is too large, unreadable or not text. A
// Markdown file is surely meant to be read, so there each of those is an error.
func readText(root *os.Root, path string) (text string, err error) {
	limit := int64(maxFileBytes)
	if isMarkdown(path) {
		limit = maxFolderBytes
	}
	info, err := root.Stat(path)
	if err == nil && info.Size() > limit {
		err = fmt.Errorf("it is over %d MiB; divide it", limit>>20)
	}
	var data []byte
	if err == nil {
		data, err = root.ReadFile(path)
	}
	if err == nil {
		text, err = textfile.Decode(data)
	}
	if !isMarkdown(path) || errors.Is(err, fs.ErrNotExist) { // an editor may be saving it
		return text, nil
	}
	return text, err
}
