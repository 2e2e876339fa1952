package redisstore_test

import (
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/storetest"
)

// deaf is a back end whose notices have yet to arrive.
type deaf struct{ store.Backend }

func (deaf) Watch(func([]string)) {}

// A Redis that is flushed, or loses its last commits, gives out their versions again.
func TestAGuessIsNotTrustedForItsVersionAlone(t *testing.T) {
	const verdicts = store.Table[string, string]("verdict")
	for name, use := range map[string]func(*store.Tx, string){
		"answer": func(*store.Tx, string) {},
		"write":  func(tx *store.Tx, verdict string) { verdicts.Put(tx, "copy", verdict) },
	} {
		t.Run(name, func(t *testing.T) {
			r := storetest.StartRedis(t)
			s, other := store.New(deaf{open(t, r.URL)}), open(t, r.URL)
			storetest.Commit(t, other, storetest.Put(verdicts.Key("a"), `"approved"`))
			must(t, s.Update(t.Context(), func(tx *store.Tx) error { verdicts.Has(tx, "a"); return nil }))

			admin := redis.NewClient(&redis.Options{Addr: r.Addr})
			defer admin.Close()
			must(t, admin.FlushAll(t.Context()).Err())
			storetest.Commit(t, other, storetest.Put(verdicts.Key("a"), `"rejected"`))

			got, err := store.Change(t.Context(), s, func(tx *store.Tx) (string, error) {
				verdict, _ := verdicts.Get(tx, "a")
				use(tx, verdict)
				return verdict, nil
			})
			if got != "rejected" || err != nil {
				t.Errorf("it acted on %q (%v)", got, err)
			}
		})
	}
}
