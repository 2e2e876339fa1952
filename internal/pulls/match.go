package pulls

import (
	"slices"

	"github.com/coordigent/coordigent/adapters/github"
	"github.com/coordigent/coordigent/internal/store"
)

// sourcesOf returns the branches that a failure is of. GitHub names none for a
// fork's commit, which is known only by an earlier report. A bare name is believed
// only if nothing speaks against it.
func sourcesOf(tx *store.Tx, f github.Failure) []github.Branch {
	if len(f.Sources) > 0 {
		return f.Sources
	}
	var sources []github.Branch
	ids, known := commitsFrom.Get(tx, digest(f.Repo, f.Commit))
	for _, b := range branches.All(tx, ids) {
		sources = append(sources, b.source())
	}
	if named := (github.Branch{Repo: f.Repo, Name: f.Named}); !known && f.Named != "" && loadBranch(tx, named).Head == "" {
		sources = append(sources, named)
	}
	return sources
}

// concern reports whether a failure of the branch's still matters, and to which
// pull request. One that nothing has mentioned yet is given the benefit of the
// doubt, as number 0.
func (b branch) concern(r github.Report, f github.Failure) (number int, current bool) {
	headIsFresh := slices.ContainsFunc(r.Pulls, func(p github.Pull) bool { return p.Source == b.source() })
	if slices.Contains(f.Behind, b.source()) || slices.Contains(b.Past, f.Commit) || headIsFresh && b.Head != f.Commit {
		return 0, false
	}
	for _, p := range b.Pulls {
		if !p.Closed && p.Repo == f.Repo {
			return p.Number, true
		}
	}
	anyOpen := slices.ContainsFunc(b.Pulls, func(p pull) bool { return !p.Closed }) // as when a fork runs checks of its own
	return 0, anyOpen || len(b.Pulls) == 0 && !slices.Contains(r.Surveyed, b.source())
}

// openSource returns the branch of a pull request, if it is known and open.
func openSource(tx *store.Tx, repo github.Repo, number int) (github.Branch, bool) {
	id, known := pullSources.Get(tx, digest(repo, number))
	if !known {
		return github.Branch{}, false
	}
	b, _ := branches.Get(tx, id)
	return b.source(), slices.ContainsFunc(b.Pulls, func(p pull) bool { return p.Repo == repo && p.Number == number && !p.Closed })
}
