package driver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"
)

// grace is how long an agent has between being told to stop and being killed.
const grace = 3 * time.Second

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

// converse runs a program that is spoken to on stdin and answers on stdout. When
// talk returns, the program has a little time to put its work away.
func (p process) converse(ctx context.Context, talk func(to io.Writer, from io.Reader) error) error {
	stdin, to, err := os.Pipe()
	if err != nil {
		return err
	}
	from, stdout := io.Pipe()
	running, stop := context.WithCancel(ctx)
	defer stop()
	ended := make(chan error)
	go func() {
		err := p.run(running, stdin, stdout)
		stdin.Close()
		stdout.Close()
		ended <- err
	}()

	err = talk(to, from)
	to.Close()
	defer time.AfterFunc(grace, stop).Stop()
	_, _ = io.Copy(io.Discard, from) // until the program has ended
	if failure := <-ended; err != nil && failure != nil && running.Err() == nil {
		return fmt.Errorf("%w\n%w", failure, err) // it died, which explains the silence
	}
	return err
}
