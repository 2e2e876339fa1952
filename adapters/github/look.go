package github

import (
	"cmp"
	"context"
	"iter"
	"slices"

	gh "github.com/google/go-github/v93/github"
)

// Look reports a branch's open pull requests, with all their comments and what
// has failed on their heads. With an error, a *Trouble, it still returns what it
// could read: a token that may not see checks can see comments.
func (c *Client) Look(ctx context.Context, branch Branch) (Report, error) {
	owner, name := branch.Repo.split()
	own, _, err := c.api.Repositories.Get(ctx, owner, name)
	if err != nil {
		return Report{}, explain(branch.Repo.FullName(), err)
	}
	l, surveyed := look{api: c.api}, true
	// A fork's pull requests are its upstream's.
	for _, base := range slices.Compact([]string{own.GetFullName(), own.GetParent().GetFullName(), own.GetSource().GetFullName()}) {
		repo := branch.Repo.beside(base)
		if !c.Serves(repo) {
			continue
		}
		owner, name := repo.split()
		options := &gh.PullRequestListOptions{State: "open", Head: own.GetOwner().GetLogin() + ":" + branch.Name, ListOptions: fullPages()}
		pulls, whole := all(&l, "the pull requests of "+base, c.api.PullRequests.ListIter(ctx, owner, name, options))
		surveyed = surveyed && whole
		for _, p := range pulls {
			// GitHub ignores a filter that it cannot make sense of.
			if p.GetHead().GetRepo().GetID() != own.GetID() || p.GetHead().GetRef() != branch.Name {
				continue
			}
			pull := pullOf(repo, p)
			pull.Source = branch // as it was asked for, though the repository be renamed
			l.Pulls = append(l.Pulls, pull)
			l.failures(ctx, pull)
			l.comments(ctx, discussion{repo, pull.Number, p.GetUser()})
		}
	}
	if surveyed {
		l.Surveyed = []Branch{branch}
	}
	return l.Report, l.trouble
}

// Pull returns one pull request.
func (c *Client) Pull(ctx context.Context, repo Repo, number int) (Pull, error) {
	owner, name := repo.split()
	p, _, err := c.api.PullRequests.Get(ctx, owner, name, number)
	return pullOf(repo, p), explain("a pull request of "+repo.FullName(), err)
}

// look is a report in the making.
type look struct {
	Report

	api     *gh.Client
	trouble error // the first
}

func fullPages() gh.ListOptions { return gh.ListOptions{PerPage: pageSize} }

// all reads every page of a list, or notes why it could not.
func all[T any](l *look, what string, list iter.Seq2[T, error]) (items []T, whole bool) {
	for item, err := range list {
		if err != nil {
			l.trouble = cmp.Or(l.trouble, explain(what, err))
			return nil, false
		}
		items = append(items, item)
	}
	return items, true
}

func (l *look) failures(ctx context.Context, p Pull) {
	owner, name := p.Repo.split()
	of := " of " + p.Repo.FullName()
	add := func(f Failure) {
		if f.Sources = []Branch{p.Source}; failed(f.Result) {
			l.Failures = append(l.Failures, f)
		}
	}
	// A workflow that could not start has no check run. Workflows are read first and
	// reported last, so that one which has failed never comes without its jobs.
	runs, _ := all(l, "the workflows"+of,
		l.api.Actions.ListRepositoryWorkflowRunsIter(ctx, owner, name, &gh.ListWorkflowRunsOptions{HeadSHA: p.Head, ListOptions: fullPages()}))
	checks, _ := all(l, "the checks"+of, l.api.Checks.ListCheckRunsForRefIter(ctx, owner, name, p.Head, &gh.ListCheckRunsOptions{ListOptions: fullPages()}))
	for _, check := range checks {
		add(checkFailure(p.Repo, check))
	}
	for _, run := range runs {
		add(workflowFailure(p.Repo, run))
	}
	statuses, _ := all(l, "the statuses"+of, l.api.Repositories.ListCombinedStatusIter(ctx, owner, name, p.Head, new(fullPages())))
	for _, status := range statuses {
		add(statusFailure(p.Repo, p.Head, status))
	}
}

func (l *look) comments(ctx context.Context, d discussion) {
	owner, name := d.repo.split()
	what := "the comments of " + d.repo.FullName()
	reviews, _ := all(l, what, l.api.PullRequests.ListReviewsIter(ctx, owner, name, d.number, new(fullPages())))
	lines, whole := all(l, what, l.api.PullRequests.ListCommentsIter(ctx, owner, name, d.number, &gh.PullRequestListCommentsOptions{ListOptions: fullPages()}))
	byReview := map[int64][]*gh.PullRequestComment{}
	for _, line := range lines {
		byReview[line.GetPullRequestReviewID()] = append(byReview[line.GetPullRequestReviewID()], line)
	}
	for _, review := range reviews {
		// The token's owner is shown their own drafts. A review waits for its comments.
		if review.GetState() == "PENDING" || !whole {
			continue
		}
		l.Comments = append(l.Comments, d.review(review)...)
		for _, line := range byReview[review.GetID()] {
			c := d.onLine(line)
			if submitted := review.GetSubmittedAt().Time; submitted.After(c.At) { // it is dated from when it was drafted
				c.At = submitted
			}
			l.Comments = append(l.Comments, c)
		}
	}
	conversation, _ := all(l, what, l.api.Issues.ListCommentsIter(ctx, owner, name, d.number, &gh.IssueListCommentsOptions{ListOptions: fullPages()}))
	for _, comment := range conversation {
		l.Comments = append(l.Comments, d.inConversation(comment))
	}
}
