//go:build clients

package clients_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/coordigent/coordigent/e2e/rig"
)

// process is a program that a test started, with all that it starts in turn.
type process struct {
	*rig.Process

	pid int
}

// spawn starts a command, which is killed with its descendants when the test ends.
func (d *desk) spawn(cmd *exec.Cmd) *process {
	d.t.Helper()
	p := &process{Process: rig.Spawn(d.t, cmd), pid: cmd.Process.Pid}
	d.t.Cleanup(func() {
		if p.Running() {
			family := descendants(p.pid)
			p.Kill()
			kill(family...)
		}
		if out := p.Stdout.String(); d.t.Failed() && out != "" {
			d.t.Logf("stdout of %q:\n%s", cmd.Args[1:], out[max(0, len(out)-3000):])
		}
	})
	return p
}

// hooks returns the `coord hook` processes under p.
func (p *process) hooks() []int {
	return slices.DeleteFunc(descendants(p.pid), func(pid int) bool {
		args := strings.Split(readProc(pid, "cmdline"), "\x00")
		return len(args) < 2 || filepath.Base(args[0]) != "coord" || args[1] != "hook"
	})
}

// shellsOf returns the processes under p that are the parents of hooks.
func (p *process) shellsOf(hooks []int) []int {
	return slices.DeleteFunc(descendants(p.pid), func(pid int) bool {
		return !slices.ContainsFunc(hooks, func(hook int) bool { return parent(hook) == pid })
	})
}

func descendants(root int) []int {
	children := map[int][]int{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			above := parent(pid)
			children[above] = append(children[above], pid)
		}
	}
	family := []int{root}
	for i := 0; i < len(family); i++ {
		family = append(family, children[family[i]]...)
	}
	return family[1:]
}

// parent returns 0 for a process that has ended.
func parent(pid int) (above int) {
	// The state and the parent follow the name, which is in brackets.
	stat := readProc(pid, "stat")
	if fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:]); len(fields) > 1 {
		above, _ = strconv.Atoi(fields[1])
	}
	return above
}

// readProc returns "" for a process that has ended.
func readProc(pid int, file string) string {
	data, _ := os.ReadFile(filepath.Join("/proc", strconv.Itoa(pid), file))
	return string(data)
}

func kill(pids ...int) {
	for _, pid := range pids {
		if pid > 1 { // 0 would be the whole group, and 1 is what adopts an orphan
			_ = syscall.Kill(pid, syscall.SIGKILL) // it may have ended by itself
		}
	}
}
