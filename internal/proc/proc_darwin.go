package proc

import (
	"sync"

	"golang.org/x/sys/unix"
)

// machine names this boot.
var machine = sync.OnceValue(func() string {
	boot, _ := unix.Sysctl("kern.bootsessionuuid")
	return boot
})

func lookUp(pid int) (info, bool) {
	const zombie = 5
	p, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || int(p.Proc.P_pid) != pid || p.Proc.P_stat == zombie {
		return info{}, false
	}
	return info{name: unix.ByteSliceToString(p.Proc.P_comm[:]), parent: int(p.Eproc.Ppid), started: p.Proc.P_starttime.Nano()}, true
}

func earlierBoot(string) bool { return false }

func hidden(int) bool { return false }

// runsCommandLine takes every shell for one started with -c.
func runsCommandLine(int) bool { return true }
