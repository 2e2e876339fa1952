package tasks

import (
	"cmp"
	"slices"
	"time"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/skill"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// mayBeAgent reports whether the caller is not known to be a person.
func mayBeAgent(caller people.Caller) bool { return caller.Agent != "" || caller.Shell != "" }

// openTo reports whether the caller may see and handle the task: an agent only
// what it made, a person their own and their agents', and the admin all.
func (t Task) openTo(caller people.Caller) bool {
	if mayBeAgent(caller) {
		return t.ByAgent && t.Author.ID == caller.Agent && t.Owner.ID == caller.Person.ID
	}
	return t.Owner.ID == caller.Person.ID || caller.Person.Admin
}

// NewsFor reports whether the caller may hear that a task of owner's has changed.
func NewsFor(caller people.Caller, owner people.ID) bool {
	return owner == caller.Person.ID || caller.Person.Admin && !mayBeAgent(caller)
}

// notOwner refuses the admin, who can stop anybody's task but wake nobody's agent.
func (t Task) notOwner(what string) error {
	return fault.New(fault.Forbidden, "not_owner", "task %s is %s's, and only they can %s", t.Name, t.Owner.Name, what)
}

// ShownTo returns the task without what belongs to its private threads, unless it
// is the caller's own.
func (t Task) ShownTo(caller people.Caller) Task {
	if t.Owner.ID != caller.Person.ID {
		t.Skill.Prompt, t.History = "", slices.Clone(t.History)
		for i := range t.History {
			t.History[i].Summary, t.History[i].Error = "", ""
		}
	}
	return t
}

// Get returns a task that is open to the caller.
func Get(tx *store.Tx, caller people.Caller, name string) (Task, error) {
	t, ok := records.Get(tx, name)
	if !ok || !t.openTo(caller) {
		return Task{}, fault.New(fault.NotFound, "task_not_found", "you have no task %.70q; `coord task list` shows yours", name)
	}
	return t, nil
}

// List returns the tasks that Get would, by name.
func List(tx *store.Tx, caller people.Caller, page relay.Page) relay.List[Task] {
	var list relay.List[Task]
	for _, t := range records.All(tx, byName.Peek(tx, store.Span{After: page.Cursor}).Members) {
		if !t.openTo(caller) {
			continue
		}
		if len(list.Items) == page.Limit {
			list.Next = list.Items[page.Limit-1].Name
			break
		}
		list.Items = append(list.Items, t)
	}
	return list
}

// Create stores a new task of the caller's. An agent's waits for approval.
func (s *Service) Create(tx *store.Tx, caller people.Caller, spec skill.Skill) (Task, error) {
	if _, err := skill.Format(spec); err != nil {
		return Task{}, invalid(err)
	}
	if records.Has(tx, spec.Name) {
		return Task{}, fault.New(fault.Conflict, "name_taken", "there is already a task %s; choose another name, or remove it first", spec.Name)
	}
	if spec.Target == "" {
		return Task{}, fault.New(fault.Invalid, "invalid_task", "a task needs a target, the agent that runs it; `coord agent list` shows who is there")
	}
	target, err := s.relay.FindTarget(tx, spec.Target)
	if err != nil {
		return Task{}, err
	}
	if err := cmp.Or(relay.RequireWaker(tx, relay.PartyOf(caller.Person.Ref()), target), checkRoom(tx)); err != nil {
		return Task{}, err
	}
	t := Task{Name: spec.Name, Owner: caller.Person.Ref(), ByAgent: mayBeAgent(caller)}
	if t.ByAgent {
		// In full, since what a short name means can change after it is approved.
		spec.Target = target.Party().String()
	}
	if caller.Agent != "" {
		if t.Author, err = relay.Self(tx, caller); err != nil {
			return Task{}, err
		}
		if err := relay.MayWrite(tx, t.Author, target.Party()); err != nil {
			return Task{}, err
		}
	}
	source, err := skill.Format(spec)
	if err != nil {
		return Task{}, invalid(err)
	}
	if t = t.withSource(source); t.ByAgent {
		return s.ask(tx, caller, t, create)
	}
	return s.save(tx, t), nil
}

func invalid(err error) error { return fault.New(fault.Invalid, "invalid_task", "%v", err) }

func checkRoom(tx *store.Tx) error {
	if byName.Range(tx, store.Span{Limit: 1}).Total >= maxTasks {
		return fault.New(fault.Conflict, "too_many_tasks", "the gateway has its limit of %d tasks; remove some", maxTasks)
	}
	return nil
}

// getUsable is Get for a task that is neither broken nor waiting to be approved.
func getUsable(tx *store.Tx, caller people.Caller, name string) (Task, error) {
	t, err := Get(tx, caller, name)
	switch t.State() {
	case Broken:
		return Task{}, fault.New(fault.Conflict, "task_broken", "task %s is broken; mend its file first. %s", name, t.Mistake())
	case Pending:
		return Task{}, t.waiting()
	}
	return t, err
}

// Mistake is the Problem with the name of the file, or "".
func (t Task) Mistake() string {
	if t.Problem == "" {
		return ""
	}
	return Path(t.Name) + ": " + t.Problem
}

// SetEnabled starts or stops a task's schedule. An agent can stop one at once,
// but has to ask to start it.
func (s *Service) SetEnabled(tx *store.Tx, caller people.Caller, name string, on bool) (Task, error) {
	t, err := getUsable(tx, caller, name)
	switch {
	case err != nil:
		return Task{}, err
	case on && t.Owner.ID != caller.Person.ID:
		return Task{}, t.notOwner("start it")
	case on && !t.Skill.Enabled && mayBeAgent(caller):
		return s.ask(tx, caller, t, enable)
	case !on || !mayBeAgent(caller):
		t.Asked = Asked{}
	}
	return s.setEnabled(tx, t, on)
}

func (s *Service) setEnabled(tx *store.Tx, t Task, on bool) (Task, error) {
	source, err := skill.Rewrite(t.Source, t.Name, func(s *skill.Skill) { s.Enabled = on })
	if err != nil {
		return Task{}, invalid(err)
	}
	return s.save(tx, t.withSource(source)), nil
}

// Run fires a task now, enabled or not, and leaves its schedule alone. An agent
// has to ask each time, since a firing is outside its rate and its chain's budget.
func (s *Service) Run(tx *store.Tx, caller people.Caller, name string) (Task, error) {
	t, err := getUsable(tx, caller, name)
	switch {
	case err != nil:
		return Task{}, err
	case t.Owner.ID != caller.Person.ID:
		return Task{}, t.notOwner("run it")
	case t.busy(tx):
		last, _ := t.Last()
		return Task{}, fault.New(fault.Conflict, "task_running",
			"the last run of task %s has not ended, and runs never overlap; `coord thread show %s` shows where it stands", name, last.Thread)
	case mayBeAgent(caller):
		return s.ask(tx, caller, t, run)
	}
	firing, err := s.send(tx, t, Manual)
	if err != nil {
		return Task{}, err
	}
	t.Asked = Asked{}
	return s.record(tx, t, firing), nil
}

// Remove deletes a task and its history. A run under way goes on.
func (s *Service) Remove(tx *store.Tx, caller people.Caller, name string) (Task, error) {
	t, err := Get(tx, caller, name)
	if err == nil {
		s.delete(tx, t)
		t.NextAt, t.Asked.Request = time.Time{}, ""
	}
	return t, err
}

// RemoveAllOf deletes the tasks of a person who is removed.
func (s *Service) RemoveAllOf(tx *store.Tx, owner people.Person) {
	for _, t := range records.All(tx, byName.Range(tx, store.Span{}).Members) {
		if t.Owner.ID == owner.ID {
			s.delete(tx, t)
		}
	}
}
