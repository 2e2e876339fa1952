package tasks

import (
	"slices"
	"time"

	"github.com/coordigent/coordigent/internal/runs"
	"github.com/coordigent/coordigent/internal/safetext"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

const maxHistory = 10

// Cause is why a task fired.
type Cause string

// The causes of a firing.
const (
	Scheduled Cause = "schedule"
	Missed    Cause = "missed" // its time passed while no gateway ran
	Manual    Cause = "manual"
)

// Status is what came of a firing: one of those below, a runs.Status, or the
// relay.Status of a prompt that no run has reported on.
type Status string

// The statuses that are this package's own.
const (
	Running Status = "running"
	Skipped Status = "skipped" // the run before it had not ended
	Refused Status = "refused" // the prompt could not be sent
)

// Firing is one time at which a task came due, or a row of them at which nothing
// was sent for the same reason.
type Firing struct {
	At      time.Time       `json:"at"` // the last of the row
	Count   int             `json:"count"`
	Cause   Cause           `json:"cause"`
	Status  Status          `json:"status,omitempty"` // see Task.Current
	Message relay.MessageID `json:"message,omitempty"`
	Thread  relay.ThreadID  `json:"thread,omitempty"`
	Summary string          `json:"summary,omitempty"`
	Error   string          `json:"error,omitempty"`
}

const taskOfPrompt = store.Table[relay.MessageID, string]("task-prompt")

// record adds a firing to the history. Repeats share one entry, so that a long
// run is never pushed out by the firings that it causes to be skipped.
func (s *Service) record(tx *store.Tx, t Task, f Firing) Task {
	f.At, f.Count = tx.Now(), 1
	older := t.History
	if len(older) > 0 && f.Message == "" && older[0].Status == f.Status && older[0].Error == f.Error {
		f.Count, older = older[0].Count+1, older[1:]
	} else {
		tx.OnCommit(func() { s.logFiring(t.Name, f) })
	}
	t.History = append([]Firing{f}, older[:min(len(older), maxHistory-1)]...)
	return s.save(tx, t)
}

func (s *Service) logFiring(name string, f Firing) {
	if f.Message == "" {
		s.log.Warn("a task did not fire", "task", name, "status", f.Status, "error", safetext.Mask(f.Error))
		return
	}
	s.log.Info("a task fired", "task", name, "cause", f.Cause, "thread", f.Thread)
}

func forgetPrompts(tx *store.Tx, before, after []Firing) {
	for _, old := range before {
		if old.Message != "" && !slices.ContainsFunc(after, func(f Firing) bool { return f.Message == old.Message }) {
			taskOfPrompt.Delete(tx, old.Message)
		}
	}
}

// RunEnded records how a run went, if a task began it.
func (s *Service) RunEnded(tx *store.Tx, r runs.Run) {
	name, ok := taskOfPrompt.Get(tx, r.Origin)
	if !ok {
		return
	}
	t, _ := records.Get(tx, name)
	for i := range t.History {
		if f := &t.History[i]; f.Message == r.Origin {
			f.Status, f.Summary, f.Error = Status(r.Status), r.Summary, r.Error
		}
	}
	s.save(tx, t)
}

// Last returns the latest firing that was not skipped.
func (t Task) Last() (Firing, bool) {
	if i := slices.IndexFunc(t.History, func(f Firing) bool { return f.Status != Skipped }); i >= 0 {
		return t.History[i], true
	}
	return Firing{}, false
}

// Current returns the task with a status on each firing that no run has reported
// on. It is for showing, and not for storing.
func (t Task) Current(tx *store.Tx) Task {
	t.History = slices.Clone(t.History)
	for i, f := range t.History {
		if f.Status != "" {
			continue
		}
		for _, m := range relay.LoadMessages(tx, string(f.Message)) {
			status := m.Status(tx.Now())
			if t.History[i].Status = Status(status); status == relay.Delivered && runs.Open(tx, m.ID) {
				t.History[i].Status = Running
			}
		}
	}
	return t
}
