// Package home is the folder that a gateway shares with the commands on its
// machine: its settings, its token and its address.
package home

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/coordigent/coordigent/internal/textfile"
)

// The files in the folder.
const (
	ConfigFile = "config.env"
	TokenFile  = "token"
	LoginFile  = "login"
	URLFile    = "url" // where the gateway is listening, while it runs
	DataFile   = "coord.db"
)

// Dir is the folder's path.
type Dir string

// Find returns the folder that setting names, or else the user's state folder.
func Find(setting string) (Dir, error) {
	if setting != "" && !strings.HasPrefix(setting, "~/") {
		path, err := filepath.Abs(setting)
		return Dir(path), err
	}
	user, err := os.UserHomeDir()
	state := os.Getenv("XDG_STATE_HOME")
	switch {
	case setting != "" && err == nil:
		return Dir(filepath.Join(user, setting[1:])), nil
	case setting == "" && filepath.IsAbs(state):
	case runtime.GOOS == "windows" || runtime.GOOS == "darwin":
		state, err = os.UserConfigDir()
	default:
		state = filepath.Join(user, ".local", "state")
	}
	if !filepath.IsAbs(state) {
		return "", fmt.Errorf("there is no folder to keep state in (%w); set COORD_HOME", err)
	}
	return Dir(filepath.Join(state, "coordigent")), nil
}

// Path returns the path of a file in the folder.
func (d Dir) Path(name string) string { return filepath.Join(string(d), name) }

// Make creates the folder, for its owner alone.
func (d Dir) Make() error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return fmt.Errorf("cannot create COORD_HOME: %w; set it to a folder you can write", err)
	}
	return nil
}

// Read returns a file's text without surrounding space, or "" if there is no file.
func (d Dir) Read(name string) (string, error) {
	text, err := readText(d.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return strings.TrimSpace(text), err
}

func readText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// Write replaces a file at one stroke, with mode 0600. A link is followed.
func (d Dir) Write(name, text string) error {
	if err := d.Make(); err != nil {
		return err
	}
	path := d.Path(name)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	temp, err := os.CreateTemp(filepath.Dir(path), "."+name+"-*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	_, err = temp.WriteString(text)
	if err = errors.Join(err, temp.Sync(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Join(err, os.Remove(temp.Name())))
	}
	return nil
}

// LocalURL returns the URL at which this machine reaches a listening address.
func LocalURL(listen string) string {
	host, port, _ := net.SplitHostPort(listen)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}
