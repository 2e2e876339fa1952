package runner

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/repo"
	"github.com/coordigent/coordigent/internal/residence"
)

// branchCheck is how often the residents' folders are looked at between runs.
const branchCheck = 10 * time.Second

// reportBranches keeps the gateway told of what each resident's folder has checked
// out, until ctx ends. It looks at once when ran receives.
func (r Runner) reportBranches(ctx context.Context, ran <-chan struct{}) {
	told := map[string]client.Checkout{}
	for ctx.Err() == nil {
		entries, _ := os.ReadDir(r.Home.Path(residence.AgentsFolder)) // there may be no agent yet
		for _, entry := range entries {
			id := entry.Name()
			now, found := r.checkout(id)
			if last, known := told[id]; !found || known && last == now {
				continue
			}
			// A refusal, as for an agent that is gone, would only be repeated.
			if _, err := r.Gateway.SetCheckout(ctx, id, now); !errors.Is(err, client.ErrUnavailable) {
				told[id] = now
			}
		}
		select {
		case <-ctx.Done():
		case <-ran:
		case <-time.After(branchCheck):
		}
	}
}

func (r Runner) checkout(agentID string) (_ client.Checkout, found bool) {
	folder, err := residence.Of(r.Home, agentID)
	if err != nil {
		return client.Checkout{}, false
	}
	registration, _, _ := folder.Registration() // a damaged one fails its next run, which says so
	if registration.Dir == "" {
		return client.Checkout{}, false
	}
	return client.Checkout{Branch: repo.Branch(registration.Dir), Remote: repo.Remote(registration.Dir)}, true
}
