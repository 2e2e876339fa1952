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

	CountsUntil time.Time `json:"counts_until"` // when the cap is done with its last news
}

const (
	followings    = store.Table[string, following]("pull-following")
	oldFollowings = retention.Kind("pull-following")
)

// removeFollowing does not wait for the agent to end: a resident may see any number
// of pull requests.
func removeFollowing(tx *store.Tx, id string, cutOff time.Time) (needed bool) {
	if f, _ := followings.Get(tx, id); f.CountsUntil.After(cutOff) {
		return true
	}
	followings.Delete(tx, id)
	return false
}

func (s *Service) tell(tx *store.Tx, l listener, n *news) {
	id := digest(l.ID, n.branch, n.repo, n.number)
	f, known := followings.Get(tx, id)
	if !known {
		// A failure may have come before anything named the pull request.
		unnumbered := digest(l.ID, n.branch, n.repo, 0)
		f, _ = followings.Get(tx, unnumbered)
		followings.Delete(tx, unnumbered)
		oldFollowings.Note(tx, id)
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
	f.CountsUntil = tx.Now().Add(s.config.Wakes.Window)
	followings.Put(tx, id, f)
}
