package relay

import "github.com/coordigent/coordigent/internal/store"

// Page asks for part of a list.
type Page struct {
	Cursor string // the Next of the part before
	Limit  int
}

// List is part of a list. Next is empty on the last part.
type List[T any] struct {
	Items []T
	Next  string
}

// newest reads a page of a log, from its end backwards.
func newest(tx *store.Tx, log store.Log, page Page) (values []string, next string) {
	entries := log.Peek(tx, store.Span{Reverse: true, After: page.Cursor, Limit: page.Limit + 1})
	if len(entries) > page.Limit {
		entries = entries[:page.Limit]
		next = entries[len(entries)-1].Position
	}
	return store.Values(entries), next
}
