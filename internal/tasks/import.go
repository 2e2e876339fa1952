package tasks

import (
	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/safetext"
	"github.com/coordigent/coordigent/internal/store"
)

// importFile makes t, which is zero for a new file, say what its file does.
// Whoever can write there has the admin's token too, so the file is trusted. A
// new one takes the place of one that waits for approval.
func (s *Service) importFile(tx *store.Tx, d disk, t Task, name string, found file) error {
	if found.version == "" {
		s.delete(tx, t)
		tx.OnCommit(func() { s.log.Info("a task was removed with its file", "task", name) })
		return nil
	}
	if t.Name == "" {
		if err := checkRoom(tx); err != nil {
			return err
		}
		owner, err := ownerOfNew(tx, d, name)
		if err != nil {
			return err
		}
		t = Task{Name: name, Owner: owner.Ref(), CreatedAt: tx.Now()}
	}
	if found.unreadable == nil {
		t = t.withSource(found.source)
	} else {
		t.Version, t.Problem = found.version, found.unreadable.Error()
	}
	t = s.save(tx, t)
	tx.OnCommit(func() {
		if t.Problem != "" {
			s.log.Warn("a task is broken and will not fire", "task", name, "error", safetext.Mask(t.Mistake()))
		} else {
			s.log.Info("a task was read from its file", "task", name, "state", t.State())
		}
	})
	return nil
}

// ownerOfNew never falls back on the admin for a task that was someone else's, whose
// prompt would then speak with the admin's voice.
func ownerOfNew(tx *store.Tx, d disk, name string) (people.Person, error) {
	named, err := d.owner(name)
	if err != nil {
		return people.Person{}, fault.New(fault.Invalid, "unreadable_owner", "the %s beside it cannot be read (%v); let the gateway read it, or delete it", ownerFile, err)
	}
	if named == "" {
		admin, _ := people.Admin(tx)
		return admin, nil
	}
	owner, known := people.Named(tx, named)
	if !known {
		return owner, fault.New(fault.Conflict, "unknown_owner",
			"it belongs to %.64q, whom the gateway does not know; add them with `coord people add`, or delete the %s beside it to make it the admin's", named, ownerFile)
	}
	return owner, nil
}
