package githubsim

import "time"

// The types here have the fields of GitHub's own that tests need, under GitHub's names.

type user struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

// Repo is a repository.
type Repo struct {
	ID       int64  `json:"id"`
	URL      string `json:"url"`
	FullName string `json:"full_name,omitempty"`
	HTMLURL  string `json:"html_url,omitempty"`
	Owner    user   `json:"owner,omitzero"`
	Parent   *Repo  `json:"parent,omitempty"`
}

type side struct {
	Ref  string `json:"ref"`
	SHA  string `json:"sha"`
	Repo *Repo  `json:"repo"`
}

// Pull is a pull request.
type Pull struct {
	Number    int       `json:"number"`
	State     string    `json:"state,omitempty"`
	User      user      `json:"user,omitzero"`
	Head      side      `json:"head"`
	Base      side      `json:"base"`
	UpdatedAt time.Time `json:"updated_at,omitzero"`

	reviews, lines, conversation []comment
}

type comment struct {
	ID          int64     `json:"id"`
	User        user      `json:"user"`
	Association string    `json:"author_association"`
	Body        string    `json:"body"`
	HTMLURL     string    `json:"html_url"`
	State       string    `json:"state,omitempty"`
	Review      int64     `json:"pull_request_review_id,omitempty"`
	Path        string    `json:"path,omitempty"`
	Line        int       `json:"line,omitempty"`
	CreatedAt   time.Time `json:"created_at,omitzero"`
	SubmittedAt time.Time `json:"submitted_at,omitzero"`
}

type suite struct {
	ID         int64  `json:"id"`
	HeadBranch string `json:"head_branch"`
}

type app struct {
	Slug string `json:"slug"`
}

// check is a check run, a job, a workflow run or a status, by which fields it has.
type check struct {
	ID           int64     `json:"id"`
	Name         string    `json:"name,omitempty"`
	HeadSHA      string    `json:"head_sha,omitempty"`
	HeadBranch   string    `json:"head_branch,omitempty"`
	HeadRepo     *Repo     `json:"head_repository,omitempty"`
	Conclusion   string    `json:"conclusion,omitempty"`
	HTMLURL      string    `json:"html_url,omitempty"`
	App          app       `json:"app,omitzero"`
	Suite        suite     `json:"check_suite,omitzero"`
	SuiteID      int64     `json:"check_suite_id,omitempty"`
	RunID        int64     `json:"run_id,omitempty"`
	Attempt      int       `json:"run_attempt,omitempty"`
	PullRequests []Pull    `json:"pull_requests,omitzero"`
	StartedAt    time.Time `json:"run_started_at,omitzero"`
	CompletedAt  time.Time `json:"completed_at,omitzero"`
	UpdatedAt    time.Time `json:"updated_at,omitzero"`
	State        string    `json:"state,omitempty"`
	Context      string    `json:"context,omitempty"`
	Description  string    `json:"description,omitempty"`
}

type tip struct {
	Name   string `json:"name"`
	Commit struct {
		SHA string `json:"sha"`
	} `json:"commit"`
}

type issue struct {
	Number int       `json:"number"`
	State  string    `json:"state"`
	User   user      `json:"user"`
	Pull   *struct{} `json:"pull_request"`
}

type payload struct {
	*check // of a status

	Action      string   `json:"action,omitempty"`
	Repository  *Repo    `json:"repository"`
	Before      string   `json:"before,omitempty"`
	Pull        *Pull    `json:"pull_request,omitempty"`
	Issue       *issue   `json:"issue,omitempty"`
	Review      *comment `json:"review,omitempty"`
	Comment     *comment `json:"comment,omitempty"`
	CheckRun    *check   `json:"check_run,omitempty"`
	CheckSuite  *check   `json:"check_suite,omitempty"`
	WorkflowJob *check   `json:"workflow_job,omitempty"`
	WorkflowRun *check   `json:"workflow_run,omitempty"`
	SHA         string   `json:"sha,omitempty"`
	Branches    []tip    `json:"branches,omitzero"`
}
