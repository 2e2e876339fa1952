package adapters

import (
	"cmp"
	"strings"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/outbox"
	rt "github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/verdict"
)

const (
	nothingDecided = "Nothing was decided"
	// quietMinute is how long after one request ends a bare word might still
	// have been meant for it.
	quietMinute = time.Minute
	// lateAnswer is how long after a request ends a clear word in a shared chat
	// is still taken for an answer to it, and told that it came too late.
	lateAnswer = approvals.DefaultLife
)

// aboutRequest handles a message known to be about r. onCard says that it can
// be answering nothing but the card, which is what lets a casual word decide.
func (in *inbound) aboutRequest(r approvals.Request, onCard bool) {
	about := binding{Request: r.ID}
	if r.Call.Question && r.Status == approvals.Pending && (onCard || in.Parent != nil) {
		in.answerQuestion(r)
		return
	}
	if in.reading.Meaning == verdict.Message {
		about.Thread = r.Thread
		in.replyOnThread(about)
		return
	}
	if in.Origin == Edited && r.Status != approvals.Pending || !in.mayBeDeciding(about) {
		return
	}
	if err := in.hub.Approvals.MayDecide(in.tx, in.caller, r, in.At); err != nil {
		in.refuse(err, about)
		return
	}
	if in.reading.Meaning == verdict.Unsure || in.reading.Casual && !onCard {
		in.confirm(r)
		return
	}
	in.decide(r.ID, approvals.Decision{Approve: in.reading.Meaning == verdict.Approve, Note: in.reading.Note})
}

// mayBeDeciding turns away words that are not a known person's own.
func (in *inbound) mayBeDeciding(about binding) bool {
	if !in.requireKnown(nothingDecided, about) {
		return false
	}
	if in.Kind == Message && in.Origin != Typed {
		in.say(notice("%s: an edited or forwarded message never decides. Send a new one of your own, or use the buttons.", nothingDecided), about)
		return false
	}
	return true
}

// confirm asks with buttons, since asking again is cheap and a wrong approval is not.
func (in *inbound) confirm(r approvals.Request) {
	lead := nothingDecided + " yet: I am not sure what you meant. Use a button, or reply with just “approve” or “deny”."
	if in.keepCondition(r) {
		lead += " Your words will go to the agent as a note, but nothing enforces them: an approval covers the action as shown."
	}
	in.say(choice(lead, []approvals.Request{r}), binding{Request: r.ID})
}

// decide is the one way in which chat votes on a request, or ends it.
func (in *inbound) decide(id approvals.ID, d approvals.Decision) {
	about := binding{Request: id}
	earlier := in.conditionFor(id, d.Approve)
	d.Note, d.At = cmp.Or(d.Note, earlier.Words), in.At
	r, err := in.hub.Approvals.Decide(in.tx, in.caller, id, d)
	if err != nil {
		in.refuse(err, about)
		return
	}
	in.dropCondition(earlier)
	if r.Status == approvals.Pending {
		in.say(Content{Text: rt.Text("☑️ Your approval counts, once. " + rt.Cut(oneLine(r.Title), 150) + " is still pending, with " + rt.Cut(r.Tally(), noteRoom))}, about)
		return
	}
	in.say(Content{Text: rt.Text(headline(r) + rt.Cut(oneLine(r.Title), 150))}, about)
}

// tap handles a button. It names its request, so nothing else can change.
func (in *inbound) tap() {
	switch in.Verb {
	case VerbApprove, VerbDeny:
		if !in.requireKnown(nothingDecided, binding{}) {
			return
		}
		id := approvals.ParseID(in.Ref)
		if in.Message != "" && !bindings.Has(in.tx, in.here.message(in.Message)) {
			in.hub.addCopy(in.tx, id, in.here, in.Message, "")
		}
		in.decide(id, approvals.Decision{Approve: in.Verb == VerbApprove})
	case verbSession, verbRevoke, verbPick:
		in.tapOnCall()
	case verbConfirm, verbRefuse:
		in.answerChange()
	case verbSend:
		in.sendDraft()
	default:
		in.say(notice("That button does nothing any more."), binding{})
	}
}

// bare handles a message that replies to nothing.
func (in *inbound) bare() {
	if in.reading.Meaning == verdict.Message && !in.Private {
		if in.Mention && in.Origin == Typed {
			in.help()
		}
		return
	}
	pending, total := in.pendingHere()
	latest, onCard := in.latestCard()
	switch {
	case in.reading.Meaning == verdict.Message && onCard && latest.Status == approvals.Pending:
		in.aboutRequest(latest, true)
	case in.reading.Meaning == verdict.Message, total == 0 && !in.clear() && in.Private && !onCard:
		in.plainText()
	case !in.Private && !in.Mention && !in.meantForUs(total):
		// People in a shared chat are talking among themselves.
	case total == 0:
		in.nothingPending()
	case total == 1 && in.follows(pending[0]) && !in.endedWithin(quietMinute) && !in.namesAnother(pending[0]):
		in.aboutRequest(pending[0], onCard && latest.ID == pending[0].ID)
	default:
		in.askWhich(pending)
	}
}

// clear reports whether the message is a verdict that can mean nothing else.
func (in *inbound) clear() bool {
	return !in.reading.Casual && (in.reading.Meaning == verdict.Approve || in.reading.Meaning == verdict.Deny)
}

// meantForUs reports whether a bare verdict in a shared chat calls for an answer.
func (in *inbound) meantForUs(pending int) bool {
	if pending > 0 {
		return in.clear() || in.known
	}
	return in.clear() && (in.endedWithin(quietMinute) || in.known && in.endedWithin(lateAnswer))
}

// stray handles a reply to a message that is about nothing we know.
func (in *inbound) stray(recorded bool) {
	pending, _ := in.pendingHere()
	switch {
	case in.Origin == Edited:
	case in.reading.Meaning != verdict.Message && len(pending) > 0:
		in.askWhich(pending)
	case in.clear():
		in.nothingPending()
	case in.Private && (recorded || !in.Parent.Ours):
		in.plainText()
	case !recorded:
		in.say(notice("I cannot tell what that replies to, so nothing was done. Please send it again, as a reply to my latest post about it."), binding{})
	}
}

func (in *inbound) pendingHere() (some []approvals.Request, total int) {
	page := pendingIn.Of(string(in.here)).Range(in.tx, store.Span{Limit: maxChoices + 1})
	for _, id := range page.Members {
		if r, ok := approvals.Load(in.tx, approvals.ID(id)); ok {
			some = append(some, r)
		}
	}
	if len(some) < len(page.Members) {
		return some, len(some)
	}
	return some, page.Total
}

// latestCard returns the request whose card is the last thing that the bot has
// said in this private chat.
func (in *inbound) latestCard() (approvals.Request, bool) {
	// A post that is still queued may be on the person's screen already.
	if !in.Private || outbox.Queued(in.tx, string(in.here), classAnswer, classChatter) > 0 {
		return approvals.Request{}, false
	}
	latest, _ := latestPosts.Get(in.tx, in.here)
	about, _ := bindings.Get(in.tx, in.here.message(latest))
	r, _ := approvals.Load(in.tx, about.Request)
	return r, about.Card && latest.Before(in.Message)
}

// follows reports whether the message came after r's card, and in sight of it.
// It goes by message ids, never by clocks.
func (in *inbound) follows(r approvals.Request) bool {
	set, _ := cardSets.Get(in.tx, r.ID)
	posted, ok := set.first(in.here)
	return ok && posted.ID.Before(in.Message) && in.Thread == ""
}

// endedWithin reports whether a request ended here in the stretch before the
// message was sent, or since.
func (in *inbound) endedWithin(stretch time.Duration) bool {
	last, ok := lastEndings.Get(in.tx, in.here)
	return ok && last.At.After(in.spokenAt().Add(-stretch))
}

// namesAnother reports whether the words go on with the id of a different request.
func (in *inbound) namesAnother(r approvals.Request) bool {
	word, _, _ := strings.Cut(in.reading.Note, " ")
	other, ok := approvals.Load(in.tx, approvals.ParseID(strings.TrimRight(word, ",.:;")))
	return ok && other.ID != r.ID
}

func (in *inbound) askWhich(pending []approvals.Request) {
	if in.Origin == Edited || !in.mayBeDeciding(binding{}) {
		return
	}
	var about binding
	in.keepCondition(pending...)
	if len(pending) == 1 {
		about.Request = pending[0].ID
	}
	in.say(choice(nothingDecided+": I cannot be sure which request you mean. Use a button, or reply to its card.", pending), about)
}

func (in *inbound) nothingPending() {
	if in.Origin == Edited || !in.requireKnown(nothingDecided, binding{}) {
		return
	}
	last, _ := lastEndings.Get(in.tx, in.here)
	if r, ok := approvals.Load(in.tx, last.Request); ok {
		in.say(notice("No request is pending here. The last was `%s`. %s.", r.ID, r.Ending()), binding{})
		return
	}
	in.say(notice("No request is pending here."), binding{})
}
