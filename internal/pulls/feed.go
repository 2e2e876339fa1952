package pulls

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/coordigent/coordigent/adapters/github"
	"github.com/coordigent/coordigent/internal/store"
)

const (
	// lookLimit leaves time to answer within the ten seconds that GitHub waits.
	lookLimit = 6 * time.Second
	// logsLimit is how long a poll waits for the logs of one branch.
	logsLimit = time.Minute
)

// Feed brings reports to the rules, from the webhook and by polling.
type Feed struct {
	rules *Service
	store *store.Store
	api   *github.Client // nil without a token
	log   *slog.Logger
	// asking is held from a look until its news is stored. GitHub wants one call at a
	// time, and the first of a burst of deliveries then tells of them all.
	asking chan struct{}
}

// Feed returns a feed. api may be nil.
func (s *Service) Feed(st *store.Store, api *github.Client, log *slog.Logger) *Feed {
	return &Feed{rules: s, store: st, api: api, log: log, asking: make(chan struct{}, 1)}
}

// Receive takes a delivery. With a token it first asks for what that lacks, and
// makes do without if GitHub is slow or refuses.
func (f *Feed) Receive(ctx context.Context, r github.Report) error {
	if f.api != nil && len(r.Failures)+len(r.Comments) > 0 {
		limited, cancel := context.WithTimeout(ctx, lookLimit)
		defer cancel()
		if f.wait(limited) {
			defer f.done()
			r = f.complete(limited, r)
		}
	}
	return f.take(ctx, r)
}

func (f *Feed) wait(ctx context.Context) bool {
	select {
	case f.asking <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (f *Feed) done() { <-f.asking }

func (f *Feed) take(ctx context.Context, r github.Report) error {
	return f.store.Update(ctx, func(tx *store.Tx) error { f.rules.take(tx, r); return nil })
}

// preview stores what a report says of branches, and returns what take would tell.
// If the store fails, so will take.
func (f *Feed) preview(ctx context.Context, r github.Report) []*news {
	all, _ := store.Change(ctx, f.store, func(tx *store.Tx) ([]*news, error) {
		learn(tx, r)
		return f.rules.sift(tx, r), nil
	})
	return all
}

// complete looks at each branch that a delivery has news of.
func (f *Feed) complete(ctx context.Context, r github.Report) github.Report {
	r.Pulls = append(r.Pulls, f.unknownPulls(ctx, r.Comments)...)
	for _, n := range f.preview(ctx, r) {
		if !f.api.Serves(n.branch.Repo) {
			continue
		}
		seen, err := f.look(ctx, n.branch, time.Minute)
		f.warn(err)
		if len(seen.Surveyed) > 0 {
			r.Pulls = slices.DeleteFunc(r.Pulls, func(p github.Pull) bool { return p.Source == n.branch })
		}
		r.Pulls, r.Surveyed = append(r.Pulls, seen.Pulls...), append(r.Surveyed, seen.Surveyed...)
		// Jobs go before the workflow that sums them up.
		r.Failures, r.Comments = append(seen.Failures, r.Failures...), append(seen.Comments, r.Comments...)
	}
	f.addLogs(ctx, r)
	return r
}

// unknownPulls asks for the pull requests that comments name only by number.
func (f *Feed) unknownPulls(ctx context.Context, comments []github.Comment) (found []github.Pull) {
	for _, c := range comments {
		known, _ := store.Read(ctx, f.store, func(tx *store.Tx) (bool, error) { return pullSources.Has(tx, digest(c.Repo, c.Number)), nil })
		if known || c.Review != 0 || !f.api.Serves(c.Repo) || !f.rules.config.Commenters.admit(c) {
			continue
		}
		p, err := f.api.Pull(ctx, c.Repo, c.Number)
		if f.warn(err); err == nil {
			found = append(found, p)
		}
	}
	return found
}

// look reports on a branch, less its history. The first look at it goes back as
// far as lag, since an agent may have been on it for that long.
func (f *Feed) look(ctx context.Context, source github.Branch, lag time.Duration) (github.Report, error) {
	since, err := store.Change(ctx, f.store, func(tx *store.Tx) (time.Time, error) {
		b := loadBranch(tx, source)
		if b.Since.IsZero() {
			b.Since = tx.Now().Add(-lag).Truncate(time.Second) // as GitHub's times are
			b.save(tx)
		}
		return b.Since, nil
	})
	if err != nil {
		return github.Report{}, err
	}
	r, err := f.api.Look(ctx, source)
	oldest := time.Now().Add(-lookBack)
	r.Failures = slices.DeleteFunc(r.Failures, func(failure github.Failure) bool { return failure.Ended.Before(oldest) })
	r.Comments = slices.DeleteFunc(r.Comments, func(c github.Comment) bool { return c.At.Before(since) || c.At.Before(oldest) })
	return r, err
}

// addLogs gives the jobs that will be told of their logs, in place.
func (f *Feed) addLogs(ctx context.Context, r github.Report) {
	if len(r.Failures) == 0 {
		return
	}
	for _, n := range f.preview(ctx, r) {
		for _, failure := range n.failures {
			if failure.Job == 0 || !f.api.Serves(failure.Repo) {
				continue
			}
			log, err := f.api.JobLog(ctx, failure.Repo, failure.Job)
			f.warn(err)
			for i, other := range r.Failures {
				if other.ID == failure.ID && log != "" {
					r.Failures[i].Output = log
				}
			}
		}
	}
}

func (f *Feed) warn(err error) {
	if err != nil {
		f.log.Warn("news from GitHub goes out with less detail", "error", err)
	}
}
