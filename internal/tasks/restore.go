package tasks

import (
	"time"

	"github.com/coordigent/coordigent/internal/store"
)

// Restore has each task wait for its next time. The firings that a restored backup
// shows as missed may have taken place, and are not made up.
func (s *Service) Restore(tx *store.Tx) {
	for _, t := range records.All(tx, byName.Range(tx, store.Span{}).Members) {
		t.NextAt = time.Time{}
		s.save(tx, t)
	}
}
