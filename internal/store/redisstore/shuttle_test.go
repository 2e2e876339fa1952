package redisstore_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/storetest"
)

func TestCallsThatShareAPipelineKeepTheirOwnOutcomes(t *testing.T) {
	r := storetest.StartRedis(t)
	b := open(t, r.URL)
	foreign := redis.NewClient(&redis.Options{Addr: r.Addr})
	defer foreign.Close()
	must(t, foreign.Set(t.Context(), "{coord}:i:foreign", "text", 0).Err())

	var callers sync.WaitGroup
	for i := range 300 {
		callers.Go(func() {
			key := fmt.Sprint("key", i)
			batch, want := storetest.Writes(storetest.Put(key, key)), error(nil)
			switch i % 3 {
			case 1:
				batch.Records, want = []store.Check{{Name: key, Version: 1}}, store.ErrConflict
			case 2:
				batch.Writes, want = append(batch.Writes, storetest.Append("foreign", "x")), store.ErrUnavailable
			}
			err := b.Commit(t.Context(), batch)
			records, readErr := b.Get(t.Context(), []string{key})
			if !errors.Is(err, want) || readErr != nil || (string(records[0].Value) == key) != (want == nil) {
				t.Errorf("%s: the commit gave %v, want %v; then the read gave %v, %v", key, err, want, records, readErr)
			}
		})
	}
	callers.Wait()
}
