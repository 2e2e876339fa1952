package github

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	gh "github.com/google/go-github/v93/github"
)

// actionsApp is the app whose check runs are Actions jobs, with the same ids.
const actionsApp = "github-actions"

// Host is the repository's host.
func (r Repo) Host() string {
	host, _, _ := strings.Cut(string(r), "/")
	return host
}

// FullName is owner/name.
func (r Repo) FullName() string {
	_, name, _ := strings.Cut(string(r), "/")
	return name
}

// beside names another repository on the same host.
func (r Repo) beside(fullName string) Repo {
	return Repo(r.Host() + "/" + strings.ToLower(fullName))
}

func repoOf(r *gh.Repository) Repo {
	u, err := url.Parse(r.GetHTMLURL())
	if err != nil {
		return ""
	}
	return Repo(strings.ToLower(u.Hostname() + "/" + r.GetFullName()))
}

// failed leaves out what was cancelled, skipped or waits for a person, which no
// change to the code would mend.
func failed(result string) bool {
	return slices.Contains([]string{"failure", "error", "timed_out", "startup_failure"}, result)
}

func pullOf(repo Repo, p *gh.PullRequest) Pull {
	return Pull{
		Repo: repo, Number: p.GetNumber(), Head: p.GetHead().GetSHA(), Closed: p.GetState() == "closed", UpdatedAt: p.GetUpdatedAt().Time,
		Source: Branch{repo.beside(p.GetHead().GetRepo().GetFullName()), p.GetHead().GetRef()},
	}
}

func checkFailure(repo Repo, c *gh.CheckRun) Failure {
	out := c.GetOutput()
	f := Failure{
		// An app may use one check run for every attempt.
		ID:   fmt.Sprintf("check/%d/%d", c.GetID(), c.GetCompletedAt().Unix()),
		Kind: Check, Repo: repo, Commit: c.GetHeadSHA(), Name: c.GetName(), Result: c.GetConclusion(), URL: cmp.Or(c.GetHTMLURL(), c.GetDetailsURL()),
		Output: plain(out.GetTitle() + "\n" + out.GetSummary() + "\n" + out.GetText()),
		Groups: []string{fmt.Sprint("suite/", c.GetCheckSuite().GetID())}, Ended: c.GetCompletedAt().Time,
	}
	if c.GetApp().GetSlug() == actionsApp {
		f.ID, f.Job = fmt.Sprint("job/", c.GetID()), c.GetID()
	}
	return f
}

func jobFailure(repo Repo, j *gh.WorkflowJob) Failure {
	f := Failure{
		ID: fmt.Sprint("job/", j.GetID()), Kind: Check, Repo: repo, Commit: j.GetHeadSHA(), Named: j.GetHeadBranch(),
		Name: j.GetName(), Result: j.GetConclusion(), URL: j.GetHTMLURL(),
		Job: j.GetID(), Groups: []string{fmt.Sprint("run/", j.GetRunID())}, Ended: j.GetCompletedAt().Time,
	}
	for _, step := range j.Steps {
		if failed(step.GetConclusion()) {
			f.Output += "Failed step: " + step.GetName() + "\n"
		}
	}
	return f
}

func workflowFailure(repo Repo, w *gh.WorkflowRun) Failure {
	return Failure{
		ID: fmt.Sprintf("run/%d/%d", w.GetID(), w.GetRunAttempt()), Kind: Workflow, Repo: repo, Commit: w.GetHeadSHA(),
		Name: cmp.Or(w.GetName(), w.GetPath()), Result: w.GetConclusion(), URL: w.GetHTMLURL(),
		Groups:  []string{fmt.Sprint("suite/", w.GetCheckSuiteID()), fmt.Sprint("run/", w.GetID())},
		Started: cmp.Or(w.GetRunStartedAt().Time, w.GetCreatedAt().Time), Ended: w.GetUpdatedAt().Time,
	}
}

func statusFailure(repo Repo, sha string, s *gh.RepoStatus) Failure {
	return Failure{
		ID: fmt.Sprint("status/", s.GetID()), Kind: Status, Repo: repo, Commit: sha,
		Name: s.GetContext(), Result: s.GetState(), URL: s.GetTargetURL(), Output: plain(s.GetDescription()), Ended: s.GetUpdatedAt().Time,
	}
}

// discussion is the pull request that comments are on.
type discussion struct {
	repo   Repo
	number int
	opener *gh.User
}

func (d discussion) comment(kind string, id int64, author *gh.User, association string) Comment {
	return Comment{
		ID: fmt.Sprint(kind, "/", id), Repo: d.repo, Number: d.number,
		Author: author.GetLogin(), Bot: author.GetType() == "Bot", ByOpener: author.GetLogin() == d.opener.GetLogin(),
		Collaborator: slices.Contains([]string{"OWNER", "MEMBER", "COLLABORATOR"}, association),
	}
}

// review returns nothing for one that is still a draft, or was dismissed.
func (d discussion) review(r *gh.PullRequestReview) []Comment {
	c := d.comment("review", r.GetID(), r.GetUser(), r.GetAuthorAssociation())
	c.Review, c.Text, c.URL, c.At = r.GetID(), r.GetBody(), r.GetHTMLURL(), r.GetSubmittedAt().Time
	c.Verdict = Verdict(strings.ToLower(r.GetState())) // the API writes it in capitals, and webhooks do not
	if !slices.Contains([]Verdict{Approved, ChangesRequested, Commented}, c.Verdict) {
		return nil
	}
	return []Comment{c}
}

func (d discussion) onLine(l *gh.PullRequestComment) Comment {
	c := d.comment("line", l.GetID(), l.GetUser(), l.GetAuthorAssociation())
	c.Review, c.Path, c.Line = l.GetPullRequestReviewID(), l.GetPath(), cmp.Or(l.GetLine(), l.GetOriginalLine())
	c.Text, c.URL, c.At = l.GetBody(), l.GetHTMLURL(), l.GetCreatedAt().Time
	return c
}

func (d discussion) inConversation(i *gh.IssueComment) Comment {
	c := d.comment("comment", i.GetID(), i.GetUser(), i.GetAuthorAssociation())
	c.Text, c.URL, c.At = i.GetBody(), i.GetHTMLURL(), i.GetCreatedAt().Time
	return c
}
