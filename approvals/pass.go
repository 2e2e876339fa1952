package approvals

import (
	"slices"
	"strconv"
	"time"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// pass records a tool call that was cleared and has not been seen to end.
type pass struct {
	Call     string    `json:"call"`
	Dir      string    `json:"dir,omitempty"`
	Attempts []string  `json:"attempts"` // digests of the secrets and actions it answered
	Requests []string  `json:"requests"`
	Prompted bool      `json:"prompted,omitempty"` // it has answered the client's own prompt
	At       time.Time `json:"at"`
}

const (
	passes    = store.Table[string, []pass]("approval-passes") // per agent, oldest first
	maxPasses = 32
	// promptFollows is how soon after a clearance a client's own prompt for the
	// same call is taken to be about that very call.
	promptFollows = time.Minute
)

func (a Attempt) digest() string {
	return digest(a.Secret, a.Action.Digest(), strconv.FormatBool(a.Call.Question))
}

func issuePass(tx *store.Tx, agent string, a Attempt, spent []Request) {
	p := pass{Call: a.Call.Key, Dir: a.Action.Dir, Attempts: []string{a.digest()}, Prompted: a.Call.Prompt || a.Call.Question, At: tx.Now()}
	for _, r := range spent {
		p.Requests = append(p.Requests, string(r.ID))
	}
	list, _ := passes.Get(tx, agent)
	passes.Put(tx, agent, append(list[max(0, len(list)-maxPasses+1):], p))
}

// usePass clears an attempt that needs nothing more: one whose answer was lost,
// or the client's own prompt for a call that a card has just approved.
func usePass(tx *store.Tx, agent string, a Attempt) ([]Request, bool) {
	list, _ := passes.Get(tx, agent)
	i := slices.IndexFunc(list, func(p pass) bool { return slices.Contains(p.Attempts, a.digest()) })
	if i < 0 && a.Call.Prompt && !a.Call.Question {
		i = slices.IndexFunc(list, func(p pass) bool {
			return p.Call == a.Call.Key && p.Dir == a.Action.Dir && !p.Prompted && tx.Now().Sub(p.At) < promptFollows
		})
		if i >= 0 {
			list[i].Prompted, list[i].Attempts = true, append(list[i].Attempts, a.digest())
			passes.Put(tx, agent, list)
		}
	}
	if i < 0 {
		return nil, false
	}
	return requests.All(tx, list[i].Requests), true
}

// CallEnded notes on its cards that a tool call has run. For a call that needed
// no approval it writes nothing.
func (s *Service) CallEnded(tx *store.Tx, agent relay.AgentID, key string, failed bool) {
	if key == "" {
		return
	}
	s.WithdrawPrompts(tx, agent, key)
	list, _ := passes.Get(tx, string(agent))
	i := slices.IndexFunc(list, func(p pass) bool { return p.Call == key })
	if i < 0 {
		return
	}
	for _, r := range requests.All(tx, list[i].Requests) {
		if r.Run.EndedAt.IsZero() {
			r.Run = Run{EndedAt: tx.Now(), Tool: true}
			if failed {
				r.Run.ExitCode = 1
			}
			s.save(tx, r)
		}
	}
	passes.Put(tx, string(agent), slices.Delete(list, i, i+1))
}
