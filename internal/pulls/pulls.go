// Package pulls tells agents what has become of their pull requests: the checks
// that failed, and what reviewers wrote. It decides who hears what, that they hear
// it once, and whether it wakes them. Package github says what happened.
package pulls

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/coordigent/coordigent/adapters/github"
	"github.com/coordigent/coordigent/internal/retention"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// Config holds the rules' settings.
type Config struct {
	Commenters Commenters
	Scope      Scope
	Wakes      relay.Rate // for each agent and pull request
}

// Service applies the rules.
type Service struct {
	config Config
	relay  *relay.Relay
}

// New returns a service.
func New(config Config, r *relay.Relay) *Service { return &Service{config, r} }

// Removers remove what is known of pull requests that have long been quiet.
func Removers() map[retention.Kind]retention.Remover {
	return map[retention.Kind]retention.Remover{oldBranches: removeBranch, oldFollowings: removeFollowing}
}

// take learns what a report says of pull requests, and tells agents of whatever in
// it is news. Taking it again, or the same facts in another report, tells nothing.
func (s *Service) take(tx *store.Tx, r github.Report) {
	learn(tx, r)
	for _, n := range s.sift(tx, r) {
		n.spend(tx)
		for _, l := range n.audience {
			s.tell(tx, l, n)
		}
	}
}

// news is what the agents on one branch have yet to hear of one pull request.
type news struct {
	branch   github.Branch
	repo     github.Repo
	number   int // 0 if no pull request is known
	audience []listener

	failures []github.Failure
	comments []github.Comment
}

// sift returns the news in a report that has been learnt. It writes nothing.
func (s *Service) sift(tx *store.Tx, r github.Report) []*news {
	var all []*news
	about := func(branch github.Branch, repo github.Repo, number int) *news {
		i := slices.IndexFunc(all, func(n *news) bool { return n.branch == branch && n.repo == repo && n.number == number })
		if i < 0 {
			i, all = len(all), append(all, &news{branch: branch, repo: repo, number: number, audience: s.audience(tx, branch, repo)})
		}
		return all[i]
	}
	prefetchMarks(tx, r)
	seen := marks{}
	for _, f := range r.Failures {
		for _, source := range sourcesOf(tx, f) {
			if number, current := loadBranch(tx, source).concern(r, f); current && seen.failureIsNew(tx, source, f) {
				n := about(source, f.Repo, number)
				n.failures = append(n.failures, f)
			}
		}
	}
	for _, c := range r.Comments {
		if source, open := openSource(tx, c.Repo, c.Number); open && s.config.Commenters.admit(c) && seen.commentIsNew(tx, c) {
			n := about(source, c.Repo, c.Number)
			n.comments = append(n.comments, c)
		}
	}
	return slices.DeleteFunc(all, func(n *news) bool { return len(n.audience) == 0 })
}

// digest makes a record's id of names that may be of any length.
func digest(parts ...any) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendln(nil, parts...)))
}
