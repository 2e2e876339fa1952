package boltstore

import (
	"bytes"
	"context"
	"fmt"

	bolt "go.etcd.io/bbolt"

	"github.com/coordigent/coordigent/internal/store"
)

// Get implements [store.Backend].
func (b *Backend) Get(ctx context.Context, keys []string) ([]store.Record, error) {
	records := make([]store.Record, len(keys))
	err := b.view(ctx, func(t tables) {
		for i, key := range keys {
			records[i] = t.record(key)
			records[i].Value = bytes.Clone(records[i].Value)
		}
	})
	if err != nil {
		return nil, err
	}
	return records, nil
}

// Range implements [store.Backend].
func (b *Backend) Range(ctx context.Context, index string, span store.Span) (store.Page, error) {
	var page store.Page
	err := b.view(ctx, func(t tables) {
		h := t.index(index)
		page = store.Page{Members: scan(t.indexes.Cursor(), index, span), Total: int(h.total), Version: h.version}
	})
	return page, err
}

// view runs read on a snapshot, and returns once that snapshot is on disk, so
// that nobody acts on a commit that a power cut could still take back.
func (b *Backend) view(ctx context.Context, read func(tables)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var seen int64
	err := b.db.View(func(tx *bolt.Tx) error {
		seen = int64(tx.ID())
		read(tablesOf(tx))
		return nil
	})
	if err != nil {
		return fmt.Errorf("%w: %w", store.ErrUnavailable, err)
	}
	if seen > b.synced.Load() {
		b.syncing.RLock()
		defer b.syncing.RUnlock()
	}
	return nil
}

func scan(cursor *bolt.Cursor, index string, span store.Span) []string {
	// The span is the keys from low up to, but without, high. No member holds
	// the byte 0x00 or 0xFF.
	from, to := span.Prefix, span.Prefix+"\xff"
	switch {
	case span.After == "":
	case span.Reverse:
		to = min(to, span.After)
	default:
		from = max(from, span.After+"\x00")
	}
	low, high := memberKey(index, from), memberKey(index, to)

	var key []byte
	step := cursor.Next
	if !span.Reverse {
		key, _ = cursor.Seek(low)
	} else {
		step = cursor.Prev
		if key, _ = cursor.Seek(high); key == nil {
			key, _ = cursor.Last()
		} else {
			key, _ = cursor.Prev()
		}
	}

	var members []string
	for ; bytes.Compare(low, key) <= 0 && bytes.Compare(key, high) < 0; key, _ = step() {
		members = append(members, string(key[len(index)+1:]))
		if len(members) == span.Limit {
			break
		}
	}
	return members
}
