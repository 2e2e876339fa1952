package pulls

import (
	"slices"
	"time"

	"github.com/coordigent/coordigent/internal/retention"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// itemsAtOnce is the most failures and comments in one message.
const itemsAtOnce = 20

// following is one agent's account of one pull request.
type following struct {
	Thread relay.ThreadID `json:"thread"`

	Rounds []time.Time     `json:"rounds,omitempty"` // when each began that counts against the cap
	Causes []string        `json:"causes,omitempty"` // of the latest wake-ups
	Waker  relay.MessageID `json:"waker,omitempty"`  // the last message that woke it
	Capped bool            `json:"capped,omitempty"` // and its owner knows
}

const followings = store.Table[string, following]("pull-following")

func (s *Service) tell(tx *store.Tx, l listener, n *news) {
	id := digest(l.ID, n.branch, n.repo, n.number)
	f, known := followings.Get(tx, id)
	if !known {
		// A failure may have come before anything named the pull request.
		unnumbered := digest(l.ID, n.branch, n.repo, 0)
		f, _ = followings.Get(tx, unnumbered)
		followings.Delete(tx, unnumbered)
		retention.Attach(tx, l.ID.Key(), followings.Key(id))
	}
	wasCapped := f.Capped
	advice := relay.Advice{To: []relay.Agent{l.reader}, Subject: n.subject(), Wakes: l.leads && f.wakes(tx, l, n, s.config.Wakes)}
	if l.reader.ID != l.ID {
		advice.For = new(l.Party())
	}
	for items := range slices.Chunk(n.items(), itemsAtOnce) {
		advice.Thread, advice.Text = f.Thread, n.text(items)
		m := s.relay.Advise(tx, advice)
		if f.Thread = m.Thread; advice.Wakes {
			f.Waker, advice.Wakes = m.ID, false
		}
	}
	if f.Capped && !wasCapped {
		s.relay.Announce(tx, relay.Message{
			Thread: f.Thread, Kind: relay.Notice, From: relay.System(), To: []relay.Recipient{{Party: relay.PartyOf(l.Owner)}},
			Subject: n.subject(), Text: n.cappedText(l.Agent, s.config.Wakes),
		})
	}
	followings.Put(tx, id, f)
}
