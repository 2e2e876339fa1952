//go:build !linux

package storetest

import "os/exec"

// DieWithParent needs a signal that only Linux has.
func DieWithParent(*exec.Cmd) {}
