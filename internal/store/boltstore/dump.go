package boltstore

import (
	"bytes"
	"cmp"
	"context"

	bolt "go.etcd.io/bbolt"

	"github.com/coordigent/coordigent/internal/store"
)

// Dump implements [store.Backend]. A commit that must grow the file waits for it.
func (b *Backend) Dump(ctx context.Context, emit func(store.Write) error) (commit uint64, failure error) {
	err := b.view(ctx, func(t tables) {
		commit = t.meta.Sequence()
		failure = t.records.ForEach(func(key, data []byte) error {
			return cmp.Or(ctx.Err(), emit(store.Write{Op: store.OpPut, Name: string(key), Value: bytes.Clone(data[numberLen:])}))
		})
		if failure == nil {
			failure = t.indexes.ForEach(func(key, _ []byte) error {
				index, member, _ := bytes.Cut(key, []byte{0})
				if string(member) == headMember {
					return nil
				}
				return cmp.Or(ctx.Err(), emit(store.Write{Op: store.OpAdd, Name: string(index), Value: bytes.Clone(member)}))
			})
		}
	})
	return commit, cmp.Or(err, failure)
}

// Advance implements [store.Backend].
func (b *Backend) Advance(_ context.Context, commit uint64) error {
	return b.db.Update(func(tx *bolt.Tx) error {
		meta := tablesOf(tx).meta
		return meta.SetSequence(max(meta.Sequence(), commit))
	})
}
