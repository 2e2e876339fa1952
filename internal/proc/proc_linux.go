package proc

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
)

// machine names this host, this boot and this table of process ids, which a
// container does not share with its host.
var machine = sync.OnceValue(func() string {
	boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	table, linkErr := os.Readlink("/proc/self/ns/pid")
	if err != nil || linkErr != nil {
		return ""
	}
	return host() + " " + strings.TrimSpace(string(boot)) + " " + table
})

// host is the same from boot to boot, or "" if that cannot be told. It takes the
// name too, since copies of one disk image share their id.
func host() string {
	id, _ := os.ReadFile("/etc/machine-id")
	name, _ := os.Hostname()
	if len(id) < 32 {
		return ""
	}
	sum := sha256.Sum256(append(id, name...))
	return hex.EncodeToString(sum[:12])
}

// earlierBoot reports whether other names this host before it was restarted.
func earlierBoot(other string) bool {
	then, now := strings.Split(other, " "), strings.Split(machine(), " ")
	return len(then) == 3 && len(now) == 3 && now[0] != "" && then[0] == now[0] && then[1] != now[1]
}

func readStat(pid int) (string, bool) {
	data, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return string(data), err == nil
}

func lookUp(pid int) (info, bool) {
	stat, _ := readStat(pid)
	// The name is in brackets, and may itself hold brackets and spaces.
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

// hidden reports whether a process exists that cannot be looked up: /proc will not
// show it to this user, or there is no file descriptor to spare.
func hidden(pid int) bool {
	_, readable := readStat(pid)
	return !readable && !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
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
