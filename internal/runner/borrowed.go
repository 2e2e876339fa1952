package runner

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/coordigent/coordigent/internal/residence"
	"github.com/coordigent/coordigent/internal/timers"
)

// returnBorrowed forgets people's own sessions once they have ended, until ctx
// ends. Whatever fails is tried again the next time.
func (r Runner) returnBorrowed(ctx context.Context) {
	for live := true; live; live = timers.Sleep(ctx, time.Hour) {
		entries, _ := os.ReadDir(r.Home.Path(residence.AgentsFolder))
		for _, entry := range entries {
			folder, err := residence.Of(r.Home, entry.Name())
			if err != nil {
				continue
			}
			if registration, _, _ := folder.Registration(); !registration.Borrowed {
				continue
			}
			if agent, _ := r.Gateway.Agent(ctx, entry.Name()); agent.State == "ended" {
				_ = folder.Unregister()
				_ = os.RemoveAll(filepath.Join(r.Scratch, entry.Name()))
			}
		}
	}
}
