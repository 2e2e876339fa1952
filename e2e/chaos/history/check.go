package history

import (
	"fmt"
	"slices"
)

// Breach is a kind of broken promise.
type Breach string

// The breaches.
const (
	Lost            Breach = "acknowledged decisions lost"
	SpentTwice      Breach = "grants spent twice"
	BadGrant        Breach = "grants lost, or given without approval"
	WrongPerson     Breach = "decided by the wrong person"
	NotLinearizable Breach = "requests that are not linearizable"
	BadMessage      Breach = "messages lost, doubled or out of order"
	UntrueCard      Breach = "cards that do not end showing the true outcome"
	BadAudit        Breach = "errors in the audit trail"
	OtherTrouble    Breach = "other failures"
)

// Breaches lists them all.
var Breaches = []Breach{Lost, SpentTwice, BadGrant, WrongPerson, NotLinearizable, BadMessage, UntrueCard, BadAudit, OtherTrouble}

// Findings holds a description of each case of each breach.
type Findings map[Breach][]string

func (f Findings) add(breach Breach, format string, args ...any) {
	f[breach] = append(f[breach], fmt.Sprintf(format, args...))
}

// Check judges a history. It finds nothing if every promise was kept.
func Check(h *History) Findings {
	f := Findings{}
	for _, r := range h.Requests {
		f.checkDecision(r)
		f.checkDecider(r)
		f.checkGrant(r)
		f.checkCards(r)
		f.checkAudit(r)
		if !r.linearizable() {
			f.add(NotLinearizable, "%s ends as %v after %+v", r.ID, r.Final, r.Ops)
		}
		if r.Final.Ended() && r.Notices != 1 {
			f.add(BadMessage, "the agent of %s has %d messages with its outcome", r.ID, r.Notices)
		}
	}
	for _, s := range h.Streams {
		f.checkOrder(s.Name+", as received", s.Sent, s.Received)
		f.checkOrder(s.Name+", as stored", s.Sent, s.Stored)
	}
	if h.AuditError != "" {
		f.add(BadAudit, "%s", h.AuditError)
	}
	for _, id := range h.Unasked {
		f.add(OtherTrouble, "%s is in the store, but no caller was told of it", id)
	}
	for _, trouble := range h.Trouble {
		f.add(OtherTrouble, "%s", trouble)
	}
	return f
}

// checkDecision holds the gateways to any outcome that they showed to anybody.
func (f Findings) checkDecision(r *Request) {
	if r.Final.Status == "" {
		f.add(Lost, "%s is gone", r.ID)
		return
	}
	for _, op := range r.Ops {
		switch {
		case op.Seen.Ended() && !op.Seen.shows(r.Final):
			f.add(Lost, "%s was seen as %v at %s, and ends as %v", r.ID, op.Seen, op.Return, r.Final)
		case op.Kept && r.Final.Status == Pending && slices.Contains(r.Approvers, op.Want.By) &&
			(!r.Joint || op.Want.Status == Denied || r.allApproved(func(op Op) bool { return op.Kept || op.Result == OK })):
			f.add(Lost, "%s was answered with %v at %s, and is still pending", r.ID, op.Want, op.Call)
		default:
			continue
		}
		return
	}
}

// checkDecider wants each decision to be what an approver said, where they said it.
func (f Findings) checkDecider(r *Request) {
	outcomes := []Outcome{r.Final}
	for _, op := range r.Ops {
		if op.Seen.By != "" {
			outcomes = append(outcomes, op.Seen)
		}
	}
	for _, o := range outcomes {
		said := slices.ContainsFunc(r.Ops, func(op Op) bool { return op.Kind == Decide && op.Want == o })
		if (o.Status == Approved || o.Status == Denied) && (!said || !slices.Contains(r.Approvers, o.By)) {
			f.add(WrongPerson, "%s is for %v, and was %v; they said so: %t", r.ID, r.Approvers, o, said)
			return
		}
		if r.Joint && o.Status == Approved && !r.allApproved(func(Op) bool { return true }) {
			f.add(WrongPerson, "%s needs both of %v, and was %v without the other", r.ID, r.Approvers, o)
			return
		}
	}
}

// allApproved reports whether each approver gave an approval that counts.
func (r *Request) allApproved(counts func(Op) bool) bool {
	return !slices.ContainsFunc(r.Approvers, func(name string) bool {
		return !slices.ContainsFunc(r.Ops, func(op Op) bool { return op.Want.Status == Approved && op.Want.By == name && counts(op) })
	})
}

func (f Findings) checkGrant(r *Request) {
	granted, unanswered := map[string]bool{}, false
	for _, op := range r.Ops {
		if op.Kind == Spend && op.Result == OK {
			granted[op.Attempt] = true
		}
		unanswered = unanswered || op.Kind == Spend && op.Result == Unknown
	}
	if len(granted) > 1 {
		f.add(SpentTwice, "%s was granted to %d processes", r.ID, len(granted))
	}
	switch {
	case len(granted) > 0 && (r.Final.Status != Approved || !r.Spent):
		f.add(BadGrant, "%s was granted, and ends as %v; spent: %t", r.ID, r.Final, r.Spent)
	case len(granted) == 0 && r.Spent && !unanswered:
		f.add(BadGrant, "%s is spent, but every spender was refused", r.ID)
	}
}

// checkCards wants each chat to show the outcome unprompted. A duplicate whose id
// the bot never learnt may stay pending, but only until it is tapped.
func (f Findings) checkCards(r *Request) {
	current := map[string]bool{}
	for _, c := range r.Cards {
		switch {
		case c.Request != r.ID || !slices.Contains(r.Chats, c.Chat):
			f.add(UntrueCard, "%s has a card that should not exist: %+v", r.ID, c)
		case c.Shows == r.Final:
			current[c.Chat] = true
		case c.Shows.Status != Pending || c.Tapped != r.Final:
			f.add(UntrueCard, "%s ends as %v, and has the card %+v", r.ID, r.Final, c)
		}
	}
	for _, chat := range r.Chats {
		// A request that is withdrawn in time troubles nobody.
		spared := r.Final.Status == Cancelled && !slices.ContainsFunc(r.Cards, func(c Card) bool { return c.Chat == chat })
		if !current[chat] && !spared {
			f.add(UntrueCard, "%s ends as %v, which no card in %s shows", r.ID, r.Final, chat)
		}
	}
}

func (f Findings) checkAudit(r *Request) {
	want, spends := []Outcome{{Status: Pending}}, 0
	if r.Final.Ended() {
		want = append(want, r.Final)
	}
	if r.Spent {
		spends = 1
	}
	if !slices.Equal(r.Audit, want) || r.AuditSpends != spends {
		f.add(BadAudit, "%s has the entries %v and %d spends, and should have %v and %d", r.ID, r.Audit, r.AuditSpends, want, spends)
	}
}

func (f Findings) checkOrder(name string, sent, got []string) {
	seen, latest := map[string]bool{}, -1
	for _, text := range got {
		switch at := slices.Index(sent, text); {
		case at < 0:
			f.add(BadMessage, "%s: %q was never sent", name, text)
		case seen[text]:
			f.add(BadMessage, "%s: %q is doubled", name, text)
		case at < latest:
			f.add(BadMessage, "%s: %q comes after %q", name, text, sent[latest])
		default:
			latest = at
		}
		seen[text] = true
	}
	for _, text := range sent {
		if !seen[text] {
			f.add(BadMessage, "%s: %q is lost", name, text)
		}
	}
}
