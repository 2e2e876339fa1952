package redisstore

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/coordigent/coordigent/internal/store"
)

//go:embed commit.lua
var commitSource string

var commitScript = redis.NewScript(commitSource)

// Commit implements [store.Backend]. Once a batch is sent, ctx no longer ends
// the wait, so a cancelled commit is never an applied one.
func (b *Backend) Commit(ctx context.Context, batch *store.Batch) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	b.closing.RLock()
	defer b.closing.RUnlock()

	keys, args := b.encode(batch)
	var outcome string
	err := b.call(context.WithoutCancel(ctx), func(ctx context.Context) (err error) {
		outcome, err = b.runCommit(ctx, len(batch.Writes) > 0, keys, args)
		return err
	})
	if err != nil {
		return err
	}
	switch outcome {
	case "applied":
		return nil
	case "conflict":
		return store.ErrConflict
	case "newer":
		return b.newerFormat()
	}
	return b.unavailable(fmt.Errorf("unexpected answer %.40q", outcome))
}

// runCommit runs the script and, if it may write, waits for the replicas.
func (b *Backend) runCommit(ctx context.Context, writes bool, keys []string, args []any) (string, error) {
	needed, err := b.replicasNeeded(ctx)
	if err != nil {
		return "", err
	}
	send := b.writes.send
	if !writes {
		send = b.reads.send
	} else if needed > 0 {
		send = func(ctx context.Context, queue func(redis.Pipeliner)) error { return b.confirm(ctx, needed, queue) }
	}
	var outcome *redis.Cmd
	err = send(ctx, func(pipe redis.Pipeliner) { outcome = commitScript.EvalSha(ctx, pipe, keys, args...) })
	if redis.HasErrorPrefix(err, "NOSCRIPT") {
		err = send(ctx, func(pipe redis.Pipeliner) { outcome = commitScript.Eval(ctx, pipe, keys, args...) })
	}
	if err != nil {
		return "", err
	}
	return outcome.Text()
}

// encode lays a batch out as commit.lua expects it, under a new id.
func (b *Backend) encode(batch *store.Batch) (keys []string, args []any) {
	checks := len(batch.Records) + len(batch.Indexes)
	id := b.origin + strconv.FormatUint(b.commits.Add(1), 36)

	keys = append(make([]string, 0, 4+checks+len(batch.Writes)), b.keys.meta, b.keys.versions, b.keys.receipts, b.keys.journal)
	args = append(make([]any, 0, 6+checks+2*len(batch.Writes)),
		store.Format, id, b.keys.channel, b.notice(batch.Writes), len(batch.Records), len(batch.Indexes))
	for _, check := range batch.Records {
		keys, args = append(keys, b.keys.record+check.Name), append(args, formatVersion(check.Version)+string(check.Value))
	}
	for _, check := range batch.Indexes {
		keys, args = append(keys, b.keys.index+check.Name), append(args, formatVersion(check.Version))
	}
	for _, write := range batch.Writes {
		space := b.keys.index
		if write.Op == store.OpPut || write.Op == store.OpDelete {
			space = b.keys.record
		}
		keys, args = append(keys, space+write.Name), append(args, string(write.Op), write.Value)
	}
	return keys, args
}

// notice is what other processes hear of writes.
func (b *Backend) notice(writes []store.Write) string {
	names := make([]string, len(writes))
	for i, write := range writes {
		names[i] = write.Name
	}
	slices.Sort(names)
	return b.origin + "\x00" + strings.Join(slices.Compact(names), "\x00")
}
