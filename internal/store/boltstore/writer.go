package boltstore

import (
	"context"
	"fmt"

	"github.com/coordigent/coordigent/internal/store"
)

// maxGroup bounds the batches that share a sync, and so the wait of the first.
const maxGroup = 256

// fill is how full a page is left when it splits. Most keys come in order, so the
// default of a half would leave the rest of the page empty for good.
const fill = 0.9

type request struct {
	batch    *store.Batch
	conflict bool
	done     chan error
}

// Commit implements [store.Backend]. Once the writer has taken a batch, ctx no
// longer ends the wait, so a cancelled commit is never an applied one.
func (b *Backend) Commit(ctx context.Context, batch *store.Batch) error {
	if len(batch.Writes) == 0 {
		return b.check(ctx, batch)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	req := &request{batch: batch, done: make(chan error, 1)}
	select {
	case b.queue <- req:
		return <-req.done
	case <-b.closing:
		return fmt.Errorf("%w: it is closed", store.ErrUnavailable)
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (b *Backend) check(ctx context.Context, batch *store.Batch) error {
	holds := false
	if err := b.view(ctx, func(t tables) { holds = t.holds(batch) }); err != nil {
		return err
	}
	if !holds {
		return store.ErrConflict
	}
	return nil
}

// writeLoop commits together the batches that arrived during the last sync. A
// lone writer never waits for company, as it would with bbolt's own Batch.
func (b *Backend) writeLoop() {
	for {
		select {
		case <-b.closing:
			return
		case first := <-b.queue:
			group := b.gather(first)
			err := b.write(group)
			for _, req := range group {
				switch {
				case err != nil:
					req.done <- fmt.Errorf("%w: cannot write %s: %w; check the disk and its free space", store.ErrUnavailable, b.db.Path(), err)
				case req.conflict:
					req.done <- store.ErrConflict
				default:
					req.done <- nil
				}
			}
		}
	}
}

func (b *Backend) gather(first *request) []*request {
	group := []*request{first}
	for len(group) < maxGroup {
		select {
		case req := <-b.queue:
			group = append(group, req)
		default:
			return group
		}
	}
	return group
}

// write applies the batches whose checks pass, each seeing those before it.
func (b *Backend) write(group []*request) error {
	tx, err := b.db.Begin(true)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after Commit

	t, dirty := tablesOf(tx), false
	t.heads = map[string]head{}
	t.records.FillPercent, t.indexes.FillPercent = fill, fill
	for _, req := range group {
		if req.conflict = !t.holds(req.batch); req.conflict {
			continue
		}
		if err := t.apply(req.batch.Writes); err != nil {
			return err
		}
		dirty = true
	}
	if !dirty {
		return nil
	}
	if err := t.storeHeads(); err != nil {
		return err
	}

	id := int64(tx.ID())
	b.syncing.Lock()
	defer b.syncing.Unlock()
	if err := tx.Commit(); err != nil {
		return err
	}
	b.synced.Store(id)
	return nil
}
