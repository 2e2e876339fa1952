//go:build unix

package hooks

import "syscall"

// detached keeps a process clear of the signals that end its client's terminal.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
