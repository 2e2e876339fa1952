package proc

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// machine names this boot and this table of process ids, which a container does
// not share with its host.
var machine = sync.OnceValue(func() string {
	boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	table, linkErr := os.Readlink("/proc/self/ns/pid")
	if err != nil || linkErr != nil {
		return ""
	}
	return strings.TrimSpace(string(boot)) + " " + table
})

func lookUp(pid int) (info, bool) {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// The name is in brackets, and may itself hold brackets and spaces.
	stat := string(data)
	open, closing := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	if open < 0 || closing < open {
		return info{}, false
	}
	const state, parent, started = 0, 1, 19
	fields := strings.Fields(stat[closing+1:])
	if len(fields) <= started || fields[state] == "Z" {
		return info{}, false
	}
	i := info{name: stat[open+1 : closing]}
	i.parent, _ = strconv.Atoi(fields[parent])
	i.started, _ = strconv.ParseInt(fields[started], 10, 64)
	return i, true
}

// hidden reports whether a process exists that /proc will not show to this user.
func hidden(pid int) bool {
	_, err := os.Stat("/proc/" + strconv.Itoa(pid))
	return err != nil && errors.Is(syscall.Kill(pid, 0), syscall.EPERM)
}

// runsCommandLine reports whether a shell was started with -c.
func runsCommandLine(pid int) bool {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
	for _, arg := range strings.Split(string(data), "\x00")[1:] {
		if len(arg) > 1 && arg[0] == '-' && arg[1] != '-' && strings.Contains(arg, "c") {
			return true
		}
	}
	return false
}
