// Package proc tells which coding client a command runs under, and whether that
// client is still alive. It works on Linux and macOS; elsewhere it finds nothing.
package proc

import (
	"os"
	"slices"
	"strings"
)

// Process is one process, told apart from any other that had its id.
type Process struct {
	Machine string `json:"machine"`
	PID     int    `json:"pid"`
	Started int64  `json:"started"`
}

// info is what the system says of a live process.
type info struct {
	name    string
	parent  int
	started int64
}

const maxDepth = 64

// Self returns this process, or the zero Process where it cannot be looked up.
func Self() Process {
	i, ok := lookUp(os.Getpid())
	if !ok {
		return Process{}
	}
	return Process{machine(), os.Getpid(), i.started}
}

// Ancestors returns this process's parent, its parent, and so on.
func Ancestors() []Process {
	var list []Process
	walk(func(p Process, _ info) bool {
		list = append(list, p)
		return true
	})
	return list
}

// Client returns the nearest ancestor that does more than run a command line for
// another: the coding client, when this process is its hook or its MCP server.
func Client() (client Process, found bool) {
	walk(func(p Process, i info) bool {
		client, found = p, !isWrapper(p.PID, strings.TrimPrefix(i.name, "-"))
		return !found
	})
	return client, found
}

func isWrapper(pid int, name string) bool {
	return slices.Contains([]string{"env", "timeout", "nice"}, name) ||
		slices.Contains([]string{"sh", "dash", "ash", "bash", "zsh", "ksh", "fish"}, name) && runsCommandLine(pid)
}

func walk(visit func(Process, info) bool) {
	for pid, depth := os.Getppid(), 0; pid > 0 && depth < maxDepth; depth++ {
		i, ok := lookUp(pid)
		if !ok || !visit(Process{machine(), pid, i.started}, i) {
			return
		}
		pid = i.parent
	}
}

// Visible reports whether this process can tell if p is alive.
func (p Process) Visible() bool { return p.PID > 0 && p.Machine != "" && p.Machine == machine() }

// Gone reports whether p is known to have ended.
func (p Process) Gone() bool {
	if !p.Visible() {
		return earlierBoot(p.Machine)
	}
	i, ok := lookUp(p.PID)
	return !ok && !hidden(p.PID) || ok && i.started != p.Started
}
