// Package tasks gives agents a prompt on a schedule, or on demand.
//
// The store holds the truth: a task is the text of its SKILL.md, an owner and a
// history, and [Service] changes it as functions of a transaction. A [Folder]
// keeps one gateway's files and the store in step.
package tasks

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"log/slog"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/events"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/skill"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

const maxTasks = 1000

// State says whether a task fires.
type State string

// The states of a task.
const (
	Enabled  State = "enabled"
	Disabled State = "disabled" // it runs only on demand
	Pending  State = "pending"  // an agent made it, and no person has approved it yet
	Broken   State = "broken"   // its file has a mistake
)

// Task is a stored task.
type Task struct {
	Name    string      `json:"name"`
	Source  []byte      `json:"source,omitempty"`  // its file, as last read
	Version string      `json:"version"`           // changes whenever its file does
	Skill   skill.Skill `json:"skill"`             // what its file last said without a mistake
	Problem string      `json:"problem,omitempty"` // the mistake in its file

	Owner people.Ref `json:"owner"`
	// ByAgent says that an agent made it. Author is that agent, unless it was a
	// coding client that the gateway does not know.
	ByAgent bool        `json:"by_agent,omitempty"`
	Author  relay.Party `json:"author,omitzero"`
	Asked   Asked       `json:"asked,omitzero"`

	CreatedAt time.Time `json:"created_at"`
	NextAt    time.Time `json:"next_at,omitzero"`
	History   []Firing  `json:"history,omitempty"` // newest first
}

// State says whether the task fires.
func (t Task) State() State {
	switch {
	case t.Problem != "":
		return Broken
	case t.Asked.To == create:
		return Pending
	case t.Skill.Enabled:
		return Enabled
	}
	return Disabled
}

// withSource returns the task with new text for its file.
func (t Task) withSource(source []byte) Task {
	t.Source, t.Version, t.Problem = source, digest(source), ""
	s, err := skill.Parse(source, t.Name)
	switch {
	case err != nil:
		t.Problem = err.Error()
	case s.Target == "":
		t.Problem = "line 1: the header names no agent to run the task; add `target: AGENT`"
	default:
		t.Skill = s
	}
	return t
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

// Service applies the rules.
type Service struct {
	relay     *relay.Relay
	approvals *approvals.Service
	log       *slog.Logger
}

// New returns a service that fires through r, and puts what agents want to a.
// Tell it of runs with [Service.RunEnded].
func New(r *relay.Relay, a *approvals.Service, log *slog.Logger) *Service {
	s := &Service{relay: r, approvals: a, log: log}
	a.OnChange(s.requestChanged, func(r approvals.Request) string { return taskOfRequest.Key(r.ID) })
	return s
}

const (
	records = store.Table[string, Task]("task")
	byName  = store.Index("tasks")
	// filed has "name/version" of each task that should have a file. One that waits
	// for approval has none, or a gateway that found the file with an empty store
	// would take it for the admin's.
	filed = store.Index("tasks-filed")
)

func (t Task) filedAs() string {
	if t.Name == "" || t.State() == Pending {
		return ""
	}
	return t.Name + "/" + t.Version
}

// save is the one way in which a task changes. A firing that is due stays due
// unless the schedule changes.
func (s *Service) save(tx *store.Tx, t Task) Task {
	before, existed := records.Get(tx, t.Name)
	if !existed {
		t.CreatedAt = tx.Now()
		byName.Add(tx, t.Name)
	}
	if t.Asked.Version != t.Version {
		t.Asked = Asked{}
	}
	if t.State() != Enabled {
		t.NextAt = time.Time{}
	} else if t.NextAt.IsZero() || t.Skill.Cron != before.Skill.Cron || t.Skill.Zone() != before.Skill.Zone() {
		schedule, _ := t.Skill.Schedule() // it has been parsed
		if t.NextAt = schedule.Next(tx.Now()); !t.NextAt.IsZero() {
			due.Set(tx, t.NextAt, t.Name)
		}
	}
	records.Put(tx, t.Name, t)
	s.replaced(tx, before, t)
	return t
}

func (s *Service) delete(tx *store.Tx, t Task) {
	records.Delete(tx, t.Name)
	byName.Remove(tx, t.Name)
	s.replaced(tx, t, Task{})
}

// replaced updates whatever points at a task.
func (s *Service) replaced(tx *store.Tx, before, after Task) {
	events.Publish(tx, events.TasksChanged, string(cmp.Or(after.Owner.ID, before.Owner.ID)))
	if was, is := before.filedAs(), after.filedAs(); was != is {
		if was != "" {
			filed.Remove(tx, was)
		}
		if is != "" {
			filed.Add(tx, is)
		}
	}
	forgetPrompts(tx, before.History, after.History)
	if before.Asked.Request != "" && before.Asked != after.Asked {
		s.withdraw(tx, before)
	}
}

// subject is what the task's threads are called.
func (t Task) subject() string { return "Task: " + cmp.Or(t.Skill.DisplayName, t.Name) }

// Path is where a task's file lies, within COORD_HOME.
func Path(name string) string { return folderName + "/" + name + "/" + skill.FileName }
