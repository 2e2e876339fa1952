package audit

import (
	"slices"
	"strings"
	"time"

	"github.com/coordigent/coordigent/internal/store"
)

// maxScanned bounds the work of one page, which may so come back short or empty.
const maxScanned = 20_000

// Filter selects entries. Its zero value selects all.
type Filter struct {
	Kind               string // a kind, or its noun alone
	By, Agent, Request string
	Since, Until       time.Time
	// Reader, unless it is empty, is the id of a person who sees only what they did
	// and what concerns their agents.
	Reader string
}

func (f Filter) matches(e Entry) bool {
	is := func(want, got string) bool { return want == "" || want == got }
	noun, _, _ := strings.Cut(e.Kind, ".")
	return (is(f.Kind, e.Kind) || f.Kind == noun) && is(f.By, e.By) && is(f.Agent, e.Agent) && is(f.Request, e.Request) &&
		!e.At.Before(f.Since) && (f.Until.IsZero() || e.At.Before(f.Until)) && (is(f.Reader, e.ByID) || f.Reader == e.OwnerID)
}

// List returns up to limit sealed entries that follow the one numbered after, and
// the number to go on from, which is 0 at the end.
func List(tx *store.Tx, f Filter, after uint64, limit int) (found []Entry, next uint64) {
	extent := ExtentOf(tx)
	from := max(after, extent.Trimmed)
	for at := from; at < extent.Last.Seq; at += batch {
		if at-from >= maxScanned {
			return found, at
		}
		for _, e := range span(tx, at+1, min(at+batch, extent.Last.Seq)) {
			if !f.matches(e) {
				continue
			}
			if len(found) == limit {
				return found, max(at, found[limit-1].Seq)
			}
			found = append(found, e)
		}
	}
	return found, 0
}

// Latest is List backwards: it returns entries from before the one numbered before,
// or from the end if that is 0.
func Latest(tx *store.Tx, f Filter, before uint64, limit int) (found []Entry, next uint64) {
	extent := ExtentOf(tx)
	from := min(before-1, extent.Last.Seq) // 0 wraps around
	for at, step := from, uint64(limit+1); at > extent.Trimmed; at, step = at-step, batch {
		if from-at >= maxScanned {
			return found, at + 1
		}
		step = min(step, at-extent.Trimmed)
		for _, e := range slices.Backward(span(tx, at-step+1, at)) {
			if !f.matches(e) {
				continue
			}
			if len(found) == limit {
				return found, e.Seq + 1
			}
			found = append(found, e)
		}
	}
	return found, 0
}
