package web

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/safetext"
)

func showApproval(ctx context.Context, v *visit) (view, error) {
	r, err := v.api.Approval(ctx, v.id)
	if err != nil {
		return view{}, err
	}
	return view{"Request " + r.ID, []g.Node{
		heading("Request " + r.ID),
		h.Div(live("cards"), v.card(r, "")),
		g.If(v.typed("note") != "" && !v.awaited(r), section("Your note was not sent", h.Pre(text(v.typed("note"))))),
	}}, nil
}

func approvalRow(r client.Approval) g.Node {
	when, state := moment(r.DecidedAt, "ago"), r.DecidedBy
	if r.Status == client.Pending {
		when, state = moment(r.ExpiresAt, "left"), "Waits for "+strings.Join(r.Awaiting, ", ")
	}
	return row(link(pathOf("approvals", r.ID), safetext.Exact(r.Title)),
		joined(text(r.Namespace+"/"+r.Agent), text(state), when), badge(string(r.Status)))
}

// card shows all that a decision rests on, and below it the buttons. Nothing is cut or
// scrolls out of sight. After a decision the visitor goes to next.
func (v *visit) card(r client.Approval, next string) g.Node {
	pending := r.Status == client.Pending
	return h.Article(h.ID("request-"+r.ID), h.Class("card request"), h.Data("state", string(r.Status)),
		h.Header(
			h.H2(g.Text(safetext.Exact(r.Title))),
			g.If(pending, h.Span(h.Class("left"), moment(r.ExpiresAt, "left"))),
			g.If(!pending, badge(string(r.Status))),
		),
		h.P(h.Class("muted"), joined(
			link(pathOf("agents", r.AgentID), r.Namespace+"/"+r.Agent), text(r.Owner+"'s agent"), moment(r.CreatedAt, "ago"),
			link(pathOf("approvals", r.ID), r.ID), link(pathOf("threads", r.ThreadID), "Thread"),
		)),
		g.If(r.Detail != "", h.P(h.Class("detail"), masked(r.Detail))),
		g.If(r.Action != "", action(r.Action)),
		facts(
			fact("Folder", exact(r.Dir)),
			g.Map(r.Scripts, func(s client.Script) g.Node {
				return fact("Script", joined(exact(s.Path), g.Textf("SHA-256 %.12s", s.SHA256)))
			}),
			fact("Rule", text(r.Rule)),
			fact("Asked of", g.If(!pending || len(r.Approvers) > 1 || !v.awaited(r), text(r.AskedOf))),
			fact("Votes", text(r.Tally)),
			fact("Escalated to", text(strings.Join(r.EscalatedTo, ", "))),
			fact("Outcome", text(r.Ending)),
			fact("Note", text(r.Note)),
			fact("Since then", text(r.Progress)),
			fact("Session", text(cmp.Or(r.Allowance, &client.Allowance{}).Summary)),
		),
		v.controls(r, next),
	)
}

func (v *visit) controls(r client.Approval, next string) g.Node {
	post := g.Group{h.Action(pathOf("approvals", r.ID)), h.Class("stack"), hidden("next", next)}
	switch {
	case r.Allowance != nil && r.Allowance.Open:
		return form(post, h.Div(button("revoke", "End the approval for the session")))
	case !v.awaited(r):
		return nil
	case !v.me.MayDecide:
		return hint("This gateway takes decisions only in chat. Answer its card there, or send the bot `/coordigent approve " + r.ID + "`.")
	}
	// A note is a textarea, since Enter in an input would press the first button.
	label, buttons := "Note for the agent (optional)", g.Group{
		button("approve", "Approve", h.Class("primary")), button("deny", "Deny", h.Class("danger")),
		g.If(r.Repeatable, button("session", "Approve for the session", h.Title("The agent may repeat exactly this for an hour"))),
	}
	if r.Question {
		label, buttons = "Your answer", g.Group{button("approve", "Answer", h.Class("primary")), button("deny", "Decline", h.Class("danger"))}
	}
	return form(post, decides,
		g.If(len(r.Choices) > 0, h.Div(h.Class("buttons"), g.Map(r.Choices, func(choice string) g.Node {
			return h.Button(h.Name("choice"), h.Value(choice), g.Text(safetext.Exact(choice)))
		}))),
		v.textarea("note", h.Rows("1"), h.Placeholder(label), h.Aria("label", label)),
		h.Div(h.Class("buttons"), buttons),
	)
}

func decide(ctx context.Context, v *visit) (done outcome, err error) {
	var r client.Approval
	do, note := v.word("do"), strings.TrimSpace(v.typed("note"))
	switch {
	case do == "" && v.typed("choice") != "":
		note = strings.TrimSpace(v.typed("choice") + "\n" + note)
		r, err = v.api.Approve(ctx, v.id, note)
	case do == "approve":
		r, err = v.api.Approve(ctx, v.id, note)
	case do == "session":
		r, err = v.api.ApproveForSession(ctx, v.id, note)
	case do == "deny":
		r, err = v.api.Deny(ctx, v.id, note)
	case do == "revoke":
		_, err = v.api.RevokeAllowance(ctx, v.id)
		return outcome{notice: "The agent must ask again from now on."}, err
	default:
		err = errUnknownForm
	}
	if err == nil && (!v.gave(r, note) || do == "session" && r.Allowance == nil) {
		err = &client.Error{Status: http.StatusConflict, Detail: "request " + r.ID + " already had an answer, so this one changed nothing"}
	}
	if v.word("next") == "/" {
		done.next = "/"
	}
	state := string(r.Status)
	switch {
	case r.Status == client.Pending:
		state = "still pending, with " + r.Tally
	case r.Answer != "":
		state = "answered"
	}
	done.notice = state + ": " + safetext.Mask(r.Title)
	return done, err
}

// gave reports whether r holds the visitor's decision with that note. The API answers
// a late repeat of an outcome, whoever gives it, just as it answers the first.
func (v *visit) gave(r client.Approval, note string) bool {
	if r.Status == client.Denied {
		return r.DecidedBy == v.me.Person && r.Note == note
	}
	return slices.ContainsFunc(r.Votes, func(vote client.Vote) bool { return vote.By == v.me.Person && vote.Note == note })
}
