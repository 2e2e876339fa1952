// Package storetest gives tests real stores, and holds the suite that every
// back end must pass.
package storetest

import (
	"path/filepath"
	"testing"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/boltstore"
)

// Embedded returns an empty store in a temporary file, closed when the test
// ends. It works inside a synctest bubble.
func Embedded(tb testing.TB) *store.Store {
	tb.Helper()
	backend, err := boltstore.Open(filepath.Join(tb.TempDir(), "store.db"))
	if err != nil {
		tb.Fatal(err)
	}
	s := store.New(backend)
	tb.Cleanup(func() {
		if err := s.Close(); err != nil {
			tb.Errorf("closing the store: %v", err)
		}
	})
	return s
}
