package pulls

import (
	"time"

	"github.com/coordigent/coordigent/adapters/github"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
)

const (
	// lookBack is the age of the oldest thing that polling passes on.
	lookBack = 7 * 24 * time.Hour
	// remembered is longer than that, and than GitHub offers to redeliver.
	remembered = 30 * 24 * time.Hour
)

// told holds what has been passed on, by its own identity and not its delivery's.
// For a group of jobs, the time is when the last that was told of ended.
const told = store.Table[string, time.Time]("pull-told")

// marks is what one report adds to told.
type marks map[string]time.Time

func failureID(source github.Branch, f github.Failure) string { return digest(source, f.Repo, f.ID) }

func commentID(c github.Comment) string { return digest(c.Repo, c.ID) }

func groupID(source github.Branch, f github.Failure, group string, kind github.FailureKind) string {
	return digest(source, f.Repo, f.Commit, group, kind)
}

// prefetchMarks saves a trip to the store for each comment of a long discussion.
func prefetchMarks(tx *store.Tx, r github.Report) {
	keys := make([]string, len(r.Comments))
	for i, c := range r.Comments {
		keys[i] = told.Key(commentID(c))
	}
	tx.Prefetch(keys...)
}

func (m marks) get(tx *store.Tx, id string) (time.Time, bool) {
	if at, found := m[id]; found {
		return at, true
	}
	return told.Get(tx, id)
}

func (m marks) commentIsNew(tx *store.Tx, c github.Comment) bool {
	_, known := m.get(tx, commentID(c))
	m[commentID(c)] = c.At
	return !known
}

// failureIsNew takes a workflow and its jobs for one failure, whichever comes
// first. Their times tell one attempt from the next.
func (m marks) failureIsNew(tx *store.Tx, source github.Branch, f github.Failure) bool {
	if _, known := m.get(tx, failureID(source, f)); known {
		return false
	}
	for _, group := range f.Groups {
		job, jobTold := m.get(tx, groupID(source, f, group, github.Check))
		whole, wholeTold := m.get(tx, groupID(source, f, group, github.Workflow))
		if f.Kind == github.Workflow && jobTold && !job.Before(f.Started) || f.Kind == github.Check && wholeTold && !f.Ended.After(whole) {
			return false
		}
	}
	m.addFailure(tx, source, f)
	return true
}

func (m marks) addFailure(tx *store.Tx, source github.Branch, f github.Failure) {
	m[failureID(source, f)] = f.Ended
	for _, group := range f.Groups {
		id := groupID(source, f, group, f.Kind)
		if ended, known := m.get(tx, id); !known || f.Ended.After(ended) {
			m[id] = f.Ended
		}
	}
}

// spend makes sure that the news is not told again.
func (n *news) spend(tx *store.Tx) {
	spent := marks{}
	for _, f := range n.failures {
		spent.addFailure(tx, n.branch, f)
	}
	for _, c := range n.comments {
		spent[commentID(c)] = c.At
	}
	for id, at := range spent {
		told.Put(tx, id, at)
		timers.Forget(tx, told.Key(id), remembered)
	}
}
