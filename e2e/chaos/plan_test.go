//go:build chaos

package chaos

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/coordigent/coordigent/e2e/chaos/history"
)

// way is how a person answers.
type way int

const (
	byAPI way = iota
	byTap
	byReply
	byCommand
)

// answer is one try at deciding a request.
type answer struct {
	who     *person
	way     way
	from    account // unless it is byAPI
	approve bool
	twice   bool // the platform delivers it twice
}

// plan is all that happens to one request. It depends only on the seed.
type plan struct {
	approvers  []*person
	joint      bool          // both must approve
	life       time.Duration // 0 outlasts the run
	intrusions []answer      // by those with no right, who go first
	answers    []answer      // which race
	withdraw   bool          // the agent joins that race
	spendEarly bool          // a spender does not wait for the approval
	spenders   int
	reportRun  bool
}

func (t *team) plan(n int, asker agent) plan {
	rng := dice("request", n)
	chance := func(percent int) bool { return rng.IntN(100) < percent }
	p := plan{
		approvers: []*person{pick(rng, t.slack.members...), pick(rng, t.telegram.members...)},
		withdraw:  chance(3), spendEarly: chance(10), spenders: 2 + rng.IntN(2), reportRun: chance(20),
	}
	if chance(75) { // one approver, who may still race from two places
		p.approvers = []*person{pick(rng, p.approvers[0], p.approvers[0], p.approvers[1])}
	}
	if chance(3) {
		p.life = time.Second
	}
	ways := []way{byAPI, byAPI, byTap, byTap, byReply, byReply, byCommand}
	if p.joint = len(p.approvers) == 2 && chance(40); p.joint {
		for _, i := range rng.Perm(3) { // one of them answers twice
			p.answers = append(p.answers, newAnswer(rng, p.approvers[i%2], ways...))
		}
	} else if p.life == 0 || chance(50) {
		for range pick(rng, 1, 1, 2, 2, 3) {
			p.answers = append(p.answers, newAnswer(rng, pick(rng, p.approvers...), ways...))
		}
	}
	if chance(30) {
		p.intrusions = append(p.intrusions, t.intrusion(rng, p.approvers, asker))
	}
	return p
}

func newAnswer(rng *rand.Rand, who *person, among ...way) answer {
	from := pick(rng, who.accounts...)
	return answer{who: who, way: pick(rng, among...), from: from, approve: rng.IntN(100) < 70, twice: rng.IntN(100) < 15}
}

// intrusion comes from the stranger, from a colleague who is no approver, or from
// the asking agent itself. None of them can see the card.
func (t *team) intrusion(rng *rand.Rand, approvers []*person, asker agent) answer {
	colleagues := slices.DeleteFunc(slices.Clone(t.members), func(p *person) bool { return slices.Contains(approvers, p) })
	return pick(rng,
		newAnswer(rng, t.stranger, byCommand),
		newAnswer(rng, pick(rng, colleagues...), byCommand),
		newAnswer(rng, pick(rng, colleagues...), byAPI),
		answer{who: &person{name: "the agent", token: asker.token}, way: byAPI, approve: true},
	)
}

func (a answer) want() history.Outcome {
	o := history.Outcome{Status: history.Denied, By: a.who.name, Via: "api"}
	if a.approve {
		o.Status = history.Approved
	}
	if a.way != byAPI {
		o.Via = a.from.on.Platform()
	}
	return o
}

// fleeting reports whether Slack drops the answer if no gateway takes it at once.
func (a answer) fleeting() bool { return a.want().Via == "slack" && a.way != byReply }

// hangsOn reports whether the request could stay pending if a were dropped. Any
// other answer is given only once, so that its loss would show.
func (p plan) hangsOn(a answer) bool {
	return !slices.ContainsFunc(p.answers, func(b answer) bool { return !b.fleeting() && (!p.joint || b.who == a.who) })
}
