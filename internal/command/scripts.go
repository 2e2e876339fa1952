package command

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/programs"
)

const scriptExtensions programs.List = ".sh .bash .zsh .ksh .fish .py .sql .psql .js .mjs .cjs .jsx " +
	".ts .mts .cts .tsx .rb .pl .php .ps1 .bat .cmd .lua .r .awk .tcl .go .exs .groovy .kts .mk .tfplan"

// finder gathers the scripts that a command names.
type finder struct {
	root    string // the command's folder
	scripts []Script
	depth   int // of shell lines within shell lines
	err     error
}

// command binds the scripts of one simple command, and reports whether it would
// run what it reads from its input.
func (f *finder) command(argv []string, dir string) (runsInput bool) {
	if len(argv) == 0 {
		return false
	}
	f.program(argv[0], dir)
	c := call{finder: f, Program: programs.Named(argv[0]), dir: dir}
	for args := argv[1:]; len(args) > 0; {
		arg := args[0]
		switch sub, isSub := c.Sub(arg); {
		case !c.operandsOnly && (arg == "-" || c.IsOption(arg)):
			args = c.readOption(args)
			continue
		case isSub:
			c.Program = sub
		case c.Role == programs.Wrapper && c.Skip > 0:
			c.Skip--
		case c.Role == programs.Wrapper && !programs.IsAssignment(arg):
			f.mention(arg, c.dir) // as in "uv run job.py"
			return f.command(args, c.dir)
		default:
			c.readOperand(arg)
		}
		args = args[1:]
	}
	if c.Name == "make" && !c.hasCode {
		f.defaultMakefile(c.dir)
	}
	return c.Role == programs.Client || c.Role != programs.Plain && !c.hasCode
}

// call is the state of reading one program's arguments.
type call struct {
	programs.Program
	finder       *finder
	dir          string
	hasCode      bool // it has been told what to run
	inline       bool // a shell was given -c
	operandsOnly bool // the rest belongs to the script
}

func (c *call) readOption(args []string) (rest []string) {
	if c.Role == programs.Shell && !strings.HasPrefix(args[0], "--") && strings.Contains(args[0], "c") {
		c.inline = true
	}
	name, value, attached := c.Option(args[0])
	if rest = args[1:]; name != "" && !attached && len(rest) > 0 {
		value, rest = rest[0], rest[1:]
	}
	switch {
	case c.Script.Has(name):
		c.finder.bind(within(c.dir, value))
		c.hasCode = c.hasCode || c.Role == programs.Plain || name == "-f"
	case c.Code.Has(name):
		c.hasCode = true
	case c.Line.Has(name):
		c.finder.shellLine(value, c.dir)
	case c.Folder.Has(name):
		c.dir = within(c.dir, value)
	case name == "":
		c.finder.mention(args[0], c.dir)
	default:
		c.finder.mention(value, c.dir)
	}
	return rest
}

func (c *call) readOperand(arg string) {
	switch {
	case c.hasCode || (c.Role != programs.Shell && c.Role != programs.Interpreter):
		c.finder.mention(arg, c.dir)
	case c.inline:
		c.finder.shellLine(arg, c.dir)
		c.hasCode, c.operandsOnly = true, true
	case isRegular(within(c.dir, arg)):
		// An operand that is no file may be the value of an unknown option.
		c.finder.bind(within(c.dir, arg))
		c.hasCode, c.operandsOnly = true, true
	}
}

// program binds a program that is named by its path, or is a script on PATH.
func (f *finder) program(name, dir string) {
	path, err := lookPath(name, dir)
	if err != nil {
		if namedByPath(name) {
			f.bind(within(dir, name)) // an earlier step may make it executable
		}
		return
	}
	// A program that may be run but not read, as sudo often is, is no script.
	if len(head(path)) > 0 && (namedByPath(name) || !isBinary(path)) {
		f.bind(path)
	}
}

// mention binds an argument of unknown purpose if it looks like a script, also
// in the forms NAME=FILE, -xFILE and @FILE.
func (f *finder) mention(arg, dir string) {
	names := []string{arg}
	if _, value, found := strings.Cut(arg, "="); found {
		names = append(names, value)
	} else if len(arg) > 2 && arg[0] == '-' {
		names = append(names, arg[2:])
	}
	for _, name := range names {
		if !isRegular(within(dir, name)) {
			name = strings.TrimPrefix(name, "@")
		}
		if path := within(dir, name); scriptExtensions.Has(strings.ToLower(filepath.Ext(name))) || hasShebang(path) {
			f.bind(path)
		}
	}
}

func (f *finder) defaultMakefile(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, name := range []string{"GNUmakefile", "makefile", "Makefile"} {
		// Where names ignore case, only the listing tells which one exists.
		if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name }) {
			f.bind(within(dir, name))
			return
		}
	}
}

// bind records the content of path, if it is a regular file.
func (f *finder) bind(path string) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil || !isRegular(path) {
		return
	}
	shown := path
	if relative, err := filepath.Rel(f.root, path); err == nil && filepath.IsLocal(relative) {
		shown = relative
	}
	if f.err != nil || slices.ContainsFunc(f.scripts, func(s Script) bool { return s.Path == shown }) {
		return
	}
	sum, err := hashFile(path)
	if err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		f.err = fmt.Errorf("cannot read %s: %w; an approval covers its content, so make it readable", QuoteWord(shown), err)
		return
	}
	f.scripts = append(f.scripts, Script{Path: shown, SHA256: sum})
}

func hashFile(path string) (string, error) {
	file, err := openRegular(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	if _, err := io.CopyN(hash, file, info.Size()); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}
