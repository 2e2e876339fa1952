package relay

import (
	"cmp"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

// Draft is a message that someone wants to send.
type Draft struct {
	// To is an agent's address, a person's name, "owner", "everyone" or
	// "project", or "NAMESPACE/everyone". It may be empty in an answer.
	To      string
	Subject string
	Text    string
	Thread  ThreadID // empty starts a new one
	// ReplyTo is the id of the message that this one answers, or else the
	// address at which an answer to this one is wanted ("me" for the sender).
	ReplyTo string
	// Namespace is where a person stands, which is what "everyone" means to them.
	Namespace string
	// MaxHops, if set, lets the chain run for no more than that many messages,
	// this one included. It can lower the budget but never raise it.
	MaxHops int
	// Aside says that a person wrote it in their private chat, so that neither it
	// nor its answer may be shown with the rest of the thread.
	Aside bool

	exempt bool // from rate and length
}

// sending is a draft on its way through the checks.
type sending struct {
	Draft
	caller people.Caller
	from   Party
	thread Thread
	// question is the message being answered: the one that ReplyTo names, or
	// else the last that the sender was handed on the thread.
	question Message
	named    bool // ReplyTo named the question
}

// Send checks a draft against the limits, the access rules and the budget, and
// queues it for its recipients. A message refused for its hop is kept as a dead
// letter, so in that one case the transaction commits despite the error.
func (r *Relay) Send(tx *store.Tx, caller people.Caller, draft Draft) (Message, error) {
	s, err := r.prepare(tx, caller, draft)
	if err != nil {
		return Message{}, err
	}
	m := Message{Kind: Text, From: s.from, Text: s.Text, Subject: cmp.Or(s.Subject, s.thread.Subject)}
	if m.To, err = r.recipients(tx, s); err != nil {
		return Message{}, err
	}
	if err := s.checkLogin(m.To); err != nil {
		return Message{}, err
	}
	for _, to := range m.To {
		if s.answersTo(tx, to.Party) {
			m.Answers = s.question.ID
		} else if err := MayWrite(tx, s.from, to.Party); err != nil {
			return Message{}, err
		}
	}
	if m.ReplyTo, err = r.returnAddress(tx, s); err != nil {
		return Message{}, err
	}
	toPerson := m.To[0].Kind == PersonParty
	if !s.exempt {
		if err := r.dropFull(tx, &m); err != nil {
			return Message{}, err
		}
		if err := r.spendRate(tx, s.from, toPerson); err != nil {
			return Message{}, err
		}
	}
	if s.Thread == "" {
		s.thread.Private = toPerson || s.from.Kind != AgentParty
	}
	m.Aside = s.isAside(m.To)
	m.Private = s.thread.Private || m.Aside || toPerson && s.question.Private
	if s.from.Kind == AgentParty && !toPerson {
		if err := r.spendHop(tx, s, &m); err != nil {
			return Message{}, err
		}
	}
	m.To = routeToSessions(tx, s.thread, s.from, m.To)
	m.markQuiet(tx)
	return r.post(tx, s.thread, m), nil
}

// checkLogin keeps someone with only a machine's token to a new thread with one
// agent of their own.
func (s sending) checkLogin(to []Recipient) error {
	if s.caller.Agent != "" || s.Thread != "" || s.ReplyTo != "" || to[0].Owner != s.from.Owner {
		return s.caller.RequireLogin("send that")
	}
	return nil
}

// prepare finds the sender, the thread and the question.
func (r *Relay) prepare(tx *store.Tx, caller people.Caller, draft Draft) (s sending, err error) {
	s = sending{Draft: draft, caller: caller}
	s.To, s.ReplyTo, s.Subject = strings.TrimSpace(s.To), strings.TrimSpace(s.ReplyTo), strings.Join(strings.Fields(s.Subject), " ")
	if err := r.checkSize(s.Draft); err != nil {
		return s, err
	}
	if s.from, err = Self(tx, caller); err != nil {
		return s, err
	}
	if uuid.Validate(s.ReplyTo) == nil && !agents.Has(tx, AgentID(strings.ToLower(s.ReplyTo))) {
		if s.question, err = GetMessage(tx, caller, MessageID(s.ReplyTo)); err != nil {
			return s, err
		}
		if s.question.Refusal != "" || s.Thread != "" && !strings.EqualFold(string(s.Thread), string(s.question.Thread)) {
			return s, fault.New(fault.Invalid, "wrong_thread", "message %s is not on that thread; leave the thread out, and the answer finds it", s.question.ID)
		}
		s.named, s.ReplyTo, s.Thread = true, "", s.question.Thread
	}
	if s.Thread == "" {
		s.thread = newThread(tx, cmp.Or(s.Subject, summary(s.Text)))
		return s, nil
	}
	if s.thread, err = GetThread(tx, caller, s.Thread); err != nil {
		return s, err
	}
	// In chat, what a person answers is told by where they type.
	if !s.named && !caller.InChat() {
		s.question = lastHanded(tx, s.from, s.thread.ID)
	}
	return s, nil
}

// isAside reports whether the message is for the eyes of one person and the agent
// alone. The answer to an aside is one too, whichever of the two gives it.
func (s sending) isAside(to []Recipient) bool {
	toAsker := len(to) == 1 && to[0].ID == s.question.From.ID
	switch {
	case toAsker && s.question.Aside:
		return true
	case s.from.Kind == PersonParty:
		return s.Aside
	}
	// A person who is named, here or as a return address, did not ask in the open.
	return to[0].Kind == PersonParty && (s.To != "" || !toAsker && s.question.ReplyTo != nil)
}

// answerGoesTo is where an answer to m belongs.
func (m Message) answerGoesTo() Party {
	if m.ReplyTo != nil {
		return *m.ReplyTo
	}
	return m.From
}

// answersTo reports whether the message is an answer that to is owed, which
// needs no access rule of its own for as long as the asker can reach both ends.
func (s sending) answersTo(tx *store.Tx, to Party) bool {
	q := s.question
	return (s.named || q.ReplyTo != nil) && q.recipient(s.from.ID) >= 0 &&
		q.answerGoesTo().ID == to.ID && MayWrite(tx, q.From, s.from) == nil && MayWrite(tx, q.From, to) == nil
}

// returnAddress resolves ReplyTo. A sender cannot use it to have an answer
// carried where the sender could not write itself.
func (r *Relay) returnAddress(tx *store.Tx, s sending) (*Party, error) {
	if s.ReplyTo == "" {
		return nil, nil
	}
	if strings.EqualFold(s.ReplyTo, "me") {
		return &s.from, nil
	}
	party, err := r.findParty(tx, s.caller, s.ReplyTo)
	if err == nil {
		err = requireReachable(tx, party)
	}
	if err != nil {
		return nil, err
	}
	return &party, MayWrite(tx, s.from, party)
}

// summary is the subject of a thread that was given none: how its text begins.
func summary(text string) string {
	const length = 60
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	words := strings.Fields(line)
	// Whole words only: half a secret would no longer look like one to mask.
	size := 0
	if i := slices.IndexFunc(words, func(w string) bool { size += len([]rune(w)) + 1; return size > length+1 }); i >= 0 {
		return strings.Join(words[:i], " ") + "…"
	}
	return strings.Join(words, " ")
}
