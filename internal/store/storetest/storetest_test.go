package storetest_test

import (
	"testing"
	"testing/synctest"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/storetest"
)

func TestEmbeddedWorksInABubble(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const notes store.Table[string, string] = "note"
		s := storetest.Embedded(t)
		err := s.Update(t.Context(), func(tx *store.Tx) error {
			notes.Put(tx, "a", "hello")
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		synctest.Wait() // returns only if the writer blocks durably
		got, err := store.Read(t.Context(), s, func(tx *store.Tx) (string, error) {
			note, _ := notes.Get(tx, "a")
			return note, nil
		})
		if err != nil || got != "hello" {
			t.Fatalf("read %q, %v", got, err)
		}
	})
}
