package adapters

import (
	"strings"

	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/retention"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

const notPassedOn = "That was not passed on"

// seat is where a person last spoke on a thread, and so where answers go.
type seat struct {
	Chat    chatKey `json:"chat"`
	At      Place   `json:"at,omitzero"`
	Private bool    `json:"private,omitempty"`
}

const (
	seats = store.Table[string, seat]("chat-seat")
	// addressees holds, by chatKey.message, the one agent that gets the replies to
	// a message in a private chat.
	addressees = store.Table[string, string]("chat-addressee")
)

func seatKey(thread relay.ThreadID, person people.ID) string {
	return string(thread) + "/" + string(person)
}

// replyOnThread passes a person's reply to the agents of a thread.
func (in *inbound) replyOnThread(about binding) {
	text, ok := in.words(about)
	if !ok {
		return
	}
	draft := relay.Draft{Thread: about.Thread, Text: text}
	if in.Private && in.Parent != nil {
		draft.To, _ = addressees.Get(in.tx, in.here.message(in.Parent.ID))
	}
	// What is typed in private stays there, unless it answers a mirror kept there.
	draft.Aside = in.Private && (draft.To != "" || !anchors.Has(in.tx, anchorKey(in.here, about.Thread)))
	m, err := in.hub.Relay.Send(in.tx, in.caller, draft)
	if err != nil {
		in.refuse(err, about)
		return
	}
	if draft.To != "" {
		addressees.Put(in.tx, in.here.message(in.Message), draft.To)
	}
	bind(in.tx, in.here.message(in.Message), about)
	putSeat(in.tx, m.Thread, in.caller.Person.ID, seat{in.here, in.replyPlace(), in.Private})
	if in.Private {
		spokeTo(in.tx, in.here, m)
	}
	promiseReceipt(in.tx, m, receipt{Chat: in.here, ReactTo: in.Message})
	if caveat := m.Caveat(); caveat != "" {
		in.say(notice("%s", caveat), about)
	}
}

// words returns what of the message can go to an agent, having told the sender
// of whatever cannot.
func (in *inbound) words(about binding) (text string, ok bool) {
	if in.Origin == Edited || !in.requireKnown(notPassedOn, about) {
		return "", false
	}
	text = strings.TrimSpace(in.Text)
	if in.Media != "" && text == "" {
		in.say(notice("%s: I cannot give an agent %s. Type it instead.", notPassedOn, in.Media), about)
	} else {
		in.mentionMedia(about)
	}
	if in.Origin == Forwarded && text != "" {
		text = "Forwarded, not my own words:\n\n> " + strings.ReplaceAll(text, "\n", "\n> ")
	}
	return text, text != ""
}

func (in *inbound) mentionMedia(about binding) {
	if in.Media != "" {
		in.say(notice("I cannot give an agent %s, so only your text goes on.", in.Media), about)
	}
}

// writeTo handles "msg AGENT TEXT".
func (in *inbound) writeTo(args string) {
	to, text := nextWord(args)
	if text == "" {
		in.say(notice("Use it like this: `%s`", in.Platform.Command("msg AGENT TEXT")), binding{})
		return
	}
	if in.sendPrivately(relay.Draft{To: to, Text: text, Namespace: in.namespaceHere()}) {
		in.mentionMedia(binding{})
	}
}

// sendPrivately sends a person's message, and has its receipt and its answers
// come to their private chat.
func (in *inbound) sendPrivately(draft relay.Draft) bool {
	draft.Aside = true
	m, err := in.hub.Relay.Send(in.tx, in.caller, draft)
	if err != nil {
		in.refuse(err, binding{})
		return false
	}
	private := in.chat(in.User)
	putSeat(in.tx, m.Thread, in.caller.Person.ID, seat{Chat: private, Private: true})
	spokeTo(in.tx, private, m)
	promiseReceipt(in.tx, m, receipt{Chat: private})
	if caveat := m.Caveat(); caveat != "" {
		in.say(notice("%s", caveat), binding{})
	} else if in.Kind != Message {
		in.say(notice("Queued for %s. The answer will come in your private chat with me.", m.Recipients()), binding{})
	}
	return true
}

func putSeat(tx *store.Tx, thread relay.ThreadID, person people.ID, s seat) {
	seats.Put(tx, seatKey(thread, person), s)
	retention.Attach(tx, thread.Key(), seats.Key(seatKey(thread, person)))
}
