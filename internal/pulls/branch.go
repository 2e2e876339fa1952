package pulls

import (
	"slices"
	"time"

	"github.com/coordigent/coordigent/adapters/github"
	"github.com/coordigent/coordigent/internal/retention"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
	"github.com/coordigent/coordigent/relay"
)

const (
	keptHeads = 50
	keptPulls = 20
)

// branch is what is known of a branch, whether or not an agent is on it yet.
type branch struct {
	Repo  github.Repo `json:"repo"`
	Name  string      `json:"name"`
	Head  string      `json:"head,omitempty"`
	Past  []string    `json:"past,omitempty"` // heads that were replaced
	Pulls []pull      `json:"pulls,omitempty"`

	Since   time.Time `json:"since,omitzero"`    // polling passes on no comment from before
	Trouble string    `json:"trouble,omitempty"` // with the last poll
	Fix     string    `json:"fix,omitempty"`
	SavedAt time.Time `json:"saved_at"`
}

type pull struct {
	Repo      github.Repo `json:"repo"`
	Number    int         `json:"number"`
	Closed    bool        `json:"closed,omitempty"`
	UpdatedAt time.Time   `json:"updated_at,omitzero"`
}

const (
	branches    = store.Table[string, branch]("pull-branch")
	pullSources = store.Table[string, string]("pull-source")   // per pull request: its branch's id
	commitsFrom = store.Table[string, []string]("pull-commit") // per repository and commit: branches' ids
	oldBranches = retention.Kind("pull-branch")
)

func (b branch) source() github.Branch { return github.Branch{Repo: b.Repo, Name: b.Name} }

func branchID(b github.Branch) string { return digest(b.Repo, b.Name) }

func loadBranch(tx *store.Tx, source github.Branch) branch {
	b, _ := branches.Get(tx, branchID(source))
	b.Repo, b.Name = source.Repo, source.Name
	return b
}

func (b branch) save(tx *store.Tx) {
	if b.SavedAt.IsZero() {
		oldBranches.Note(tx, branchID(b.source()))
	}
	b.SavedAt = tx.Now()
	branches.Put(tx, branchID(b.source()), b)
}

// removeBranch removes a branch that has long been quiet and has no agent.
func removeBranch(tx *store.Tx, id string, cutOff time.Time) (needed bool) {
	b, _ := branches.Get(tx, id)
	if b.SavedAt.After(cutOff) || len(relay.OnBranch(tx, string(b.Repo), b.Name)) > 0 {
		return true
	}
	retention.Delete(tx, branches.Key(id))
	return false
}

// learn writes only what has changed, so that an idle poll commits nothing.
func learn(tx *store.Tx, r github.Report) {
	for _, p := range r.Pulls {
		learnPull(tx, p)
		learnCommit(tx, github.Commit{Repo: p.Repo, SHA: p.Head, Source: p.Source})
	}
	for _, c := range r.Commits {
		learnCommit(tx, c)
	}
	for _, source := range r.Surveyed {
		b := loadBranch(tx, source)
		for i, known := range b.Pulls {
			if !known.Closed && !slices.ContainsFunc(r.Pulls, known.is) {
				b.Pulls[i].Closed = true
				b.save(tx)
			}
		}
	}
}

func (p pull) is(other github.Pull) bool { return p.Repo == other.Repo && p.Number == other.Number }

// learnPull keeps the newest account, since deliveries come in any order.
func learnPull(tx *store.Tx, p github.Pull) {
	b := loadBranch(tx, p.Source)
	i := slices.IndexFunc(b.Pulls, func(known pull) bool { return known.is(p) })
	changed := i < 0
	if i < 0 {
		b.Pulls = append(last(b.Pulls, keptPulls-1), pull{Repo: p.Repo, Number: p.Number})
		i = len(b.Pulls) - 1
	}
	id, from := digest(p.Repo, p.Number), branchID(p.Source)
	if stored, _ := pullSources.Get(tx, id); stored != from {
		pullSources.Put(tx, id, from)
		retention.Attach(tx, branches.Key(from), pullSources.Key(id))
	}
	known, dated := &b.Pulls[i], !p.UpdatedAt.IsZero()
	if dated && p.UpdatedAt.Before(known.UpdatedAt) {
		return
	}
	// Only a newer account can go back to an earlier head, as a forced push does. A
	// closed pull request keeps the head that it had.
	newer := p.UpdatedAt.After(known.UpdatedAt)
	if p.Head != b.Head && !p.Closed && (newer || !slices.Contains(b.Past, p.Head)) {
		b.Past = slices.DeleteFunc(append(b.Past, b.Head, p.Before), func(sha string) bool { return sha == "" || sha == p.Head })
		b.Head, b.Past, changed = p.Head, last(slices.Compact(b.Past), keptHeads), true
	}
	if newer || dated && known.Closed != p.Closed {
		known.Closed, known.UpdatedAt, changed = p.Closed, p.UpdatedAt, true
	}
	if changed {
		b.save(tx)
	}
}

func learnCommit(tx *store.Tx, c github.Commit) {
	id, from := digest(c.Repo, c.SHA), branchID(c.Source)
	ids, known := commitsFrom.Get(tx, id)
	if !known {
		commitsFrom.Put(tx, id, nil)
		timers.Forget(tx, commitsFrom.Key(id), remembered)
	}
	if c.Source == (github.Branch{}) || slices.Contains(ids, from) {
		return
	}
	commitsFrom.Put(tx, id, append(ids, from))
	if b := loadBranch(tx, c.Source); b.SavedAt.IsZero() {
		b.save(tx)
	}
}

func last[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }
