package command

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/coordigent/coordigent/internal/safetext"
)

// lookPath finds a program as a shell in dir would.
func lookPath(name, dir string) (string, error) {
	candidates, fix := []string{name}, "check the path"
	if !namedByPath(name) {
		candidates, fix = nil, "install it, or give its path"
		for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
			candidates = append(candidates, filepath.Join(folder, name))
		}
	}
	shown := safetext.Mask(QuoteWord(name))
	var refusal error
	for _, candidate := range candidates {
		path := within(dir, candidate)
		info, err := os.Stat(path)
		if err == nil && !info.Mode().IsRegular() {
			if namedByPath(name) {
				refusal = fmt.Errorf("%s: %w: it is a folder or a special file; name a program", shown, ErrNotExecutable)
			}
			continue
		}
		if program, err := exec.LookPath(path); err == nil {
			return program, nil
		}
		if err == nil || (namedByPath(name) && errors.Is(err, fs.ErrPermission)) {
			refusal = fmt.Errorf("%s: %w; allow it with chmod +x, or put its interpreter before it", shown, ErrNotExecutable)
		}
	}
	if refusal != nil {
		return "", refusal
	}
	if strings.ContainsAny(name, " \t\n=") {
		// A whole shell line may hold a secret, so it is not repeated.
		return "", fmt.Errorf("%w; give the program and each argument as separate words, or a shell line as: sh -c 'LINE'", ErrNotFound)
	}
	if _, err := os.Stat(within(dir, name)); err == nil {
		fix = "for the file in this folder, write ./" + shown
	}
	return "", fmt.Errorf("%s: %w; %s", shown, ErrNotFound, fix)
}

func namedByPath(name string) bool { return strings.ContainsAny(name, "/"+string(filepath.Separator)) }

// checkInterpreter refuses a script whose #! line names no program, which would
// otherwise fail only after someone had approved it.
func checkInterpreter(program, dir string) error {
	line, _, _ := bytes.Cut(head(program), []byte("\n"))
	line, isScript := bytes.CutPrefix(line, []byte("#!"))
	words := strings.Fields(string(line))
	if !isScript || len(words) == 0 || runtime.GOOS == "windows" {
		return nil
	}
	name := QuoteWord(filepath.Base(program))
	if len(words) == 1 && bytes.HasSuffix(line, []byte("\r")) {
		return fmt.Errorf("%s: %w: its #! line ends in CRLF; save it with LF line endings", name, ErrNotExecutable)
	}
	if _, err := os.Stat(within(dir, words[0])); err != nil {
		return fmt.Errorf("%s: its interpreter %s: %w; install that, or correct the #! line", name, QuoteWord(words[0]), ErrNotFound)
	}
	return nil
}

var errNotRegular = errors.New("not a regular file")

// openRegular opens path only if it is a regular file: opening a FIFO may block,
// and opening a device may act. It checks twice, in case the file is swapped.
func openRegular(path string) (*os.File, error) {
	if !isRegular(path) {
		return nil, errNotRegular
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		_ = file.Close()
		return nil, errNotRegular
	}
	return file, nil
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// head returns the first bytes of a regular file, or none if it cannot be read.
func head(path string) []byte {
	file, err := openRegular(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	// Files of the kernel that block when read claim to be empty.
	info, err := file.Stat()
	if err != nil {
		return nil
	}
	start := make([]byte, min(info.Size(), 256))
	n, _ := file.ReadAt(start, 0) // leaves alone an offset shared through /dev/stdin
	return start[:n]
}

func hasShebang(path string) bool { return bytes.HasPrefix(head(path), []byte("#!")) }

// isBinary applies the test by which shells refuse to read a file as a script.
func isBinary(path string) bool {
	line, _, _ := bytes.Cut(head(path), []byte("\n"))
	return bytes.IndexByte(line, 0) >= 0
}
