package tasks

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/coordigent/coordigent/internal/skill"
)

const (
	folderName = "tasks"
	// markFile tells this folder from any other, and from what was here before it.
	// Without it, a fresh folder would look like one whose tasks were all deleted.
	markFile = ".folder-id"
	// asideSuffix is added to a file that lost to the store.
	asideSuffix = ".conflict"
	// ownerFile, beside a task's file, names its owner unless that is the admin. It is
	// for a store that has lost the task, as one restored from a backup may have.
	ownerFile = ".owner"
)

// disk is the open tasks folder. No name or link leads out of it.
type disk struct{ *os.Root }

func openDisk(dir string) (disk, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return disk{}, err
	}
	root, err := os.OpenRoot(dir)
	return disk{root}, err
}

// file is what a task's folder holds. The zero file is none.
type file struct {
	version    string
	source     []byte
	unreadable error
}

// listing is the folder at one moment.
type listing struct {
	id     string
	files  map[string]file
	strays []string // what looks like a task, and is not where one is read
}

func (d disk) list() (listing, error) {
	l := listing{id: d.id(), files: map[string]file{}}
	entries, err := fs.ReadDir(d.FS(), ".")
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasPrefix(name, ".") {
			continue
		}
		switch f := d.read(name); {
		case f.version != "" && utf8.ValidString(name):
			l.files[name] = f
		case f.version != "" || d.looksLikeTask(entry):
			l.strays = append(l.strays, name)
		}
	}
	return l, err
}

func (d disk) id() string {
	mark, err := d.ReadFile(markFile)
	if err != nil {
		mark = []byte(rand.Text() + "\n")
		if !errors.Is(err, fs.ErrNotExist) || d.replace(markFile, mark) != nil {
			host, _ := os.Hostname() // a read-only folder is known by where it is
			mark = []byte(host + ":" + d.Name())
		}
	}
	return digest(mark)
}

func (d disk) read(name string) file {
	source, err := skill.ReadFile(d.FS(), name)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return file{}
	case err != nil:
		err = fmt.Errorf("cannot be read: %w; make it a small text file within the tasks folder that the gateway may read", withoutPath(err))
		return file{version: digest([]byte(err.Error())), unreadable: err}
	}
	return file{version: digest(source), source: source}
}

// looksLikeTask spots tasks/NAME.md, and a folder with skill.md or SKILL.md.txt.
func (d disk) looksLikeTask(entry fs.DirEntry) bool {
	if !entry.IsDir() {
		return path.Ext(entry.Name()) == ".md" && entry.Name() != "README.md"
	}
	inside, _ := fs.ReadDir(d.FS(), entry.Name()) // if that fails, so did reading its task
	for _, e := range inside {
		if strings.EqualFold(strings.TrimSuffix(e.Name(), ".txt"), skill.FileName) {
			return true
		}
	}
	return false
}

// owner returns what a task's ownerFile says, or "" if it has none.
func (d disk) owner(name string) (string, error) {
	text, err := d.ReadFile(path.Join(name, ownerFile))
	if errors.Is(err, fs.ErrNotExist) || err != nil && d.isLink(name) { // one that leads out is nobody's, and broken
		return "", nil
	}
	return strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff")), withoutPath(err)
}

func (d disk) setOwner(name, owner string) error {
	at := path.Join(name, ownerFile)
	if owner != "" {
		return d.replace(at, []byte(owner+"\n"))
	}
	if err := d.Remove(at); !errors.Is(err, fs.ErrNotExist) {
		return withoutPath(err)
	}
	return nil
}

// write puts the owner first, so that a crash leaves no file that passes for the admin's.
func (d disk) write(name, owner string, source []byte) error {
	if err := d.MkdirAll(name, 0o700); err != nil {
		return err
	}
	if err := d.setOwner(name, owner); err != nil {
		return err
	}
	return d.replace(path.Join(name, skill.FileName), source)
}

// replace writes a file at one stroke, so that a crash leaves no half of one to
// be taken for an edit.
func (d disk) replace(name string, data []byte) error {
	temp := path.Join(path.Dir(name), ".new-"+rand.Text())
	f, err := d.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return withoutPath(err)
	}
	_, err = f.Write(data)
	if err = errors.Join(withoutPath(err), withoutPath(f.Sync()), f.Close()); err == nil {
		err = d.Rename(temp, name)
	}
	if err != nil {
		_ = d.Remove(temp) // the failure to write is the news
	}
	return withoutPath(err)
}

// withoutPath returns only the cause, which stays the same from one try to the next.
func withoutPath(err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		return cause
	}
	return err
}

// remove deletes a task's file, and its folder if that holds nothing else. Of a
// link, only the link goes.
func (d disk) remove(name string) error {
	if d.isLink(name) {
		return d.Remove(name)
	}
	if err := d.Remove(path.Join(name, skill.FileName)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	err := d.setOwner(name, "")
	_ = d.Remove(name) // it stays if it is not empty
	return err
}

func (d disk) setAside(name string) error {
	at := path.Join(name, skill.FileName)
	return d.Rename(at, at+asideSuffix)
}

func (d disk) isLink(name string) bool {
	info, err := d.Lstat(name)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}
