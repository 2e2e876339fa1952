//go:build unix

package command

import (
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

// Signals is what the caller of Run should pass to signal.Notify. Under nohup it
// leaves out SIGHUP, which catching would stop the command from ignoring.
var Signals = func() []os.Signal {
	signals := []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2}
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
}()

// sentByTerminal reports whether sig is one that a key sends, and both this
// process and pid are where the terminal sends it.
func sentByTerminal(sig os.Signal, pid int) bool {
	if sig != syscall.SIGINT && sig != syscall.SIGQUIT {
		return false
	}
	terminal, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	defer func() { _ = unix.Close(terminal) }()
	foreground, err := unix.IoctlGetInt(terminal, unix.TIOCGPGRP)
	if err != nil {
		return false
	}
	ours, _ := unix.Getpgid(0)
	theirs, _ := unix.Getpgid(pid)
	return ours == foreground && theirs == foreground
}

func forward(sig os.Signal, to *os.Process) {
	_ = to.Signal(sig) // it may have just ended
}

func resultOf(state *os.ProcessState) Result {
	if state != nil {
		if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			name := unix.SignalName(status.Signal())
			if name == "" {
				name = status.Signal().String()
			}
			return Result{ExitCode: 128 + int(status.Signal()), Signal: name}
		}
	}
	return Result{ExitCode: state.ExitCode()}
}
