package store

import (
	"context"
	"errors"
	"sync/atomic"
)

// Counts are of the calls that a Store has made to its back end. On Redis, each is a
// round trip to wait for, though calls at one moment may share it.
type Counts struct {
	Reads     atomic.Uint64 // and checks that write nothing
	Commits   atomic.Uint64
	Conflicts atomic.Uint64 // of either
}

// Counts returns the running counts.
func (s *Store) Counts() *Counts { return &s.counts }

type counting struct {
	Backend

	counts *Counts
}

func (c counting) Get(ctx context.Context, keys []string) ([]Record, error) {
	c.counts.Reads.Add(1)
	return c.Backend.Get(ctx, keys)
}

func (c counting) Range(ctx context.Context, index string, span Span) (Page, error) {
	c.counts.Reads.Add(1)
	return c.Backend.Range(ctx, index, span)
}

func (c counting) Commit(ctx context.Context, batch *Batch) error {
	if len(batch.Writes) == 0 {
		c.counts.Reads.Add(1)
	} else {
		c.counts.Commits.Add(1)
	}
	err := c.Backend.Commit(ctx, batch)
	if errors.Is(err, ErrConflict) {
		c.counts.Conflicts.Add(1)
	}
	return err
}
