// Package service has the system keep a gateway running: as a systemd user unit
// on Linux, and as a launchd agent on macOS.
package service

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// managerPatience bounds a whole install or removal. It is above the 90 s that
// systemd gives a service to stop.
const managerPatience = 2 * time.Minute

// Service is the service of one gateway, whether or not it is installed.
type Service struct {
	Name string `json:"name"`
	Path string `json:"path"` // of the unit or the agent
	Log  string `json:"log"`  // a command that shows the gateway's log

	home    string
	manager manager
}

// manager is one system's way to keep a program running.
type manager interface {
	// definition is the text of the file. It holds paths and nothing else of the
	// user's, since other users may read it.
	definition(binary, home, searchPath string) string
	// start enables the service and starts it afresh.
	start(ctx context.Context) error
	// stop disables the service and stops it, if it runs.
	stop(ctx context.Context) error
	// forget tells the manager that the file is gone.
	forget(ctx context.Context) error
	// limit says when the service will not run, or is "".
	limit(ctx context.Context) string
}

// For returns the service of the gateway whose COORD_HOME is home.
func For(home string) (*Service, error) { return forSystem(runtime.GOOS, home) }

func forSystem(goos, home string) (*Service, error) {
	path, err := definitionPath(goos, home)
	if err != nil {
		return nil, err
	}
	s := &Service{Name: name(home), Path: path, home: home}
	if goos == "darwin" {
		s.manager, s.Log = launchd{label: s.Name, path: path}, "tail '"+strings.ReplaceAll(logPath(home), "'", `'\''`)+"'"
	} else {
		s.manager, s.Log = systemd{unit: filepath.Base(path)}, "journalctl --user -u "+s.Name
	}
	return s, nil
}

// Install has the system run `binary serve` from now on, and restarts the service
// if it ran already. A first install that fails leaves nothing behind. The limit,
// if there is one, says when the service will not run, and how to mend that.
//
// The service gets the caller's PATH: with the system's own, its runner would not
// find a coding client in the user's home.
func (s *Service) Install(ctx context.Context, binary string) (limit string, err error) {
	for _, path := range []string{binary, s.home} {
		if !writable(path) {
			return "", fmt.Errorf("the path %q cannot be written into a service; use a folder with a plainer name", path)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, managerPatience)
	defer cancel()
	_, err = os.Lstat(s.Path)
	first := errors.Is(err, fs.ErrNotExist)
	if err = os.MkdirAll(filepath.Dir(s.Path), 0o755); err == nil {
		err = os.WriteFile(s.Path, []byte(s.manager.definition(binary, s.home, searchPath())), 0o644)
	}
	if err != nil {
		return "", fmt.Errorf("cannot write the service: %w; check the folder's owner and free space", err)
	}
	if err = s.manager.start(ctx); err != nil {
		if first {
			_ = s.manager.stop(ctx) // it may have been enabled, or the manager may not be there at all
			err = errors.Join(err, os.Remove(s.Path))
		}
		return "", fmt.Errorf("%w\nthe service was not started; run this in a login session of your own (not under sudo), or have something else start `coord serve`", err)
	}
	return s.manager.limit(ctx), nil
}

func writable(path string) bool {
	return utf8.ValidString(path) && !strings.ContainsFunc(path, unicode.IsControl)
}

// searchPath is PATH without its relative entries, through which an agent's folder
// could supply a program.
func searchPath() string {
	dirs := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) || !writable(dir) })
	return strings.Join(dirs, string(filepath.ListSeparator))
}

// Remove stops the service and deletes it, and reports whether there was one. The
// gateway's data stays.
func (s *Service) Remove(ctx context.Context) (bool, error) {
	if _, err := os.Lstat(s.Path); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	ctx, cancel := context.WithTimeout(ctx, managerPatience)
	defer cancel()
	if err := s.manager.stop(ctx); err != nil {
		return false, fmt.Errorf("%w\nthe gateway may still be running; run this in a login session of your own, or stop it and delete %s", err, s.Path)
	}
	if err := os.Remove(s.Path); err != nil {
		return false, fmt.Errorf("the service has stopped, but: %w; delete that file", err)
	}
	return true, s.manager.forget(ctx)
}

// run runs a manager's command, and returns what it prints. Its error has the
// manager's own words.
func run(ctx context.Context, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stderr, cmd.WaitDelay = &stderr, time.Second
	out, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", fmt.Errorf("%s is not on PATH, so there is no service manager to use", program)
	case err != nil:
		return "", fmt.Errorf("`%s %s` failed: %s", program, strings.Join(args, " "), cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return strings.TrimSpace(string(out)), nil
}
