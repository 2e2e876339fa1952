package redisstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/coordigent/coordigent/internal/store"
)

const (
	dumpPage = 500
	// journalLife is how long the journal outlasts a dump that was killed.
	journalLife = 30 * time.Second
)

var startJournal = redis.NewScript(`
if redis.call('EXISTS', KEYS[1]) == 1 then return 0 end
redis.call('RPUSH', KEYS[1], ARGV[1])
return redis.call('EXPIRE', KEYS[1], ARGV[2])`)

// dump is one Dump. It keeps to one connection, so that a failover fails it.
type dump struct {
	*Backend

	conn *redis.Conn
	id   string
	emit func(store.Write) error
}

// Dump implements [store.Backend], and never holds Redis up. Each key is read as it
// happens to be, while commits copy their writes into a journal; those come last,
// and bring every key to the same moment.
func (b *Backend) Dump(ctx context.Context, emit func(store.Write) error) (commit uint64, err error) {
	d := dump{b, b.client.Conn(), rand.Text(), emit}
	defer d.conn.Close()
	started, err := startJournal.Eval(ctx, d.conn, []string{b.keys.journal}, d.id, int(journalLife.Seconds())).Bool()
	if err != nil {
		return 0, b.unavailable(err)
	} else if !started {
		return 0, fmt.Errorf("another backup of %s is under way; if it was killed, try again in %s", b.name, journalLife)
	}
	defer func() {
		if ctx := context.WithoutCancel(ctx); d.checkJournal(ctx) == nil {
			d.conn.Unlink(ctx, b.keys.journal) // or it expires
		}
	}()
	for _, step := range []func(context.Context) error{d.records, d.indexes, d.journal, d.checkJournal} {
		if err := step(ctx); err != nil {
			return 0, err
		}
	}
	if commit, err = d.conn.HGet(ctx, b.keys.meta, "commit").Uint64(); err != nil && !errors.Is(err, redis.Nil) {
		return 0, b.unavailable(err)
	}
	return commit, nil
}

// checkJournal renews the journal, if it is still this dump's.
func (d dump) checkJournal(ctx context.Context) error {
	id, err := d.conn.LIndex(ctx, d.keys.journal, 0).Result()
	if err == nil && id == d.id {
		err = d.conn.Expire(ctx, d.keys.journal, journalLife).Err()
	} else if err == nil || errors.Is(err, redis.Nil) {
		err = errors.New("the journal of the backup has expired or been evicted")
	}
	if err != nil {
		return d.unavailable(err)
	}
	return nil
}

// scan visits, a page at a time, at least the keys that have a prefix throughout.
func (d dump) scan(ctx context.Context, prefix string, visit func(keys []string) error) error {
	pattern := strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`).Replace(prefix) + "*"
	for cursor := uint64(0); ; {
		keys, next, err := d.conn.Scan(ctx, cursor, pattern, dumpPage).Result()
		if err != nil {
			return d.unavailable(err)
		}
		if err = d.checkJournal(ctx); err == nil && len(keys) > 0 {
			err = visit(keys)
		}
		if cursor = next; err != nil || next == 0 {
			return err
		}
	}
}

func (d dump) records(ctx context.Context) error {
	return d.scan(ctx, d.keys.record, func(keys []string) error {
		values, err := d.conn.MGet(ctx, keys...).Result()
		if err != nil {
			return d.unavailable(err)
		}
		for i, value := range values {
			record, err := optionalRecord(value)
			if err == nil && record.Version != 0 {
				err = d.emit(store.Write{Op: store.OpPut, Name: keys[i][len(d.keys.record):], Value: record.Value})
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (d dump) indexes(ctx context.Context) error {
	return d.scan(ctx, d.keys.index, func(keys []string) error {
		after := map[string]string{} // of those not yet read to their end
		for _, key := range keys {
			after[key] = ""
		}
		for len(after) > 0 {
			if err := d.members(ctx, after); err != nil {
				return err
			}
		}
		return nil
	})
}

// members emits the next page of each index, and moves after on.
func (d dump) members(ctx context.Context, after map[string]string) error {
	pipe, pages := d.conn.Pipeline(), map[string]*redis.StringSliceCmd{}
	for key, member := range after {
		pages[key] = pipe.ZRangeByLex(ctx, key, bounds(store.Span{After: member, Limit: dumpPage}))
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return d.unavailable(err)
	}
	for key, page := range pages {
		for _, member := range page.Val() {
			if err := d.emit(store.Write{Op: store.OpAdd, Name: key[len(d.keys.index):], Value: []byte(member)}); err != nil {
				return err
			}
			after[key] = member
		}
		if len(page.Val()) < dumpPage {
			delete(after, key)
		}
	}
	return d.checkJournal(ctx)
}

// journal emits the writes up to now, which is between two commits.
func (d dump) journal(ctx context.Context) error {
	end, err := d.conn.LLen(ctx, d.keys.journal).Result()
	for at := int64(1); at < end && err == nil; at += dumpPage {
		var entries []string
		entries, err = d.conn.LRange(ctx, d.keys.journal, at, min(at+dumpPage, end)-1).Result()
		for _, entry := range entries {
			key, value, _ := strings.Cut(entry[1:], "\x00")
			// The prefixes of records and of indexes are equally long.
			if err := d.emit(store.Write{Op: store.Op(entry[0]), Name: key[len(d.keys.record):], Value: []byte(value)}); err != nil {
				return err
			}
		}
	}
	if err != nil {
		return d.unavailable(err)
	}
	return nil
}

var advance = redis.NewScript(`
if tonumber(redis.call('HGET', KEYS[1], 'commit') or 0) < tonumber(ARGV[1]) then redis.call('HSET', KEYS[1], 'commit', ARGV[1]) end
return 1`)

// Advance implements [store.Backend].
func (b *Backend) Advance(ctx context.Context, commit uint64) error {
	return b.call(ctx, func(ctx context.Context) error {
		return advance.Run(ctx, b.client, []string{b.keys.meta}, commit).Err()
	})
}

// Others counts the other processes that have the store open.
func (b *Backend) Others(ctx context.Context) (n int, err error) {
	err = b.call(ctx, func(ctx context.Context) error {
		listeners, err := b.client.PubSubNumSub(ctx, b.keys.channel).Result()
		n = int(listeners[b.keys.channel]) - 1
		return err
	})
	return n, err
}
