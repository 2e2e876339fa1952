package adapters

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/audit"
	"github.com/coordigent/coordigent/internal/outbox"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
	"github.com/coordigent/coordigent/internal/verdict"
)

// bindingWait is how long a reply to an unknown post of ours waits for the post
// to be recorded. It must leave time to acknowledge within Slack's three seconds.
const bindingWait = time.Second

// inbound is one event inside the transaction that handles it.
type inbound struct {
	Event
	*line

	tx      *store.Tx
	here    chatKey
	reading verdict.Reading
	shows   approvals.ID // the request whose card the parent is, by its buttons

	caller people.Caller
	known  bool    // the sender is a paired person
	answer Content // for a Tap or a Command
}

// Handle implements Sink. One commit gives the event its effect and spends its
// id, so there is no inbound queue, and nothing to lose between the two.
func (l *line) Handle(ctx context.Context, event Event) (_ Content, err error) {
	defer func() { l.owed.Store(err != nil) }()
	here := l.chat(event.Chat)
	shows, err := l.identifyParent(ctx, here, event.Parent)
	if err != nil {
		return Content{}, err
	}
	reading := verdict.Read(event.Text)
	return store.Change(ctx, l.hub.Store, func(tx *store.Tx) (Content, error) {
		id := string(l.chat(event.ID))
		tx.Prefetch(l.firstReads(id, event)...)
		if spentEvents.Has(tx, id) {
			return Content{}, nil
		}
		in := &inbound{Event: event, line: l, tx: tx, here: here, reading: reading, shows: shows}
		in.caller.Via = l.Platform.Name()
		if event.Origin != Anonymous {
			in.caller.Person, in.known = people.WithAccount(tx, l.Platform.Name(), event.User)
		}
		if !in.predatesRestore() {
			in.dispatch()
		}
		// Talk that is none of our business leaves no trace.
		if tx.Dirty() || reading.Meaning != verdict.Message {
			spentEvents.Put(tx, id, true)
			timers.Forget(tx, spentEvents.Key(id), eventMemory)
		}
		if event.Kind == Reachable || event.Private {
			outbox.Wake(tx, string(here))
		}
		return in.answer, nil
	})
}

// firstReads names the records that handling an event begins with, to read in one trip.
func (l *line) firstReads(id string, event Event) []string {
	keys := []string{spentEvents.Key(id), people.Account{Platform: l.Platform.Name(), User: event.User}.Key()}
	if event.Parent != nil {
		keys = append(keys, bindings.Key(l.chat(event.Chat).message(event.Parent.ID)))
	}
	return keys
}

// identifyParent deals with a reply to a post of ours that was not recorded,
// because the call that made it has not returned or its answer was lost. It
// returns the request whose card that post is.
func (l *line) identifyParent(ctx context.Context, here chatKey, parent *Parent) (approvals.ID, error) {
	if parent == nil || !parent.Ours || parent.ID == "" {
		return "", nil
	}
	key := here.message(parent.ID)
	watcher := l.hub.Store.Watch(bindings.Key(key))
	defer watcher.Stop()
	bound, err := store.Read(ctx, l.hub.Store, func(tx *store.Tx) (bool, error) { return bindings.Has(tx, key), nil })
	if bound || err != nil {
		return "", err
	}
	timeout := time.After(bindingWait)
	if parent.Buttons != nil {
		// If they cannot be had, the person is asked to send the reply again.
		buttons, _ := parent.Buttons(ctx)
		if i := slices.IndexFunc(buttons, marksCard); i >= 0 {
			return approvals.ID(buttons[i].Ref), nil
		}
	}
	select {
	case <-watcher.C:
	case <-timeout:
	case <-ctx.Done():
	}
	return "", nil
}

func (in *inbound) dispatch() {
	switch in.Kind {
	case Message:
		in.message()
	case Tap:
		in.tap()
	case Command:
		in.runCommand(in.Text)
	case Moved:
		in.move(in.tx, in.here, in.MovedTo)
	case Reachable:
	}
}

func (in *inbound) message() {
	about, located := in.locate()
	if text, ok := strings.CutPrefix(in.Text, "/"); ok && in.Origin == Typed && in.isCommand(text, about) {
		in.runCommand(text)
		return
	}
	r, isRequest := approvals.Load(in.tx, about.Request)
	switch {
	case isRequest:
		in.aboutRequest(r, about.Card && in.Thread != in.Parent.ID)
	case about.Thread != "":
		in.replyOnThread(about)
	case in.Parent == nil:
		in.bare()
	// A parent that cannot be seen may be a card that was deleted.
	case located, in.Parent.Ours, in.Private, in.Mention, in.Parent.ID == "" && in.known && in.clear():
		in.stray(located)
	}
}

// locate finds what the message replies to: its parent, or else its topic.
func (in *inbound) locate() (about binding, found bool) {
	if in.Parent != nil {
		if in.shows != "" {
			in.hub.addCopy(in.tx, in.shows, in.here, in.Parent.ID, "")
			return binding{Request: in.shows, Card: true}, true
		}
		if about, found = bindings.Get(in.tx, in.here.message(in.Parent.ID)); found {
			return about, true
		}
		// In a Slack thread that our answer began, the answer is what people reply to.
		if in.Thread == in.Parent.ID {
			if answer, ok := answersTo.Get(in.tx, in.here.message(in.Thread)); ok && answer.Before(in.Message) {
				return bindings.Get(in.tx, in.here.message(answer))
			}
		}
	}
	about, found = bindings.Get(in.tx, in.here.message(in.Thread))
	return binding{Thread: about.Thread}, found && about.Thread != ""
}

// say answers the person where they spoke.
func (in *inbound) say(content Content, about binding) {
	if in.Kind != Message {
		in.answer = content
		return
	}
	about.Card = false
	enqueueAnswer(in.tx, in.here, work{Say: &saying{in.replyPlace(), content, about}})
}

// sayPrivately answers so that nobody else sees it.
func (in *inbound) sayPrivately(content Content) {
	if in.Kind != Message || in.Private {
		in.say(content, binding{})
		return
	}
	enqueueAnswer(in.tx, in.chat(in.User), work{Say: &saying{Content: content}})
}

// replyPlace is where an answer to this message belongs.
func (in *inbound) replyPlace() Place {
	if in.Private && in.Parent == nil {
		return Place{Thread: in.Thread}
	}
	return Place{Thread: in.Thread, ReplyTo: in.Message}
}

// refuse passes on a rule's refusal.
func (in *inbound) refuse(err error, about binding) {
	text := err.Error()
	if strings.HasPrefix(text, "request ") || strings.HasPrefix(text, "th") {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	in.say(notice("⚠️ %s.", strings.TrimSuffix(text, ".")), about)
}

// requireKnown tells a stranger that they are one. outcome says what did not happen.
func (in *inbound) requireKnown(outcome string, about binding) bool {
	if !in.known && outcome == nothingDecided {
		audit.Record(in.tx, audit.Entry{
			Kind: "decision.refused", Via: in.Platform.Name(), Request: string(cmp.Or(about.Request, in.tapped())),
			Detail: map[string]string{"code": "stranger", "account": in.Platform.Name() + ":" + in.User},
		})
	}
	switch {
	case in.known:
	case in.Origin == Anonymous:
		in.say(notice("%s: I cannot tell who sent that. Send it under your own name.", outcome), about)
	default:
		in.say(notice("%s: I don't know you (%s:%s). To pair, have the admin run `coord pair`, and send me the code.",
			outcome, in.Platform.Name(), in.User), about)
	}
	return in.known
}

// tapped returns the request that the event would decide, if it is such a tap.
func (in *inbound) tapped() approvals.ID {
	if in.Kind != Tap || !slices.Contains([]Verb{VerbApprove, VerbDeny, verbSession, verbPick}, in.Verb) {
		return ""
	}
	typed, _, _ := strings.Cut(in.Ref, ":")
	return approvals.ParseID(typed)
}

// spokenAt is when the person sent the message, as well as can be known.
func (in *inbound) spokenAt() time.Time {
	if in.At.IsZero() || in.At.After(in.tx.Now()) {
		return in.tx.Now()
	}
	return in.At
}
