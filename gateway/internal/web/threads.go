package web

import (
	"cmp"
	"context"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/safetext"
)

const noSubject = "No subject"

func showThreads(ctx context.Context, v *visit) (view, error) {
	list, err := v.api.Threads(ctx, v.page())
	none := empty("No thread yet", "Write to an agent from its page, or run `coord msg AGENT TEXT`. What your agents write to each other appears here too.")
	return view{"Threads", []g.Node{
		heading("Threads"),
		h.Div(live("threads"),
			rows(list.Items, none, func(t client.ThreadInfo) g.Node {
				return row(threadLink(t.ThreadID, t.Subject), members(t), moment(t.CreatedAt, "ago"))
			}),
			v.pager(list.Next, "Earlier threads", "Latest threads"),
		),
	}}, err
}

func threadLink(id, subject string) g.Node {
	return link(pathOf("threads", id), cmp.Or(safetext.Mask(subject), noSubject))
}

func members(t client.ThreadInfo) g.Node {
	const most = 8
	var names []string
	for _, p := range t.Members[:min(len(t.Members), most)] {
		names = append(names, partyName(p.Namespace, p.Name))
	}
	if len(t.Members) > most {
		names = append(names, "and "+plural(len(t.Members)-most, "other"))
	}
	return joined(text(strings.Join(names, ", ")), g.If(t.Private, g.Text("private")))
}

// partyName has a namespace for an agent, which so cannot pass for a person.
func partyName(namespace, name string) string { return strings.TrimPrefix(namespace+"/"+name, "/") }

func showThread(ctx context.Context, v *visit) (view, error) {
	t, err := v.api.Thread(ctx, v.id, v.page())
	title := cmp.Or(safetext.Mask(t.Subject), noSubject)
	return view{title, []g.Node{
		heading(title),
		h.Div(live("messages"), h.Class("stack"),
			h.P(h.Class("muted"), members(t.ThreadInfo)),
			v.pager(t.Next, "Earlier messages", "Latest messages"),
			g.Map(t.Messages, func(m client.Message) g.Node {
				return message(m, m.FromKind == "person" && m.From == v.me.Person, false)
			}),
		),
		v.composer("Write in this thread"),
	}}, err
}

// message shows who wrote what, and how far it has come to each recipient.
func message(m client.Message, outgoing, withThread bool) g.Node {
	if strings.HasPrefix(m.Text, strings.TrimSuffix(m.Subject, "…")) { // it was made from the text
		m.Subject = "Thread"
	}
	return h.Article(h.ID("message-"+m.MessageID), h.Class("card message"), g.If(outgoing, h.Data("outgoing", "")),
		h.Header(
			h.Span(joined(
				h.Strong(text(partyName(m.FromNamespace, m.From))), g.If(m.Kind != "text", g.Text(m.Kind)),
				g.If(withThread, threadLink(m.ThreadID, m.Subject)),
			)),
			moment(m.SentAt, "ago"),
		),
		markdown(m.Text),
		h.Footer(g.Map(m.To, delivery), g.If(m.Refusal != "", h.Div(advice(m.Refusal)))),
	)
}

func delivery(to client.Recipient) g.Node {
	name := partyName(to.Namespace, to.Name)
	words := map[string]string{"queued": "Waiting for ", "expired": "Expired before it reached ", "dead": "Not sent to "}[to.Status]
	return h.Div(h.Data("state", to.Status), joined(text(cmp.Or(words, "Delivered to ")+name), moment(to.DeliveredAt, "clock")))
}

func (v *visit) composer(label string) g.Node {
	return form(h.Class("composer"), nonce(),
		v.textarea("text", h.Rows("2"), h.Required(), h.Placeholder(label), h.Aria("label", label)),
		button("send", "Send", h.Class("primary")),
	)
}

// send sends what was typed in a composer.
func (v *visit) send(ctx context.Context, m client.NewMessage) (outcome, error) {
	m.Text = v.typed("text")
	sent, err := v.once().Send(ctx, m)
	return outcome{notice: strings.TrimSpace("Sent to " + strings.Join(sent.To, ", ") + ". " + sent.Note)}, err
}

func reply(ctx context.Context, v *visit) (outcome, error) {
	return v.send(ctx, client.NewMessage{ThreadID: v.id})
}
