package runs

import (
	"cmp"
	"strings"
	"time"

	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/safetext"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
	"github.com/coordigent/coordigent/relay"
)

const (
	keptFor    = 24 * time.Hour // the record of a run; its thread stays
	maxRetries = 2
	maxSummary = 200
	maxError   = 500
	maxOutput  = 2000
)

// Result is how a run ended, as its runner saw it.
type Result struct {
	Answer string
	Error  string // empty if it did not fail
	Output string
	// CutOff says that it was stopped from outside, through no fault of its own.
	CutOff bool
}

// Finish records the end of a run. Only the first end counts.
func (s *Service) Finish(tx *store.Tx, caller people.Caller, id ID, result Result) (Run, error) {
	r, err := own(tx, caller, id)
	if err != nil || r.Over() {
		return r, err
	}
	return s.end(tx, r, result), nil
}

func (s *Service) end(tx *store.Tx, r Run, result Result) Run {
	answer := strings.TrimSpace(result.Answer)
	r.Error, r.Output = clip(result.Error, maxError), clip(result.Output, maxOutput)
	r.Summary = clip(strings.Join(strings.Fields(answer), " "), maxSummary)
	agent, _ := relay.GetAgent(tx, r.agentID())
	if r.Question {
		return s.endQuestion(tx, r, agent, answer)
	}

	held, _ := seats.Get(tx, agent.ID)
	held.Resumes = owed(tx, r, held.Resumes, result.CutOff)
	status := Done
	switch {
	case r.Error != "":
		status = Failed
		s.reportFailure(tx, r, message(tx, cmp.Or(r.Origin, r.Message)), held.parked())
	case held.parked():
		status = Parked
	}
	if status != Failed && answer != "" {
		s.answer(tx, r, agent, answer, status == Done)
	}
	r = s.close(tx, r, status)
	s.settle(tx, agent, held)
	return r
}

// close gives a run its last status, and ends its token.
func (s *Service) close(tx *store.Tx, r Run, status Status) Run {
	if r.Token != "" {
		people.TakeBack(tx, r.Token)
	}
	r.Status, r.Token = status, ""
	records.Put(tx, r.ID, r)
	open.Remove(tx, string(r.ID))
	timers.Forget(tx, r.ID.Key(), keptFor)
	for _, observe := range s.onEnded {
		observe(tx, r)
	}
	return r
}

// answer sends a turn's last words to whoever is owed them: a person who wrote
// about a request at once, and the origin when the work is done.
func (s *Service) answer(tx *store.Tx, r Run, agent relay.Agent, text string, done bool) {
	var unanswered []relay.Message
	if m := message(tx, r.Message); r.Message != r.Origin && m.WantsAnswer() {
		unanswered = append(unanswered, m)
	}
	switch origin := message(tx, r.Origin); {
	case !done:
	case origin.Kind == relay.Task:
		s.relay.Conclude(tx, agent, origin, text, false)
	case origin.WantsAnswer():
		unanswered = append(unanswered, origin)
	case origin.Urgent: // the gateway woke it, and reads no answers
		s.tell(tx, origin, relay.Text, agent.Party(), relay.PartyOf(agent.Owner), text)
	case r.Origin == "" && len(unanswered) == 0: // a kept session, whose terminal is gone
		s.tell(tx, message(tx, r.Message), relay.Text, agent.Party(), relay.PartyOf(agent.Owner), text)
	}
	for _, m := range unanswered {
		if _, err := s.relay.Reply(tx, agent, m, text); err != nil {
			s.tell(tx, m, relay.Notice, relay.System(), relay.PartyOf(agent.Owner),
				"The answer of "+r.Agent.String()+" did not reach "+m.From.String()+": "+err.Error()+"\n\nIt was:\n\n"+text)
		}
	}
}

// reportFailure tells the owner and the sender, on the thread of m.
func (s *Service) reportFailure(tx *store.Tx, r Run, m relay.Message, goesOn bool) {
	text := r.failure(false)
	if goesOn {
		text += " It will be resumed for its open request."
	} else {
		text += " It is not tried again."
	}
	agent, _ := relay.GetAgent(tx, r.agentID())
	owner := relay.PartyOf(agent.Owner)
	s.tell(tx, m, relay.Notice, relay.System(), owner, text+safetext.Block(r.Output))
	if m.From.ID != owner.ID && m.From.ID != r.Agent.ID && m.From.Kind != relay.SystemParty && m.Kind != relay.Decision {
		s.tell(tx, m, relay.Notice, relay.System(), m.From, text)
	}
}

func (s *Service) tell(tx *store.Tx, about relay.Message, kind relay.MessageKind, from, to relay.Party, text string) {
	s.relay.Announce(tx, relay.Message{Thread: about.Thread, Kind: kind, From: from, To: []relay.Recipient{{Party: to}}, Subject: about.Subject, Text: text})
}

// failure says why the run failed, with what it printed if that is for its owner.
func (r Run) failure(forOwner bool) string {
	text := "The run of " + r.Agent.String() + " failed: " + strings.TrimSuffix(r.Error, ".") + "."
	if forOwner {
		text += safetext.Block(r.Output)
	}
	return text
}

// clip masks before it cuts, since half a secret no longer looks like one.
func clip(text string, limit int) string {
	return richtext.Cut(safetext.Mask(strings.TrimSpace(text)), limit)
}
