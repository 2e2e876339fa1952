package discover

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/residence"
)

// Scope is the part of a machine that callers from elsewhere may reach. They name
// a folder within it and nothing more, so what gets started is never theirs to say.
type Scope struct {
	Machine Machine
	Roots   []string // from Roots
}

// Roots returns the real paths of folders to scan, each once.
func Roots(folders []string) ([]string, error) {
	var roots []string
	var errs []error
	for _, folder := range folders {
		root, err := realFolder(folder)
		if errs = append(errs, err); err == nil && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots, errors.Join(errs...)
}

// Findings returns the candidates of the last scan as they stand now, and the
// denials that bear on the scope.
func (s Scope) Findings() (candidates []Candidate, denied []string, err error) {
	l, err := s.Machine.load()
	if err != nil {
		return nil, nil, err
	}
	residents := s.Machine.residents()
	for _, e := range l.Candidates {
		// One whose agent has been removed is unknown until the next scan.
		if s.holds(e.Dir) && !l.hides(e.Dir) && (e.markRegistered(residents) || e.Status != Registered) {
			candidates = append(candidates, e.Candidate)
		}
	}
	slices.SortFunc(candidates, func(a, b Candidate) int { return strings.Compare(a.Dir, b.Dir) })
	return candidates, l.denialsAround(s.Roots...), nil
}

// Scan scans each root. One that fails does not stop the others.
func (s Scope) Scan(ctx context.Context) error {
	var errs []error
	for _, root := range s.Roots {
		if now, err := realFolder(root); err != nil || now != root {
			errs = append(errs, fault.New(fault.Conflict, "folder_gone",
				"%s has been moved or removed since the gateway started; put it back, or restart with another --dir", root))
			continue
		}
		_, err := s.Machine.Scan(ctx, root)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// Approve registers a folder's candidate just as the last scan listed it. With the
// digest of what the approver saw, it refuses one that a later scan has changed.
func (s Scope) Approve(ctx context.Context, gateway residence.Gateway, dir, digest string) (Approved, error) {
	dir, err := s.resolve(dir)
	if err != nil {
		return Approved{}, err
	}
	c, err := s.Machine.Approvable(dir)
	if err != nil {
		return Approved{}, err
	}
	if digest != "" && digest != c.Digest() {
		return Approved{}, fault.New(fault.Conflict, "candidate_changed",
			"a later scan has changed the name, namespace, client or persona of %s, so nothing was registered; look at it again, and approve that", c.Dir)
	}
	return s.Machine.Approve(ctx, gateway, c, Overrides{})
}

// Deny is Machine.Deny for a folder within the scope.
func (s Scope) Deny(dir string) (string, error) {
	dir, err := s.resolve(dir)
	if err != nil {
		return "", err
	}
	return s.Machine.Deny(dir)
}

// UndoDenial is Machine.UndoDenial for a folder within the scope.
func (s Scope) UndoDenial(dir string) (string, error) {
	dir, err := s.resolve(dir)
	if err != nil {
		return "", err
	}
	return s.Machine.UndoDenial(dir)
}

// resolve follows a path's links, and refuses it unless it ends within the scope.
func (s Scope) resolve(path string) (string, error) {
	if len(s.Roots) == 0 {
		return "", fault.New(fault.Invalid, "folder_out_of_reach", "the gateway has no folders to look in; start it with `coord serve --dir FOLDER`")
	}
	dir, err := realPath(path)
	if err != nil {
		dir = filepath.Clean(path) // it may have been removed since
	}
	if !filepath.IsAbs(path) || !s.holds(dir) {
		return "", fault.New(fault.Invalid, "folder_out_of_reach",
			"%.200q is not an absolute path within %s; for another folder, use `coord agent` on the gateway's machine", path, strings.Join(s.Roots, " or "))
	}
	return dir, nil
}

func (s Scope) holds(dir string) bool {
	return slices.ContainsFunc(s.Roots, func(root string) bool { return under(dir, root) })
}
