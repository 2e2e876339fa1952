package discover

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/fault"
)

// Approvable returns the candidate that name stands for, if it can be approved.
// A name is a candidate's name, its address, or a path that is absolute or
// starts with a dot. A folder that already has an agent is refused, and returned
// as Registered.
func (m Machine) Approvable(name string) (Candidate, error) {
	l, err := m.load()
	if err != nil {
		return Candidate{}, err
	}
	c, err := l.find(name)
	switch {
	case err != nil:
		return c, err
	case c.markRegistered(m.residents()):
		return c, fault.New(fault.Conflict, "already_registered",
			"%s is already the folder of agent %s; to register it anew, remove that agent and scan again", c.Dir, c.Address())
	case c.Status == Registered:
		return Candidate{}, fault.New(fault.Conflict, "stale_candidate", "the agent of %s has been removed since the last scan; scan again", c.Dir)
	case l.hides(c.Dir):
		return c, fault.New(fault.Conflict, "folder_denied",
			"%s was denied; take that back with `coord agent deny --undo FOLDER`, and scan again", l.denialOver(c.Dir))
	case c.Problem != "":
		return c, fault.New(fault.Invalid, "invalid_manifest", "%s", c.Problem)
	case c.Markers == nil:
		return c, notFound(name)
	}
	if dir, err := realFolder(c.Dir); err != nil || dir != c.Dir {
		return c, fault.New(fault.NotFound, "folder_gone", "%s has been moved or removed since it was found; scan again", c.Dir)
	}
	return c, nil
}

// Deny hides a candidate's folder, or any other given by its path, and all that
// is under it. It returns the folder.
func (m Machine) Deny(name string) (dir string, err error) {
	err = m.update(func(l *ledger) error {
		c, err := l.find(name)
		if err != nil {
			return err
		}
		if c.markRegistered(m.residents()) {
			return fault.New(fault.Conflict, "already_registered",
				"%s is the folder of an agent, which a denial would not stop; run `coord agent remove %s` first", c.Dir, c.Address())
		}
		if _, err := realFolder(c.Dir); err != nil && c.Markers == nil {
			return fault.New(fault.NotFound, "folder_gone", "%s is not a folder; name a candidate, or a folder to hide", c.Dir)
		}
		if dir = c.Dir; !slices.Contains(l.Denied, dir) {
			l.Denied = append(l.Denied, dir)
		}
		return nil
	})
	return dir, err
}

// UndoDenial takes a denial back, and returns its folder.
func (m Machine) UndoDenial(name string) (dir string, err error) {
	err = m.update(func(l *ledger) error {
		c, err := l.find(name)
		switch dir = c.Dir; {
		case err != nil:
			return err
		case slices.Contains(l.Denied, dir):
			l.Denied = slices.DeleteFunc(l.Denied, func(denied string) bool { return denied == dir })
			return nil
		case l.hides(dir):
			return fault.New(fault.Conflict, "folder_denied", "%s is hidden by the denial of %s; undo that one", dir, l.denialOver(dir))
		}
		return fault.New(fault.NotFound, "not_denied", "%s is not denied; `coord agent scan FOLDER` lists what is", dir)
	})
	return dir, err
}

// find resolves a name. A path that is no candidate's gives just a Dir. Of
// several with one name, those that are hidden count only if all are.
func (l *ledger) find(name string) (Candidate, error) {
	if filepath.IsAbs(name) || strings.HasPrefix(name, ".") {
		return l.at(name)
	}
	var shown, hidden []Candidate
	for _, e := range l.Candidates {
		switch {
		case !strings.EqualFold(name, e.Name) && !strings.EqualFold(name, e.Address()):
		case l.hides(e.Dir):
			hidden = append(hidden, e.Candidate)
		default:
			shown = append(shown, e.Candidate)
		}
	}
	if shown == nil {
		shown = hidden
	}
	switch len(shown) {
	case 0:
		return Candidate{}, notFound(name)
	case 1:
		return shown[0], nil
	}
	var choices []string
	for _, c := range shown {
		choices = append(choices, fmt.Sprintf("%s (%s)", c.Address(), c.Dir))
	}
	return Candidate{}, fault.New(fault.Conflict, "ambiguous_candidate", "%.100q could mean %s; use one of those", name, strings.Join(choices, ", "))
}

func (l *ledger) at(path string) (Candidate, error) {
	dir, err := realPath(path)
	if err != nil {
		dir, err = filepath.Abs(path) // it may have been removed since
	}
	if i := slices.IndexFunc(l.Candidates, func(e entry) bool { return e.Dir == dir }); i >= 0 {
		return l.Candidates[i].Candidate, nil
	}
	return Candidate{Dir: dir}, err
}

func notFound(name string) error {
	return fault.New(fault.NotFound, "candidate_not_found",
		"no scan on this machine has found %.200q; `coord agent scan FOLDER` lists the candidates, and a path starts with ./ or /", name)
}
