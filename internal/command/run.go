package command

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// Result is how a command ended.
type Result struct {
	ExitCode int    // 128+n if signal n killed it
	Signal   string // that signal's name, such as "SIGTERM"
}

// outputGrace is how long a process that the command left behind may keep Run
// waiting for output, when that goes to something other than a file.
const outputGrace = 5 * time.Second

// Run runs argv in dir and waits for it. It fails only if the command could not
// be started. No shell is involved, except that a script with no #! line is
// given to sh. Streams that are files are handed over as they are.
//
// The command stays in the caller's process group, so it can read the terminal
// and job control treats the two as one. What arrives on signals is forwarded,
// except for Ctrl-C and Ctrl-\ while that group is in a terminal's foreground:
// the terminal has sent those to the command already. Go cannot tell who sent a
// signal, so a SIGINT or SIGQUIT from kill is then not forwarded either.
func Run(argv []string, dir string, stdin io.Reader, stdout, stderr io.Writer, signals <-chan os.Signal) (Result, error) {
	program, dir, err := locate(argv, dir)
	if err != nil {
		return Result{}, err
	}
	build := func(path string, args []string) *exec.Cmd {
		return &exec.Cmd{Path: path, Args: args, Dir: dir, Stdout: stdout, Stderr: stderr, WaitDelay: outputGrace}
	}
	cmd := build(program, argv)
	err = start(cmd, stdin)
	if errors.Is(err, syscall.ENOEXEC) && !isBinary(program) {
		cmd = build("/bin/sh", append([]string{"sh", program}, argv[1:]...))
		err = start(cmd, stdin)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Result{}, fmt.Errorf("%w: %w; check the interpreter or loader that it needs", ErrNotFound, err)
	case err != nil:
		return Result{}, fmt.Errorf("%w: %w", ErrNotExecutable, err)
	}
	return wait(cmd, signals), nil
}

func start(cmd *exec.Cmd, stdin io.Reader) error {
	if _, isFile := stdin.(*os.File); isFile || stdin == nil {
		cmd.Stdin = stdin
		return cmd.Start()
	}
	// Left to copy it, Wait would not return until the reader did.
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(pipe, stdin) // a command need not read its input
		_ = pipe.Close()
	}()
	return nil
}

func wait(cmd *exec.Cmd, signals <-chan os.Signal) Result {
	// Signals that are already queued came before the command could get them.
	early := len(signals)
	done := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the outcome is in ProcessState
		close(done)
	}()
	for {
		select {
		case <-done:
			return resultOf(cmd.ProcessState)
		case sig, open := <-signals:
			if !open {
				signals = nil
			} else if early--; early >= 0 || !sentByTerminal(sig, cmd.Process.Pid) {
				forward(sig, cmd.Process)
			}
		}
	}
}
