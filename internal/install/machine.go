package install

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/repo"
)

// Machine is all that the package knows of the process it runs in.
type Machine struct {
	Environ    []string // HOME, PATH and the clients' own variables come from here
	Dir        string   // the current folder
	Executable string   // the running coord
	Home       home.Dir // COORD_HOME
}

// place is a Machine and what follows from it.
type place struct {
	Machine
	userHome string
	root     string // of the repository around Dir, or else Dir
	inRepo   bool
	binary   string // the name of Executable that clients are given
	// carriedHome is Home, unless a command with a bare environment finds it.
	carriedHome string
}

func survey(m Machine) (*place, error) {
	if runtime.GOOS == "windows" {
		return nil, errors.New("the hooks need a POSIX shell; run coord and the coding client inside WSL")
	}
	p := &place{Machine: m, binary: m.Executable}
	if !filepath.IsAbs(p.getenv("HOME")) {
		return nil, errors.New("HOME does not name a folder, so the coding clients' settings cannot be found; set it")
	}
	p.userHome, p.Dir = follow(p.getenv("HOME")), follow(m.Dir)
	p.root, p.inRepo = repo.Top(p.Dir)

	// A package manager's link on PATH outlives the versioned file it leads to.
	running, _ := os.Stat(m.Executable)
	for _, path := range p.onPath("coord") {
		if info, err := os.Stat(path); err == nil && os.SameFile(info, running) {
			p.binary = path
			break
		}
	}
	state := filepath.Join(".local", "state")
	if runtime.GOOS == "darwin" {
		state = filepath.Join("Library", "Application Support")
	}
	if follow(string(m.Home)) != follow(filepath.Join(p.userHome, state, "coordigent")) {
		p.carriedHome = string(m.Home)
	}
	for _, path := range []string{p.binary, p.carriedHome} {
		if !utf8.ValidString(path) || strings.ContainsFunc(path, unicode.IsControl) {
			return nil, fmt.Errorf("the path %q cannot be written into a settings file; use a folder with a plainer name", path)
		}
	}
	return p, nil
}

// LastingBinary returns the path by which the system can start this coord later,
// also after an upgrade.
func LastingBinary(m Machine) (string, error) {
	p, err := survey(m)
	if err != nil {
		return "", err
	}
	if temporary(p.binary) {
		return "", fmt.Errorf("%s is a temporary build of `go run`; install coord, with `go install` for one, and run that", p.binary)
	}
	return p.binary, nil
}

func temporary(binary string) bool { return strings.Contains(filepath.ToSlash(binary), "/go-build") }

func (p *place) getenv(name string) string {
	for _, entry := range slices.Backward(p.Environ) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// dirFrom returns the folder that a client's variable names, or else fallback.
func (p *place) dirFrom(variable, fallback string) string {
	switch dir := p.getenv(variable); {
	case dir == "":
		return fallback
	case filepath.IsAbs(dir):
		return dir
	default:
		return filepath.Join(p.Dir, dir)
	}
}

// onPath lists the programs of a name. It skips PATH's relative entries, through
// which a cloned repository could supply one.
func (p *place) onPath(name string) []string {
	var found []string
	for _, dir := range filepath.SplitList(p.getenv("PATH")) {
		if path := filepath.Join(dir, name); filepath.IsAbs(dir) && executable(path) {
			found = append(found, path)
		}
	}
	return found
}

func executable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// within returns path relative to dir, with slashes, if it is in there.
func within(dir, path string) (string, bool) {
	rel, err := filepath.Rel(dir, path)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}
