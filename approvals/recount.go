package approvals

import (
	"context"
	"slices"
	"time"

	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
	"github.com/coordigent/coordigent/relay"
)

// recounted returns r without the votes of people who have been removed. It reads
// each voter, so the commit fails if one is removed meanwhile.
func (r Request) recounted(tx *store.Tx) Request {
	votes := slices.Clone(r.Votes)
	if r.Status == Approved && len(votes) == 0 { // it was stored before requests had them
		votes = []Vote{{By: r.Outcome.By, Via: r.Outcome.Via, At: r.Outcome.At}}
	}
	r.Votes = slices.DeleteFunc(votes, func(v Vote) bool {
		_, known := people.Get(tx, v.By.ID)
		return !known
	})
	return r
}

// RunRecounts takes the votes of removed people off pending requests, until ctx
// ends. That only keeps cards true: whatever counts votes checks for itself.
func (s *Service) RunRecounts(ctx context.Context, st *store.Store) {
	watcher := st.Watch(people.RosterKey)
	defer watcher.Stop()
	for page := (relay.Page{Limit: 50}); ; {
		next, err := store.Change(ctx, st, func(tx *store.Tx) (string, error) {
			list := AllPending(tx, page)
			for _, r := range list.Items {
				if now := r.recounted(tx); len(now.Votes) < len(r.Votes) {
					s.save(tx, now)
				}
			}
			return list.Next, nil
		})
		if page.Cursor = next; err != nil && timers.Sleep(ctx, time.Second) || next != "" {
			continue
		}
		select {
		case <-ctx.Done():
			return
		case <-watcher.C:
		}
	}
}
