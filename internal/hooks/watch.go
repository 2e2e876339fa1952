package hooks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/proc"
	"github.com/coordigent/coordigent/internal/timers"
)

const (
	// watchedEvent is the variable in which a watcher is given the event to report.
	watchedEvent = "COORDIGENT_WATCHED_EVENT"

	pulse   = time.Second // between looks at a client's process
	recheck = time.Minute // between asking whether its session has ended anyway
	// orphanLife bounds a background hook whose client is gone or cannot be seen.
	orphanLife = time.Hour
)

// startWatcher leaves a process behind to report the end of a client that the
// gateway cannot see.
func (h *hook) startWatcher(e client.SessionEvent) {
	ending := client.SessionEvent{Type: client.SessionEnd, Client: e.Client, SessionID: e.SessionID, Process: e.Process}
	self, err := os.Executable()
	if err == nil {
		cmd := exec.Command(self, "hook", h.dialect.name, "--watch")
		cmd.Env = append(os.Environ(), "COORD_HOME="+string(h.home), watchedEvent+"="+encode(ending))
		cmd.Dir, cmd.SysProcAttr = os.TempDir(), detached()
		err = cmd.Start()
	}
	if err != nil {
		h.warn(fmt.Errorf("if the client is killed, its session will not end by itself: %w", err))
	}
}

func (h *hook) watch(ctx context.Context) int {
	var ending client.SessionEvent
	gateway, err := h.Connect()
	if err != nil || json.Unmarshal([]byte(h.Getenv(watchedEvent)), &ending) != nil || ending.Process == nil {
		return h.print(output{stderr: "coord: --watch is only for the hook's own use\n", status: 1})
	}
	alive, cancel := whileAlive(ctx, ending.Process)
	defer cancel()
	// An editor's process outlives many sessions.
	for timers.Sleep(alive, recheck) {
		_, err := gateway.FindSession(alive, client.SessionClues{SessionIDs: []string{ending.SessionID}})
		if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.Code == "session_not_found" {
			return 0
		}
	}
	if proc.Process(*ending.Process).Gone() {
		ctx, cancel := context.WithTimeout(ctx, orphanLife)
		defer cancel()
		_, _ = persist(ctx, func() (*agent, error) { return h.report(ctx, ending, poll) }) // there is nobody to tell
	}
	return 0
}

// whileAlive returns a context that ends with a client's process.
func whileAlive(ctx context.Context, p *client.Process) (context.Context, context.CancelFunc) {
	if p == nil || !proc.Process(*p).Visible() {
		return context.WithTimeout(ctx, orphanLife)
	}
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer cancel()
		for timers.Sleep(ctx, pulse) {
			if proc.Process(*p).Gone() {
				return
			}
		}
	}()
	return ctx, cancel
}
