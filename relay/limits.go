package relay

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/store"
)

const maxSubjectChars = 200

// Rate is how many messages one sender may send in any stretch of time. The
// zero Rate is no limit.
type Rate struct {
	Count  int
	Window time.Duration
}

// recentSends holds, per sender, the times of the messages inside the window.
const recentSends = store.Table[string, []time.Time]("rate")

// toPeople ends the key of the messages to people.
const toPeople = "/people"

func (r *Relay) checkSize(d Draft) error {
	if strings.TrimSpace(d.Text) == "" {
		return fault.New(fault.Invalid, "empty_message", "the message has no text; write some")
	}
	if n := utf8.RuneCountInString(d.Text); n > r.config.MaxChars && !d.exempt {
		return fault.New(fault.Invalid, "message_too_long",
			"the message has %d characters and the limit is %d; shorten it, or put the details in a file and send its path", n, r.config.MaxChars)
	}
	if n := utf8.RuneCountInString(d.Subject); n > maxSubjectChars {
		return fault.New(fault.Invalid, "subject_too_long", "the subject has %d characters and the limit is %d; shorten it", n, maxSubjectChars)
	}
	return nil
}

// spendRate counts a message against its sender's rate. Messages to people are
// counted apart, so that talk among agents never keeps one from its owner.
func (r *Relay) spendRate(tx *store.Tx, from Party, toPerson bool) error {
	rate, key := r.config.Rate, from.ID
	if rate.Count == 0 {
		return nil
	}
	if toPerson {
		key += toPeople
	}
	sent, _ := recentSends.Get(tx, key)
	sent = slices.DeleteFunc(sent, func(at time.Time) bool { return tx.Now().Sub(at) >= rate.Window })
	if len(sent) >= rate.Count {
		wait := (sent[len(sent)-rate.Count].Add(rate.Window).Sub(tx.Now()) + time.Second - 1).Truncate(time.Second)
		err := fault.New(fault.RateLimited, "rate_limited",
			"%s has sent %d messages in the last %s, which is the limit; wait %s, and say more in each", from, rate.Count, rate.Window, wait)
		err.RetryAfter = wait
		return err
	}
	recentSends.Put(tx, key, append(sent, tx.Now()))
	return nil
}

// dropFull leaves out the agents whose inbox is at its limit, and refuses if that
// is all of them. The count is not tied to the commit, so that senders do not
// conflict: those of one moment can together go a little over.
func (r *Relay) dropFull(tx *store.Tx, m *Message) error {
	m.To = slices.DeleteFunc(m.To, func(to Recipient) bool {
		full := r.config.InboxDepth > 0 && to.Kind == AgentParty && WaitingCount(tx, to.Party) >= r.config.InboxDepth
		if full {
			m.full = append(m.full, to.String())
		}
		return full
	})
	if len(m.To) > 0 {
		return nil
	}
	return fault.New(fault.RateLimited, "inbox_full",
		"the inbox of %.200s has %d messages waiting, which is the limit (COORD_INBOX_DEPTH); send again once it has picked some up",
		strings.Join(m.full, ", "), r.config.InboxDepth)
}
