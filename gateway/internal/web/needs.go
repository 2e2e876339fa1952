package web

import (
	"context"
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/coordigent/coordigent/client"
)

// pendingShown is how many pending requests a page reads.
const pendingShown = 50

// split parts pending requests into those that await the visitor and the rest. Both
// are oldest first, so that a new card moves none that is being read.
func (v *visit) split(pending []client.Approval) (mine, others []client.Approval) {
	for _, r := range slices.Backward(pending) {
		if v.awaited(r) {
			mine = append(mine, r)
		} else {
			others = append(others, r)
		}
	}
	return mine, others
}

func (v *visit) awaited(r client.Approval) bool { return slices.Contains(r.Awaiting, v.me.Person) }

func showNeeds(ctx context.Context, v *visit) (_ view, err error) {
	pending := v.pending
	if cursor := v.query("cursor"); cursor != "" {
		if pending, err = v.api.Approvals(ctx, client.Pending, client.Page{Cursor: cursor, Limit: pendingShown}); err != nil {
			return view{}, err
		}
	}
	inbox, err := v.api.Inbox(ctx, "me", true, client.Page{Limit: pageSize / 2})
	if err != nil {
		return view{}, err
	}
	latest, err := v.api.Approvals(ctx, "", client.Page{Limit: pageSize / 2})
	if err != nil {
		return view{}, err
	}
	mine, others := v.split(pending.Items)
	ended := slices.DeleteFunc(latest.Items, func(r client.Approval) bool { return r.Status == client.Pending })
	return view{"Needs you", []g.Node{
		heading("Needs you"),
		h.Div(live("cards"), h.Class("stack"),
			g.Map(mine, func(r client.Approval) g.Node { return v.card(r, "/") }),
			g.If(len(mine) == 0 && pending.Next == "", empty("No request waits for you",
				"When an agent asks, its card appears here by itself. To see one, run `coord gate -- echo hello`.")),
		),
		h.Div(live("rest"),
			v.pager(pending.Next, "Earlier requests", "Latest requests"),
			g.If(inbox.Waiting > 0, unread(inbox)),
			g.If(len(others) > 0, section("Waiting for others", rows(others, nil, approvalRow))),
			g.If(len(ended) > 0, section("Ended lately", rows(ended, nil, approvalRow))),
		),
	}}, nil
}

func unread(inbox client.Inbox) g.Node {
	return section(plural(inbox.Waiting, "unread message"),
		rows(inbox.Messages, nil, func(m client.Stub) g.Node {
			return row(threadLink(m.ThreadID, m.Subject), text("From "+m.From), moment(m.SentAt, "ago"))
		}),
		form(h.Class("buttons"), g.Map(inbox.Messages, func(m client.Stub) g.Node { return hidden("message", m.MessageID) }), button("read", "Mark these as read")),
	)
}

func markRead(ctx context.Context, v *visit) (outcome, error) {
	read, err := v.api.MarkDelivered(ctx, "me", v.form["message"]...)
	return outcome{notice: "Marked " + plural(read.Marked, "message") + " as read."}, err
}
