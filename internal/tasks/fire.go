package tasks

import (
	"context"
	"time"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/runs"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
	"github.com/coordigent/coordigent/relay"
)

const (
	due = timers.Queue("task-due")
	// late is how long after its time a firing counts as one that was missed.
	late = time.Minute
)

// runSchedule fires each task that comes due, until ctx ends. The prompt and the
// next timer are one commit, so no crash or second gateway can repeat a firing.
// The next is counted from now, so however many were missed, one is made up.
func (s *Service) runSchedule(ctx context.Context, st *store.Store) {
	due.Run(ctx, st, s.log, func(tx *store.Tx, name string) {
		t, _ := records.Get(tx, name)
		if t.NextAt.IsZero() {
			return
		}
		if tx.Now().Before(t.NextAt) {
			due.Set(tx, t.NextAt, name) // in case this was its timer, and the clock has stepped back
			return
		}
		cause := Scheduled
		if tx.Now().Sub(t.NextAt) > late {
			cause = Missed
		}
		t.NextAt = time.Time{}
		s.fire(tx, t, cause)
	})
}

// fire sends a task's prompt if it can, and records what happened.
func (s *Service) fire(tx *store.Tx, t Task, cause Cause) {
	if t.busy(tx) {
		s.record(tx, t, Firing{Cause: cause, Status: Skipped, Error: "the run before it had not ended"})
		return
	}
	firing, err := s.send(tx, t, cause)
	if err != nil {
		firing = Firing{Cause: cause, Status: Refused, Error: err.Error()}
	}
	s.record(tx, t, firing)
}

// busy reports whether the last prompt still waits, is being run, or is parked.
func (t Task) busy(tx *store.Tx) bool {
	last, _ := t.Last()
	return last.Message != "" && runs.Open(tx, last.Message)
}

func (s *Service) send(tx *store.Tx, t Task, cause Cause) (Firing, error) {
	from, err := s.sender(tx, t)
	if err != nil {
		return Firing{}, err
	}
	m, err := s.relay.Assign(tx, from, t.Skill.Target, t.subject(), t.Skill.Prompt, t.Skill.MaxRuntime)
	if err != nil {
		return Firing{}, err
	}
	taskOfPrompt.Put(tx, m.ID, t.Name)
	return Firing{Cause: cause, Message: m.ID, Thread: m.Thread}, nil
}

// sender returns who sends a task's prompt, if they can reach its target now.
func (s *Service) sender(tx *store.Tx, t Task) (relay.Party, error) {
	owner, ok := people.Get(tx, t.Owner.ID)
	if !ok {
		return relay.Party{}, fault.New(fault.Conflict, "owner_gone", "its owner, %s, is no longer on this gateway; remove the task and create it again", t.Owner.Name)
	}
	target, err := s.relay.FindTarget(tx, t.Skill.Target)
	if err == nil {
		err = relay.RequireWaker(tx, relay.PartyOf(owner.Ref()), target)
	}
	if err != nil || t.Author.ID == "" {
		return relay.PartyOf(owner.Ref()), err
	}
	if err := relay.MayWrite(tx, t.Author, target.Party()); err != nil {
		return relay.Party{}, err
	}
	// A session ends with its terminal, and what it set up is meant to outlast that.
	author, _ := relay.GetAgent(tx, relay.AgentID(t.Author.ID))
	if author.Kind == relay.Session && !author.Live() {
		return relay.PartyOf(owner.Ref()), nil
	}
	return t.Author, author.RequireLive()
}

// Obstacle says why a task would not fire when it is next due, or is "".
func (s *Service) Obstacle(tx *store.Tx, t Task) string {
	if t.State() != Enabled {
		return t.Mistake()
	}
	if _, err := s.sender(tx, t); err != nil {
		return err.Error()
	}
	return ""
}
