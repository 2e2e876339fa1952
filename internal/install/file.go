package install

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/coordigent/coordigent/internal/install/jsonedit"
	"github.com/coordigent/coordigent/internal/textfile"
)

const (
	byteOrderMark = "\ufeff"
	emptyObject   = "{}\n"
)

// file is a text file and the changes to it. Its text is UTF-8, and goes back to
// disk in the form in which it came.
type file struct {
	path     string // as the client knows it
	target   string // with links followed
	client   string
	before   []byte // nil if there is no file
	original string
	mode     fs.FileMode
	madeDirs []string // to remove with the file, if they are empty then

	utf16   encoding.Encoding // nil for UTF-8
	marked  bool              // it starts with a byte order mark
	newline string

	text string
	doc  *jsonedit.Doc // replaces text, once the file has been read as JSON
	keep bool          // even if nothing is left in it
	err  error
}

func readFile(path, target string) *file {
	f := &file{path: path, target: target, mode: 0o600, newline: "\n"}
	info, err := os.Stat(target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return f
	case err == nil && !info.Mode().IsRegular():
		f.err = errors.New("it is not a plain file; move it away")
		return f
	case err == nil:
		f.mode = info.Mode().Perm()
		f.before, err = os.ReadFile(target)
	}
	if err != nil {
		f.err = fmt.Errorf("cannot read it: %w; check its owner and its folder", errors.Unwrap(err))
		return f
	}
	f.err = f.decode()
	if link, err := os.Lstat(path); err == nil {
		f.keep = link.Mode()&fs.ModeSymlink != 0
	}
	return f
}

// decode notes the encoding and the line ending. Mixed endings stay in the text.
func (f *file) decode() error {
	want, err := textfile.Decode(f.before)
	if err != nil {
		return err
	}
	text := string(f.before)
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
			f.utf16 = unicode.UTF16(order, unicode.IgnoreBOM)
			text, _ = f.utf16.NewDecoder().String(string(f.before)) // it replaces faults, and the comparison finds them
			if got, _ := textfile.Decode([]byte(text)); got == want {
				break
			}
		}
	}
	text, f.marked = strings.CutPrefix(text, byteOrderMark)
	switch lines := strings.Count(text, "\n"); {
	case lines > 0 && lines == strings.Count(text, "\r\n"):
		f.newline = "\r\n"
	case lines == 0 && strings.Contains(text, "\r"):
		f.newline = "\r"
	}
	f.original = strings.ReplaceAll(text, f.newline, "\n")
	f.text = f.original
	return nil
}

// json returns the file as a document, which is empty if the file is missing,
// blank or broken.
func (f *file) json() *jsonedit.Doc {
	if f.doc == nil && f.err == nil && strings.TrimSpace(f.text) != "" {
		f.doc, f.err = jsonedit.Parse(f.text)
	}
	if f.doc == nil {
		f.doc, _ = jsonedit.Parse(emptyObject) // which is valid
	}
	return f.doc
}

// content returns the text with its changes, and "" for a file that should not
// exist.
func (f *file) content() string {
	if f.doc == nil {
		return f.text
	}
	text := f.doc.Text()
	if strings.Join(strings.Fields(text), "") != "{}" {
		return text
	}
	if strings.TrimSpace(f.original) == "" {
		return f.original
	}
	if f.keep || text == f.original {
		return text
	}
	return ""
}

func (f *file) after() []byte {
	text := strings.ReplaceAll(f.content(), "\n", f.newline)
	if f.marked {
		text = byteOrderMark + text
	}
	if f.utf16 != nil {
		text, _ = f.utf16.NewEncoder().String(text) // any UTF-8 can be encoded
	}
	return []byte(text)
}

func (f *file) action() string {
	switch content := f.content(); {
	case content == f.original, bytes.Equal(f.after(), f.before):
		return "keep"
	case f.before == nil:
		return "create"
	case content == "" && !f.keep:
		return "delete"
	}
	return "update"
}

func (f *file) failure() error {
	err := f.err
	if f.doc != nil {
		err = cmp.Or(err, f.doc.Err())
	}
	if err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	return nil
}

// follow resolves the links in a path that need not exist.
func follow(path string) string {
	for range 40 { // a loop of links is reported when the file is read
		if target, err := filepath.EvalSymlinks(path); err == nil {
			return target
		}
		if dir := filepath.Dir(path); dir != path {
			path = filepath.Join(follow(dir), filepath.Base(path))
		}
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		path = target
	}
	return path
}
