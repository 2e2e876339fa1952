package outbox

import (
	"time"

	"github.com/coordigent/coordigent/internal/store"
)

// Age is how long a chat's oldest job has waited, or 0 if it has none.
func Age[T any](tx *store.Tx, chat string) (age time.Duration) {
	for class := range classCount {
		for _, job := range jobs[T]().All(tx, store.Values(queue(chat, class).Peek(tx, store.Span{Limit: 1}))) {
			age = max(age, tx.Now().Sub(job.QueuedAt))
		}
	}
	return age
}
