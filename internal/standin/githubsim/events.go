package githubsim

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

// Delivery is a webhook's event. A test delivers it, or not, in any order.
type Delivery struct {
	Event string
	Body  []byte
}

// Sign returns the X-Hub-Signature-256 of a body.
func Sign(secret string, body []byte) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return fmt.Sprintf("sha256=%x", mac.Sum(nil))
}

func (s *Server) delivery(event string, p *Pull, body payload) Delivery {
	body.Repository = p.Base.Repo
	data, err := json.Marshal(body)
	if err != nil {
		s.tb.Fatal(err)
	}
	return Delivery{event, data}
}

// next returns a new id, and a time at least a second after the last.
func (s *Server) next() (int64, time.Time) {
	s.serial++
	if s.clock = s.clock.Add(time.Second); s.clock.Before(time.Now()) {
		s.clock = time.Now().UTC().Truncate(time.Second)
	}
	return s.serial, s.clock
}

func (s *Server) newCommit() string {
	id, _ := s.next()
	return fmt.Sprintf("%.20x", sha256.Sum256(fmt.Append(nil, id)))
}

// Repo adds a repository, which is a fork if it has a parent.
func (s *Server) Repo(fullName string, parent *Repo) *Repo {
	defer s.lock()()
	id, _ := s.next()
	owner, _, _ := strings.Cut(fullName, "/")
	s.repos[fullName] = &Repo{id, "https://api.github.com/repos/" + fullName, fullName, "https://github.com/" + fullName, user{owner, "User"}, parent}
	return s.repos[fullName]
}

// Open has Opener open a pull request, numbered from 1.
func (s *Server) Open(base, head *Repo, branch string) (*Pull, Delivery) {
	defer s.lock()()
	p := &Pull{Number: len(s.pulls) + 1, State: "open", User: user{Opener.Login, "User"}, Head: side{branch, s.newCommit(), head}, Base: side{Ref: "main", Repo: base}}
	_, p.UpdatedAt = s.next()
	s.pulls = append(s.pulls, p)
	return p, s.delivery("pull_request", p, payload{Action: "opened", Pull: p})
}

// Push gives a pull request a new head.
func (s *Server) Push(p *Pull) Delivery {
	defer s.lock()()
	before := p.Head.SHA
	p.Head.SHA = s.newCommit()
	_, p.UpdatedAt = s.next()
	return s.delivery("pull_request", p, payload{Action: "synchronize", Pull: p, Before: before})
}

// Close closes a pull request.
func (s *Server) Close(p *Pull) Delivery {
	defer s.lock()()
	p.State = "closed"
	_, p.UpdatedAt = s.next()
	return s.delivery("pull_request", p, payload{Action: "closed", Pull: p})
}

// Failure is the deliveries that one failed Actions job brings.
type Failure struct{ CheckRun, Job, Suite, Workflow Delivery }

// All lists them in their usual order.
func (f Failure) All() []Delivery { return []Delivery{f.CheckRun, f.Job, f.Suite, f.Workflow} }

// FailJob fails a workflow of one job on a pull request's head. If it has failed
// there before, this is a re-run.
func (s *Server) FailJob(p *Pull, name, log string) Failure {
	defer s.lock()()
	sha, listed := p.Head.SHA, []Pull{}
	if repo := p.Base.Repo; p.Head.Repo == repo { // a fork's is never listed
		brief := &Repo{ID: repo.ID, URL: repo.URL}
		listed = append(listed, Pull{Number: p.Number, Head: side{p.Head.Ref, sha, brief}, Base: side{Ref: "main", Repo: brief}})
	}
	id, started := s.next()
	run, again := s.runs[sha][name]
	if !again {
		run = check{ID: id, SuiteID: id + 1e6, Name: "CI", HeadSHA: sha, HeadBranch: p.Head.Ref, HeadRepo: p.Head.Repo, Conclusion: "failure", PullRequests: listed}
	}
	id, ended := s.next()
	run.Attempt, run.StartedAt, run.UpdatedAt = run.Attempt+1, started, ended
	job := check{ID: id, Name: name, HeadSHA: sha, Conclusion: "failure", CompletedAt: ended, HTMLURL: fmt.Sprint(p.Base.Repo.HTMLURL, "/runs/", id)}
	checkRun := job
	checkRun.App, checkRun.Suite, checkRun.PullRequests = app{"github-actions"}, suite{run.SuiteID, p.Head.Ref}, listed
	job.RunID, job.Attempt, job.HeadBranch = run.ID, run.Attempt, p.Head.Ref
	s.runs.put(sha, name, run)
	s.checks.put(sha, name, checkRun)
	s.logs[fmt.Sprint(id)] = log
	return Failure{
		s.delivery("check_run", p, payload{Action: "completed", CheckRun: &checkRun}),
		s.delivery("workflow_job", p, payload{Action: "completed", WorkflowJob: &job}),
		s.delivery("check_suite", p, payload{Action: "completed", CheckSuite: &check{ID: run.SuiteID, HeadSHA: sha, Conclusion: "failure"}}),
		s.delivery("workflow_run", p, payload{Action: "completed", WorkflowRun: &run}),
	}
}

// FailStatus sets a failed status on a pull request's head.
func (s *Server) FailStatus(p *Pull, context, description string) Delivery {
	defer s.lock()()
	id, now := s.next()
	status := check{ID: id, State: "failure", Context: context, Description: description, UpdatedAt: now}
	s.statuses.put(p.Head.SHA, context, status)
	branches := []tip{}
	if p.Head.Repo == p.Base.Repo {
		branches = append(branches, tip{Name: p.Head.Ref})
		branches[0].Commit.SHA = p.Head.SHA
	}
	return s.delivery("status", p, payload{check: &status, SHA: p.Head.SHA, Branches: branches})
}

// Author is someone who comments.
type Author struct{ Login, Association string }

// The usual authors.
var (
	Opener   = Author{"olga", "OWNER"}
	Reviewer = Author{"rita", "COLLABORATOR"}
	Stranger = Author{"sam", "CONTRIBUTOR"}
	Bot      = Author{"linter[bot]", "COLLABORATOR"}
)

func (s *Server) newComment(p *Pull, by Author, text string) comment {
	id, now := s.next()
	c := comment{ID: id, User: user{by.Login, "User"}, Association: by.Association, Body: text, CreatedAt: now}
	if c.HTMLURL = fmt.Sprint(p.Base.Repo.HTMLURL, "/pull/", p.Number, "#c", id); strings.HasSuffix(by.Login, "[bot]") {
		c.User.Type = "Bot"
	}
	return c
}

// Review submits a review with a comment on each of the first lines of cart.go,
// drafted an hour ago. With the state "pending" it stays a draft.
func (s *Server) Review(p *Pull, by Author, state, text string, onLines ...string) []Delivery {
	defer s.lock()()
	review := s.newComment(p, by, text)
	review.State, review.SubmittedAt, review.CreatedAt = state, review.CreatedAt, time.Time{}
	all := []Delivery{s.delivery("pull_request_review", p, payload{Action: "submitted", Pull: p, Review: &review})}
	for i, text := range onLines {
		c := s.newComment(p, by, text)
		c.Review, c.Path, c.Line, c.CreatedAt = review.ID, "cart.go", i+1, c.CreatedAt.Add(-time.Hour)
		p.lines = append(p.lines, c)
		all = append(all, s.delivery("pull_request_review_comment", p, payload{Action: "created", Pull: p, Comment: &c}))
	}
	review.State = strings.ToUpper(state)
	p.reviews = append(p.reviews, review)
	return all
}

// Say adds to a pull request's conversation, dated age ago by the real clock.
func (s *Server) Say(p *Pull, by Author, text string, age time.Duration) Delivery {
	defer s.lock()()
	c := s.newComment(p, by, text)
	c.CreatedAt = time.Now().Add(-age).UTC().Truncate(time.Second)
	p.conversation = append(p.conversation, c)
	return s.delivery("issue_comment", p, payload{Action: "created", Issue: &issue{p.Number, p.State, p.User, &struct{}{}}, Comment: &c})
}
