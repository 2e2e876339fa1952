package command

import (
	"os"
	"syscall"
)

// Signals is what the caller of Run should pass to signal.Notify.
var Signals = []os.Signal{os.Interrupt, syscall.SIGTERM}

// sentByTerminal is true of Ctrl-C, which a console sends to all its processes.
func sentByTerminal(sig os.Signal, _ int) bool { return sig == os.Interrupt }

// forward ends the process, since Windows can deliver nothing gentler.
func forward(_ os.Signal, to *os.Process) {
	_ = to.Kill() // it may have just ended
}

func resultOf(state *os.ProcessState) Result { return Result{ExitCode: state.ExitCode()} }
