package redisstore

import (
	"context"

	"github.com/redis/go-redis/v9"

	"github.com/coordigent/coordigent/internal/store"
)

// Get implements [store.Backend].
func (b *Backend) Get(ctx context.Context, keys []string) ([]store.Record, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	names := make([]string, len(keys))
	for i, key := range keys {
		names[i] = b.keys.record + key
	}
	records := make([]store.Record, len(keys))
	err := b.call(ctx, func(ctx context.Context) error {
		return b.readConfirmed(ctx, func(exec executor) (newest uint64, err error) {
			var values *redis.SliceCmd
			if err := exec(func(pipe redis.Pipeliner) { values = pipe.MGet(ctx, names...) }); err != nil {
				return 0, err
			}
			for i, value := range values.Val() {
				if records[i], err = optionalRecord(value); err != nil {
					return 0, err
				}
				newest = max(newest, records[i].Version)
			}
			return newest, nil
		})
	})
	if err != nil {
		return nil, err
	}
	return records, nil
}

// Range implements [store.Backend].
func (b *Backend) Range(ctx context.Context, index string, span store.Span) (store.Page, error) {
	var page store.Page
	err := b.call(ctx, func(ctx context.Context) error {
		return b.readConfirmed(ctx, func(exec executor) (_ uint64, err error) {
			for torn := true; torn && err == nil; {
				page, torn, err = b.readPage(ctx, exec, b.keys.index+index, span)
			}
			return page.Version, err
		})
	})
	return page, err
}

// readPage reads the version on both sides of the members, in one pipeline. A
// commit rarely falls inside it, as Redis runs what arrives together in one go.
// MULTI would rule that out, but a full Redis refuses it even for reads.
func (b *Backend) readPage(ctx context.Context, exec executor, key string, span store.Span) (page store.Page, torn bool, err error) {
	var (
		before, after *redis.SliceCmd
		members       *redis.StringSliceCmd
		total         *redis.IntCmd
	)
	err = exec(func(pipe redis.Pipeliner) {
		rangeByLex := pipe.ZRangeByLex
		if span.Reverse {
			rangeByLex = pipe.ZRevRangeByLex
		}
		before = pipe.HMGet(ctx, b.keys.versions, key)
		members = rangeByLex(ctx, key, bounds(span))
		total = pipe.ZCard(ctx, key)
		after = pipe.HMGet(ctx, b.keys.versions, key)
	})
	if err != nil {
		return page, false, err
	}
	head, err := optionalRecord(before.Val()[0])
	if err != nil || head.Version == 0 {
		return page, false, err
	}
	page = store.Page{Members: members.Val(), Total: int(total.Val()), Version: head.Version}
	return page, before.Val()[0] != after.Val()[0], nil
}

// bounds relies on no member holding the byte 0x00 or 0xFF.
func bounds(span store.Span) *redis.ZRangeBy {
	from, to := span.Prefix, span.Prefix+"\xff"
	switch {
	case span.After == "":
	case span.Reverse:
		to = min(to, span.After)
	default:
		from = max(from, span.After+"\x00")
	}
	return &redis.ZRangeBy{Min: "[" + from, Max: "(" + to, Count: int64(span.Limit)}
}

// optionalRecord reads one element of a reply, which is nil for an absent key.
func optionalRecord(value any) (store.Record, error) {
	data, ok := value.(string)
	if !ok {
		return store.Record{}, nil
	}
	return parseRecord(data)
}
