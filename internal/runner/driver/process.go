package driver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"
	"time"
)

const (
	// grace is how long an agent has between being told to stop and being killed.
	grace     = 3 * time.Second
	maxStdout = 8 << 20
	maxStderr = 1500 // its end
)

// process is an agent's program, ready to start.
type process struct {
	name string // for errors
	argv []string
	dir  string
	env  []string
}

// process returns the job's own shell line, or else program, with args.
func (j Job) process(program string, args ...string) process {
	p := process{name: program, argv: append([]string{program}, args...), dir: j.Dir, env: append(slices.Clone(j.Env), j.Run.Variable())}
	if line := j.Registration.Run; line != "" {
		p.name, p.argv = "its command", shellLine(line, args)
	}
	return p
}

// exitError is a program's own failure.
type exitError struct {
	name, how, stderr string
	status            int
}

func (e *exitError) Error() string { return e.name + " ended with " + e.how + "\n" + e.stderr }

// run returns once the program and all that it started have ended. They are also
// ended when ctx is, and when this process dies.
func (p process) run(ctx context.Context, stdin io.Reader, stdout io.Writer) error {
	stderr := &tail{limit: maxStderr}
	cmd := exec.CommandContext(ctx, p.argv[0], p.argv[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = p.dir, p.env, stdin, stdout, stderr, grace
	sweep, err := startGroup(cmd)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("%s is not on the runner's PATH; install it, or register the agent with --run and its full path", p.argv[0])
	case err != nil:
		return fmt.Errorf("%s could not be started\n%w", p.name, err)
	}
	defer sweep()
	err = cmd.Wait()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		return &exitError{name: p.name, how: failure.String(), stderr: stderr.String(), status: failure.ExitCode()}
	}
	if errors.Is(err, exec.ErrWaitDelay) { // something that it left behind holds its output open
		return nil
	}
	return err
}

// head keeps the start of what is written to it.
type head struct {
	limit int
	text  strings.Builder
}

func (h *head) Write(p []byte) (int, error) {
	h.text.Write(p[:min(len(p), h.limit-h.text.Len())])
	return len(p), nil
}

func (h *head) String() string { return strings.ToValidUTF8(h.text.String(), "\ufffd") }

// tail keeps the last whole lines of what is written to it.
type tail struct {
	limit int
	data  []byte
	cut   bool
}

func (t *tail) Write(p []byte) (int, error) {
	if t.data = append(t.data, p...); len(t.data) > t.limit {
		t.data, t.cut = slices.Delete(t.data, 0, len(t.data)-t.limit), true
	}
	return len(p), nil
}

func (t *tail) String() string {
	text := string(t.data)
	if t.cut { // half a secret would no longer look like one to mask
		_, text, _ = strings.Cut(text, "\n")
	}
	return strings.ToValidUTF8(strings.TrimSpace(text), "\ufffd")
}
