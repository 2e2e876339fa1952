package adapters

import (
	"context"

	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

// The verbs of a change of people, or a login, that waits to be confirmed.
const (
	verbConfirm Verb = "confirm"
	verbRefuse  Verb = "refuse"
)

func (h *Hub) observeTeam() {
	h.Team.OnPaired(askForReview)
	h.Team.OnRemoved(func(tx *store.Tx, _ people.Person) { askForReview(tx) })
	h.Team.OnNews(func(tx *store.Tx, to people.Person, text string) { h.tellPerson(tx, to, notice("%s", text)) })
	h.Team.OnProposed(func(tx *store.Tx, to people.Person, c people.Change) {
		question := notice("🔑 %s", c.Question())
		question.Buttons = [][]Button{{{"Confirm", verbConfirm, string(c.ID)}, {"Refuse", verbRefuse, string(c.ID)}}}
		h.tellPerson(tx, to, question)
	})
}

func (h *Hub) tellPerson(tx *store.Tx, to people.Person, content Content) {
	for _, chat := range h.privateChats(to) {
		enqueueAnswer(tx, chat, work{Say: &saying{Content: content}})
	}
}

func (in *inbound) link(code string) {
	switch person, linked, err := in.hub.Team.Pair(in.tx, code, in.Platform.Name(), in.User); {
	case err != nil:
		in.refuse(err, binding{})
	case linked:
		in.say(notice("Paired: this account is now %s's.", person.Name), binding{})
	default:
		in.say(notice("The code is right. This account is paired once whoever made the code confirms that in chat."), binding{})
	}
}

func (in *inbound) login(code string) {
	if err := in.hub.Team.ClaimLogin(in.tx, in.caller, code); err != nil {
		in.refuse(err, binding{})
	} else if in.Kind != Message || !in.Private {
		in.say(notice("Confirm or refuse the login in your private chat with me."), binding{})
	}
}

func (in *inbound) answerChange() {
	if !in.requireKnown("Nothing was changed", binding{}) {
		return
	}
	switch c, err := in.hub.Team.Answer(in.tx, in.caller, people.ChangeID(in.Ref), in.Verb == verbConfirm); {
	case err != nil:
		in.refuse(err, binding{})
	case c.Status == people.Done:
		in.say(notice("Confirmed."), binding{})
	default:
		in.say(notice("Refused. Nothing was changed."), binding{})
	}
}

// Invitation is how to use a pairing code on one platform.
type Invitation struct {
	Command string // what to send the bot
	Link    string // opens the chat and sends it; may be empty
}

// Invitations says, for each connected platform, how to use a pairing code.
func (h *Hub) Invitations(ctx context.Context, code string) map[string]Invitation {
	invitations := map[string]Invitation{}
	for _, l := range h.lines {
		invitations[l.Platform.Name()] = Invitation{l.Platform.Command("link " + code), l.Platform.PairingLink(ctx, code)}
	}
	return invitations
}

// Commands says how a command is typed on each connected platform.
func (h *Hub) Commands(text string) map[string]string {
	typed := map[string]string{}
	for _, l := range h.lines {
		typed[l.Platform.Name()] = l.Platform.Command(text)
	}
	return typed
}
