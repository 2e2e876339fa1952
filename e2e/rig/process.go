package rig

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// Shell is a folder and an environment in which to run commands.
type Shell struct {
	TB    testing.TB
	Dir   string
	Env   map[string]string
	Stdin io.Reader
}

// NewShell returns a shell in an empty folder, with an empty home, and coord on
// its PATH.
func NewShell(tb testing.TB) Shell {
	home := tb.TempDir()
	return Shell{TB: tb, Dir: Must(filepath.EvalSymlinks(tb.TempDir()))(tb), Env: map[string]string{
		"PATH": filepath.Dir(Binary) + ":/usr/local/bin:/usr/bin:/bin", "HOME": home, "TZ": "UTC",
		"COORD_HOME": filepath.Join(home, "coord"), "GORACE": "atexit_sleep_ms=0",
	}}
}

// With returns the shell with more variables, given as names and values in turn.
func (s Shell) With(pairs ...string) Shell {
	s.Env = maps.Clone(s.Env)
	for i := 0; i < len(pairs); i += 2 {
		s.Env[pairs[i]] = pairs[i+1]
	}
	return s
}

// Input returns the shell with text as the next command's stdin.
func (s Shell) Input(text string) Shell {
	s.Stdin = strings.NewReader(text)
	return s
}

// Write makes an executable file in the shell's folder.
func (s Shell) Write(name, text string) {
	s.TB.Helper()
	path := filepath.Join(s.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		s.TB.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		s.TB.Fatal(err)
	}
}

// Read returns a file in the shell's folder, or "" if there is none.
func (s Shell) Read(name string) string {
	data, _ := os.ReadFile(filepath.Join(s.Dir, name))
	return string(data)
}

// Command prepares any program to run in the shell.
func (s Shell) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stdin, cmd.Env, cmd.WaitDelay = s.Dir, s.Stdin, []string{}, time.Second
	for name, value := range s.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd
}

// Start starts coord.
func (s Shell) Start(args ...string) *Process {
	s.TB.Helper()
	return Spawn(s.TB, s.Command(Binary, args...))
}

// Run runs coord, which must succeed, and returns its stdout.
func (s Shell) Run(args ...string) string {
	s.TB.Helper()
	return s.Start(args...).Expect(0).Stdout.String()
}

// Fail runs coord, which must exit with status and say all of words on stderr.
func (s Shell) Fail(status int, args []string, words ...string) {
	s.TB.Helper()
	s.Start(args...).Expect(status, words...)
}

// JSON runs coord with --json, and decodes what it prints.
func JSON[T any](s Shell, args ...string) (value T) {
	s.TB.Helper()
	out := s.Run(append([]string{"--json"}, args...)...)
	if err := json.Unmarshal([]byte(out), &value); err != nil {
		s.TB.Fatalf("coord %v printed %q: %v", args, out, err)
	}
	return value
}

// Output is what a process has written so far.
type Output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// Process is a running program.
type Process struct {
	Stdout, Stderr Output

	tb   testing.TB
	cmd  *exec.Cmd
	done chan struct{}
}

// Spawn starts a command. It is killed when the test ends, and fails the test if
// it has reported a data race or a panic.
func Spawn(tb testing.TB, cmd *exec.Cmd) *Process {
	tb.Helper()
	p := &Process{tb: tb, cmd: cmd, done: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = &p.Stdout, &p.Stderr
	if err := cmd.Start(); err != nil {
		tb.Fatal(err)
	}
	go func() {
		_ = cmd.Wait() // Wait reports the status
		close(p.done)
	}()
	tb.Cleanup(func() {
		p.Kill()
		stderr := p.Stderr.String()
		if strings.Contains(stderr, "WARNING: DATA RACE") || strings.Contains(stderr, "panic") {
			tb.Errorf("%v raced or panicked", cmd.Args)
		}
		if tb.Failed() && stderr != "" {
			tb.Logf("stderr of %.200q:\n%s", cmd.Args[1:], stderr[max(0, len(stderr)-6000):])
		}
	})
	return p
}

// PID is the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal sends a signal, unless the process has ended.
func (p *Process) Signal(sig os.Signal) { _ = p.cmd.Process.Signal(sig) }

// Kill is kill -9. It returns once the process is gone.
func (p *Process) Kill() {
	p.Signal(os.Kill)
	<-p.done
}

// Running reports whether the process has yet to end.
func (p *Process) Running() bool {
	select {
	case <-p.done:
		return false
	default:
		return true
	}
}

// Wait returns the exit status.
func (p *Process) Wait() int {
	p.tb.Helper()
	select {
	case <-p.done:
	case <-time.After(Patience):
		p.tb.Fatalf("%.200q did not end", p.cmd.Args)
	}
	return p.cmd.ProcessState.ExitCode()
}

// Expect waits for the process to exit with status, having said all of words on
// stderr.
func (p *Process) Expect(status int, words ...string) *Process {
	p.tb.Helper()
	if got := p.Wait(); got != status {
		p.tb.Fatalf("%.200q exited with %d, want %d; stdout:\n%s", p.cmd.Args[1:], got, status, &p.Stdout)
	}
	for _, word := range words {
		if !strings.Contains(p.Stderr.String(), word) {
			p.tb.Fatalf("%.200q did not say %q", p.cmd.Args[1:], word)
		}
	}
	return p
}

// Says waits for the process to write text on stderr.
func (p *Process) Says(text string) {
	p.tb.Helper()
	Until(p.tb, "it says "+text, func() bool { return !p.Running() || strings.Contains(p.Stderr.String(), text) })
	if !strings.Contains(p.Stderr.String(), text) {
		p.tb.Fatalf("%.200q ended without saying %q", p.cmd.Args[1:], text)
	}
}
