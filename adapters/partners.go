package adapters

import (
	"slices"
	"strings"
	"time"

	"github.com/coordigent/coordigent/internal/people"
	rt "github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/shortid"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
	"github.com/coordigent/coordigent/relay"
)

// partner is an agent that a person has lately talked with in their private chat.
type partner struct {
	Agent  relay.AgentID  `json:"agent"`
	Thread relay.ThreadID `json:"thread"`
	At     time.Time      `json:"at"`
}

// draft is plain text that waits for its writer to say whom it is for.
type draft struct {
	Person people.ID `json:"person"`
	Text   string    `json:"text"`
}

const (
	// partners holds, per private chat, whom the person last wrote to and who
	// has written since, the latest first.
	partners = store.Table[chatKey, []partner]("chat-partners")
	drafts   = store.Table[string, draft]("chat-draft")

	// rivalry is how long an earlier partner could still be the one meant.
	rivalry   = time.Hour
	draftLife = 24 * time.Hour

	verbSend Verb = "send" // its Ref is "draft:agent"
)

// spokeTo records a person's message.
func spokeTo(tx *store.Tx, chat chatKey, m relay.Message) {
	var list []partner
	for _, to := range m.To[:min(len(m.To), maxChoices)] {
		list = append(list, partner{relay.AgentID(to.ID), m.Thread, tx.Now()})
	}
	partners.Put(tx, chat, list)
}

// heardFrom records an agent's message.
func heardFrom(tx *store.Tx, chat chatKey, m relay.Message) {
	latest := partner{relay.AgentID(m.From.ID), m.Thread, tx.Now()}
	list, _ := partners.Get(tx, chat)
	list = slices.DeleteFunc(list, func(p partner) bool { return p.Agent == latest.Agent || tx.Now().Sub(p.At) > rivalry })
	partners.Put(tx, chat, append([]partner{latest}, list[:min(len(list), maxChoices-1)]...))
}

// plainText sends text typed in a private chat to the agent last spoken with,
// or asks whom it is for.
func (in *inbound) plainText() {
	text, ok := in.words(binding{})
	if !ok {
		return
	}
	recent, _ := partners.Get(in.tx, in.here)
	var candidates []relay.Agent
	for _, p := range recent {
		if agent, _ := relay.GetAgent(in.tx, p.Agent); agent.Live() {
			candidates = append(candidates, agent)
		}
	}
	if len(recent) == 1 && len(candidates) == 1 {
		in.sendPrivately(in.draftFor(recent[0].Agent, text))
		return
	}
	for _, agent := range relay.Agents(in.tx, relay.AgentFilter{}, relay.Page{Limit: 1000}).Items {
		listed := slices.ContainsFunc(candidates, func(a relay.Agent) bool { return a.ID == agent.ID })
		if !listed && agent.Kind != relay.Job && agent.Party().OpenTo(in.caller) {
			candidates = append(candidates, agent)
		}
	}
	if len(candidates) == 0 {
		in.say(notice("%s: you have no live agent. `%s` lists what I can do.", notPassedOn, in.Platform.Command("help")), binding{})
		return
	}
	id := shortid.New(8)
	drafts.Put(in.tx, id, draft{in.caller.Person.ID, text})
	timers.Forget(in.tx, drafts.Key(id), draftLife)
	question := notice("Which agent is that for? For any other, use `%s`.", in.Platform.Command("msg AGENT TEXT"))
	for _, agent := range candidates[:min(len(candidates), maxChoices)] {
		question.Buttons = append(question.Buttons, []Button{{rt.Cut(agent.Party().String(), 60), verbSend, id + ":" + string(agent.ID)}})
	}
	in.say(question, binding{})
}

// draftFor goes on with the private thread that the person has with an agent,
// if there is one. What is typed in private never lands on a shared thread.
func (in *inbound) draftFor(agent relay.AgentID, text string) relay.Draft {
	d := relay.Draft{To: string(agent), Text: text}
	recent, _ := partners.Get(in.tx, in.chat(in.User))
	if i := slices.IndexFunc(recent, func(p partner) bool { return p.Agent == agent }); i >= 0 {
		if thread, _ := relay.LoadThread(in.tx, recent[i].Thread); thread.Private {
			d.Thread = thread.ID
		}
	}
	return d
}

// sendDraft handles the tap that says whom a draft is for.
func (in *inbound) sendDraft() {
	id, agent, _ := strings.Cut(in.Ref, ":")
	d, ok := drafts.Get(in.tx, id)
	if !ok || !in.known || d.Person != in.caller.Person.ID {
		in.say(notice("That message was already sent, or is too old. Nothing was sent now."), binding{})
		return
	}
	if in.sendPrivately(in.draftFor(relay.AgentID(agent), d.Text)) {
		drafts.Delete(in.tx, id)
	}
}
