// Package github speaks GitHub's webhooks and REST API, and translates both into
// a [Report]. It knows the wire format, the limits and the errors, and no rule
// about who hears what.
//
// It is not for use outside this module.
package github

import "time"

// Repo names a repository as host/owner/name, in lower case.
type Repo string

// Branch is a branch of one repository. A fork's of the same name is another.
type Branch struct {
	Repo Repo
	Name string
}

// Report is what one delivery, or one look at a branch, says. All its text is
// untrusted.
type Report struct {
	Pulls    []Pull
	Commits  []Commit
	Failures []Failure
	Comments []Comment
	// Surveyed are the branches all of whose open pull requests are in Pulls.
	Surveyed []Branch
}

// Pull is a pull request.
type Pull struct {
	Repo   Repo // that it asks to be merged into
	Number int
	Source Branch
	Head   string
	Before string // the head that a push has just replaced
	Closed bool
	// UpdatedAt is zero if a check only mentioned it, which says nothing of Closed.
	UpdatedAt time.Time
}

// Commit says from which branch a commit came that Repo runs checks on.
type Commit struct {
	Repo   Repo
	SHA    string
	Source Branch // zero if it is of no pull request that GitHub names, and so may be a fork's
}

// FailureKind is what has failed.
type FailureKind string

// The kinds of failure.
const (
	Check    FailureKind = "check"
	Workflow FailureKind = "workflow" // sums up its jobs, each of which is a Check
	Status   FailureKind = "status"
)

// Failure is a check, a workflow or a commit status that has failed.
type Failure struct {
	// ID is the same however the failure is reported, and another for a re-run.
	ID     string
	Kind   FailureKind
	Repo   Repo // where it ran
	Commit string

	Sources []Branch // that it is known to have run for
	Behind  []Branch // that are known to have moved past Commit
	// Named is a branch's name when nothing says whether it is Repo's or a fork's.
	Named string

	Name, Result, URL, Output string

	Job            int64    // the Actions job that has its log, or 0
	Groups         []string // what a workflow has in common with its jobs
	Started, Ended time.Time
}

// Comment is a review, a comment on a line, or one in the conversation.
type Comment struct {
	ID     string
	Repo   Repo
	Number int

	Author       string
	Collaborator bool // the repository's owner, a collaborator, or a member of its organization
	Bot          bool
	ByOpener     bool // Author opened the pull request

	Review  int64   // the review that it is, or is part of
	Verdict Verdict // of a review
	Path    string
	Line    int // 0 for a whole file

	Text, URL string
	At        time.Time // when others could first see it
}

// Verdict is what a review concludes.
type Verdict string

// The verdicts.
const (
	Approved         Verdict = "approved"
	ChangesRequested Verdict = "changes_requested"
	Commented        Verdict = "commented"
)
