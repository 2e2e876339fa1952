// Package command describes a command exactly enough for a grant to be bound
// to it, and runs it as a shell would.
package command

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Why a program cannot be started. Shells exit with 127 and 126 for these.
var (
	ErrNotFound      = errors.New("command not found")
	ErrNotExecutable = errors.New("not executable")
)

// Script is a file of instructions that a command names.
type Script struct {
	// Path has its symbolic links resolved. It is relative to the command's
	// folder if the file is inside that, and absolute otherwise.
	Path   string
	SHA256 string // of the content, in hex
}

// Description is what an approver is shown, and what a grant covers.
type Description struct {
	// Line is the arguments as a shell line. It is valid UTF-8 with invisible
	// characters escaped, and no two lists of arguments share one.
	Line    string
	Dir     string   // absolute, with symbolic links resolved
	Scripts []Script // in the order in which the command names them
}

// Describe says what running argv in dir would run; an empty dir is the current
// folder. It runs nothing, and opens only regular files.
//
// It sees the scripts that the command names, not those which they load in turn
// or whose names are worked out while it runs. To catch a script that changed
// during a wait, describe the command again just before running it.
func Describe(argv []string, dir string) (Description, error) {
	program, dir, err := locate(argv, dir)
	if err != nil {
		return Description{}, err
	}
	if err := checkInterpreter(program, dir); err != nil {
		return Description{}, err
	}
	f := finder{root: dir}
	f.command(argv, dir)
	if f.err != nil {
		return Description{}, f.err
	}
	return Description{Line: quoteLine(argv), Dir: dir, Scripts: f.scripts}, nil
}

// locate returns the program that argv starts, and the real path of dir.
func locate(argv []string, dir string) (program, realDir string, err error) {
	if len(argv) == 0 || argv[0] == "" {
		return "", "", fmt.Errorf("%w: its name is empty; give a program to run", ErrNotFound)
	}
	if realDir, err = realFolder(dir); err != nil {
		return "", "", fmt.Errorf("the command's folder cannot be used: %w", err)
	}
	program, err = lookPath(argv[0], realDir)
	return program, realDir, err
}

func realFolder(dir string) (string, error) {
	if !filepath.IsAbs(dir) {
		current, err := os.Getwd()
		if err != nil {
			return "", err
		}
		dir = within(current, dir)
	}
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder", dir)
	}
	return dir, nil
}

// within returns the path of name as seen from dir. Unlike filepath.Join it
// leaves "link/.." for the system to resolve.
func within(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return dir + string(filepath.Separator) + name
}
