//go:build chaos

// Package cluster runs the processes of a chaos run on loopback: gateways, and
// Redis servers under Sentinel. Each is signalled only by its own id, logs to a
// file, and ends with its test.
//
// It is not for use outside this module.
package cluster

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/store/storetest"
)

// Process is a server that can be killed and started again at the same address.
type Process struct {
	Name, Addr string

	log     *os.File
	command func() *exec.Cmd

	mu     sync.Mutex
	cmd    *exec.Cmd
	exited chan struct{}
}

func newProcess(tb testing.TB, logs, name string) *Process {
	p := &Process{Name: name, Addr: rig.FreeAddr(tb), log: rig.Must(os.Create(filepath.Join(logs, name+".log")))(tb)}
	tb.Cleanup(func() {
		p.Kill()
		p.log.Close()
	})
	return p
}

// Start runs the server, and does not wait for it to be ready.
func (p *Process) Start() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	cmd, exited := p.command(), make(chan struct{})
	cmd.Stdout, cmd.Stderr = p.log, p.log
	storetest.DieWithParent(cmd)
	if err := cmd.Start(); err != nil {
		return err
	}
	p.cmd, p.exited = cmd, exited
	go func() {
		_ = cmd.Wait() // the log says more than the status
		close(exited)
	}()
	return nil
}

// Running reports whether the process has started and not ended.
func (p *Process) Running() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	select {
	case <-p.exited:
		return false
	default:
		return p.cmd != nil
	}
}

// Kill is kill -9. It returns once the process is gone.
func (p *Process) Kill() {
	if exited := p.signal(syscall.SIGKILL); exited != nil {
		<-exited
	}
}

// Pause stops the process where it is, with its connections open.
func (p *Process) Pause() { p.signal(syscall.SIGSTOP) }

// Resume ends a pause.
func (p *Process) Resume() { p.signal(syscall.SIGCONT) }

func (p *Process) signal(sig syscall.Signal) (exited chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cmd != nil {
		_ = p.cmd.Process.Signal(sig) // fails only if it has ended
	}
	return p.exited
}

// Until waits for a condition that nothing announces.
func Until(ctx context.Context, holds func() bool) error {
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	for !holds() {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
