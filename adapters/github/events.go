package github

import (
	"encoding/json"
	"strings"

	gh "github.com/google/go-github/v93/github"
)

// readEvent translates a delivery. Of an event that says nothing of use it makes
// an empty report: so of check_suite, which only repeats its check runs.
func readEvent(event string, payload []byte) (Report, error) {
	switch event {
	case "check_run":
		return decode(payload, checkRunEvent)
	case "workflow_job":
		return decode(payload, workflowJobEvent)
	case "workflow_run":
		return decode(payload, workflowRunEvent)
	case "status":
		return decode(payload, statusEvent)
	case "pull_request":
		return decode(payload, pullEvent)
	case "pull_request_review":
		return decode(payload, reviewEvent)
	case "pull_request_review_comment":
		return decode(payload, reviewCommentEvent)
	case "issue_comment":
		return decode(payload, issueCommentEvent)
	}
	return Report{}, nil
}

func decode[E any](payload []byte, translate func(*E) Report) (Report, error) {
	var event E
	if err := json.Unmarshal(payload, &event); err != nil {
		return Report{}, err
	}
	return translate(&event), nil
}

// mentioned returns the pull requests that a check lists. That list is empty for a
// fork's, and may hold others that merely share the commit or are another repository's.
func mentioned(in *gh.Repository, branch string, list []*gh.PullRequest) (pulls []Pull) {
	repo := repoOf(in)
	for _, p := range list {
		head := p.GetHead()
		if p.GetBase().GetRepo().GetID() != in.GetID() || branch != "" && head.GetRef() != branch {
			continue
		}
		source := repo
		if head.GetRepo().GetID() != in.GetID() {
			_, fullName, _ := strings.Cut(head.GetRepo().GetURL(), "/repos/") // it is given no other way
			source = repo.beside(fullName)
		}
		pulls = append(pulls, Pull{Repo: repo, Number: p.GetNumber(), Source: Branch{source, head.GetRef()}, Head: head.GetSHA()})
	}
	return pulls
}

func checkRunEvent(e *gh.CheckRunEvent) Report {
	run := e.GetCheckRun()
	if run == nil {
		return Report{}
	}
	r := Report{Pulls: mentioned(e.Repo, run.GetCheckSuite().GetHeadBranch(), run.PullRequests)}
	if len(r.Pulls) == 0 {
		r.Commits = []Commit{{Repo: repoOf(e.Repo), SHA: run.GetHeadSHA()}}
	}
	if e.GetAction() == "completed" && failed(run.GetConclusion()) {
		f := checkFailure(repoOf(e.Repo), run)
		for _, p := range r.Pulls {
			f.Sources = append(f.Sources, p.Source)
		}
		r.Failures = []Failure{f}
	}
	return r
}

func workflowJobEvent(e *gh.WorkflowJobEvent) Report {
	if e.GetAction() != "completed" || !failed(e.GetWorkflowJob().GetConclusion()) {
		return Report{}
	}
	return Report{Failures: []Failure{jobFailure(repoOf(e.Repo), e.WorkflowJob)}}
}

func workflowRunEvent(e *gh.WorkflowRunEvent) Report {
	repo, run := repoOf(e.Repo), e.GetWorkflowRun()
	if run == nil {
		return Report{}
	}
	source := Branch{repo.beside(run.GetHeadRepository().GetFullName()), run.GetHeadBranch()}
	r := Report{Pulls: mentioned(e.Repo, source.Name, run.PullRequests), Commits: []Commit{{repo, run.GetHeadSHA(), source}}}
	if e.GetAction() == "completed" && failed(run.GetConclusion()) {
		f := workflowFailure(repo, run)
		f.Sources = []Branch{source}
		r.Failures = []Failure{f}
	}
	return r
}

func statusEvent(e *gh.StatusEvent) Report {
	if !failed(e.GetState()) {
		return Report{}
	}
	repo := repoOf(e.Repo)
	f := statusFailure(repo, e.GetSHA(), &gh.RepoStatus{ID: e.ID, State: e.State, Context: e.Context, Description: e.Description, TargetURL: e.TargetURL})
	for _, b := range e.Branches { // up to ten that contain the commit, each with its own head
		if b.GetCommit().GetSHA() == f.Commit {
			f.Sources = append(f.Sources, Branch{repo, b.GetName()})
		} else {
			f.Behind = append(f.Behind, Branch{repo, b.GetName()})
		}
	}
	return Report{Failures: []Failure{f}}
}

func pullEvent(e *gh.PullRequestEvent) Report {
	p := pullOf(repoOf(e.Repo), e.PullRequest)
	p.Before = e.GetBefore()
	return Report{Pulls: []Pull{p}}
}

func reviewEvent(e *gh.PullRequestReviewEvent) Report {
	p := pullOf(repoOf(e.Repo), e.PullRequest)
	r := Report{Pulls: []Pull{p}}
	if e.GetAction() == "submitted" {
		r.Comments = discussion{p.Repo, p.Number, e.PullRequest.GetUser()}.review(e.Review)
	}
	return r
}

func reviewCommentEvent(e *gh.PullRequestReviewCommentEvent) Report {
	p := pullOf(repoOf(e.Repo), e.PullRequest)
	r := Report{Pulls: []Pull{p}}
	if e.GetAction() == "created" {
		r.Comments = []Comment{discussion{p.Repo, p.Number, e.PullRequest.GetUser()}.onLine(e.Comment)}
	}
	return r
}

// issueCommentEvent has the pull request's number, and not its branch.
func issueCommentEvent(e *gh.IssueCommentEvent) Report {
	issue := e.GetIssue()
	if e.GetAction() != "created" || issue.GetPullRequestLinks() == nil || issue.GetState() == "closed" {
		return Report{}
	}
	return Report{Comments: []Comment{discussion{repoOf(e.Repo), issue.GetNumber(), issue.GetUser()}.inConversation(e.Comment)}}
}
