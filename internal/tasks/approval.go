package tasks

import (
	"cmp"
	"fmt"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

// maxAsked bounds the requests that one person's agents can have pending.
const maxAsked = 20

// wish is what an agent wants done to a task.
type wish string

const (
	create wish = "Create"
	enable wish = "Enable"
	run    wish = "Run"
)

// Asked is an agent's wish that waits for a person. It covers one version of the
// task, and is withdrawn if that changes or a person gets there first.
type Asked struct {
	Request approvals.ID `json:"request"`
	To      wish         `json:"to"`
	Version string       `json:"version"`
}

const (
	taskOfRequest = store.Table[approvals.ID, string]("task-request")
	askedOf       = store.Index("tasks-asked") // per owner: names
)

// ask puts an agent's wish to the default approvers.
func (s *Service) ask(tx *store.Tx, caller people.Caller, t Task, to wish) (Task, error) {
	switch {
	case t.Asked.To == to:
		return t, nil
	case t.Asked.Request != "":
		return Task{}, t.waiting()
	case askedOf.Of(string(t.Owner.ID)).Range(tx, store.Span{Limit: 1}).Total >= maxAsked:
		return Task{}, fault.New(fault.Conflict, "too_many_pending",
			"%s's agents have the limit of %d requests about tasks pending; wait for a decision, or remove a task that waits", t.Owner.Name, maxAsked)
	}
	title := fmt.Sprintf("%s task %s", to, t.Name)
	if to == run {
		title += " once"
	}
	r, err := s.approvals.Create(tx, caller, approvals.Spec{Title: title, Detail: t.terms(to)})
	if err != nil {
		return Task{}, err
	}
	t.Asked = Asked{r.ID, to, t.Version}
	taskOfRequest.Put(tx, r.ID, t.Name)
	askedOf.Of(string(t.Owner.ID)).Add(tx, t.Name)
	return s.save(tx, t), nil
}

// terms is all that an approver agrees to. Only the prompt can hold a line
// break, and it comes last, so no part can pass for another.
func (t Task) terms(to wish) string {
	when := t.Skill.Cron + " (" + t.Skill.Zone() + ")"
	switch {
	case to == run:
		when = "once, now"
	case t.Skill.Cron == "":
		when = "only on demand"
	case to == create && !t.Skill.Enabled:
		when += ", disabled for now"
	}
	return fmt.Sprintf("Target: %s\nSchedule: %s\nTime limit: %s\nSubject: %s\nDescription: %s\nPrompt:\n%s",
		t.Skill.Target, when, cmp.Or(t.Skill.Runtime(), "the default"), t.subject(), t.Skill.Description, t.Skill.Prompt)
}

func (t Task) waiting() error {
	return fault.New(fault.Conflict, "task_pending",
		"task %s waits for a person to decide request %s; `coord approval show %[2]s` shows it", t.Name, t.Asked.Request)
}

// requestChanged does what was approved, in the commit of the decision. A new
// task that is not approved is dropped.
func (s *Service) requestChanged(tx *store.Tx, before, r approvals.Request) {
	if before.Status != approvals.Pending || r.Status == approvals.Pending {
		return
	}
	name, ok := taskOfRequest.Get(tx, r.ID)
	if !ok {
		return
	}
	t, _ := records.Get(tx, name)
	approvals.TookEffect(tx, r.ID, s.settle(tx, t, r.Status == approvals.Approved))
}

// settle ends the wait of t, and says what came of it.
func (s *Service) settle(tx *store.Tx, t Task, approved bool) string {
	to := t.Asked.To
	if to == create && !approved {
		s.delete(tx, t)
		return "The task was not created"
	}
	t.Asked = Asked{}
	t = s.save(tx, t)
	switch {
	case !approved:
		return "The task stays as it was"
	case to == run:
		s.fire(tx, t, Manual)
		return "The task was fired; `coord task show " + t.Name + "` has the result"
	case to == enable:
		if _, err := s.setEnabled(tx, t, true); err != nil {
			tx.OnCommit(func() { s.log.Warn("a task could not be enabled", "task", t.Name, "error", err) })
			return "The task could not be enabled: " + err.Error()
		}
		return "The task was enabled"
	}
	return "The task was created"
}

// withdraw unties a task from its request, and cancels that if it is pending.
func (s *Service) withdraw(tx *store.Tx, t Task) {
	taskOfRequest.Delete(tx, t.Asked.Request)
	askedOf.Of(string(t.Owner.ID)).Remove(tx, t.Name)
	if r, _ := approvals.Load(tx, t.Asked.Request); r.Status == approvals.Pending {
		_, _ = s.approvals.Cancel(tx, people.Caller{Agent: r.Agent.ID}, r.ID, "the task was changed, run or removed meanwhile") // its agent always can
	}
}
