package web

import (
	"context"
	"net/url"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/coordigent/coordigent/client"
)

func showAgents(ctx context.Context, v *visit) (view, error) {
	filter := client.AgentFilter{Namespace: v.query("namespace"), Ended: v.query("ended") != ""}
	list, err := v.api.Agents(ctx, filter, v.page())
	if err != nil {
		return view{}, err
	}
	none := empty("No agent is here yet", "Run `coord init` in a repository and start a coding client there, or register one with `coord agent create NAME`.")
	if filter != (client.AgentFilter{}) {
		none = empty("No agent matches", "Clear the filter to see all that are live.")
	}
	return view{"Agents", []g.Node{
		heading("Agents", h.Form(h.Class("filter"), h.Role("search"),
			h.Input(h.Name("namespace"), h.Value(filter.Namespace), h.Placeholder("Namespace"), h.Aria("label", "Namespace"), g.Attr("autocapitalize", "off")),
			h.Label(h.Input(h.Type("checkbox"), h.Name("ended"), g.If(filter.Ended, h.Checked())), g.Text(" Ended")),
			h.Button(g.Text("Filter")),
		)),
		h.Div(live("agents"), rows(list.Items, none, agentRow), v.pager(list.Next, "More agents", "First agents")),
	}}, nil
}

func agentRow(a client.Agent) g.Node {
	return row(
		g.Group{link(pathOf("agents", a.ID), a.Namespace+"/"+a.Name), g.If(a.Task != "", h.Div(masked(a.Task)))},
		joined(text(a.ShortID), text(a.Owner), text(a.Client), text(a.Branch)),
		agentState(a),
	)
}

func agentState(a client.Agent) g.Node {
	return g.Group{
		g.If(a.Waiting > 0, h.Span(h.Class("mail"), g.Textf("✉ %d waiting", a.Waiting))),
		g.If(a.Paused, badge("paused")),
		badge(a.State),
	}
}

func namespacePath(name string) string { return "/agents?namespace=" + url.QueryEscape(name) }

func showAgent(ctx context.Context, v *visit) (view, error) {
	a, err := v.api.Agent(ctx, v.id)
	if err != nil {
		return view{}, err
	}
	var (
		mine, ended = a.Owner == v.me.Person, a.State == "ended"
		files       client.List[client.FileClaim]
		messages    client.List[client.Message]
		asks        []client.Approval
	)
	if !ended {
		files, err = v.api.Files(ctx, client.FileFilter{Namespace: a.Namespace, Agent: a.ID}, client.Page{Limit: pageSize})
	}
	silence := empty("Its messages are "+a.Owner+"'s to see", "What you write to it, and what it answers, is under Threads.")
	if mine && err == nil {
		messages, err = v.api.Messages(ctx, a.ID, v.page())
		silence = empty("No message yet", "What it sends and is sent appears here, with when each was delivered.")
	}
	for _, r := range v.pending.Items {
		if r.AgentID == a.ID {
			asks = append(asks, r)
		}
	}
	return view{a.Name, []g.Node{
		h.Div(live("agent"),
			heading(a.Name, h.Div(h.Class("end"), agentState(a), g.If(!ended && (mine || v.me.Admin), form(decides,
				g.If(a.Paused, button("resume", "Resume")), g.If(!a.Paused, button("pause", "Pause")),
			)))),
			h.Div(h.Class("card"), agentFacts(a)),
			g.If(len(asks) > 0, section("It asks", rows(asks, nil, approvalRow))),
			section("Files it holds",
				rows(files.Items, hint("None. An edit claims a file, and so does `coord files claim PATH`."), fileRow),
				g.If(files.Next != "", hint("It holds more; `coord files` lists them all.")),
			),
		),
		section("Messages",
			g.If(!ended, v.composer("Write to "+a.Name)),
			h.Div(live("messages"), h.Class("stack"),
				g.Map(messages.Items, func(m client.Message) g.Node { return message(m, m.FromID == a.ID, true) }),
				g.If(len(messages.Items) == 0, silence),
				v.pager(messages.Next, "Earlier messages", "Latest messages"),
			),
		),
	}}, err
}

func agentFacts(a client.Agent) g.Node {
	return facts(
		fact("Working on", masked(a.Task)),
		fact("Namespace", link(namespacePath(a.Namespace), a.Namespace)),
		fact("Owner", text(a.Owner)),
		fact("Kind", joined(text(a.Kind), text(a.Client), g.Group{g.Text("started "), moment(a.CreatedAt, "ago")})),
		fact("Branch", exact(a.Branch)),
		fact("Folder", exact(a.Dir)),
		fact("Id", exact(a.ID)),
	)
}

func fileRow(c client.FileClaim) g.Node {
	return row(exact(c.Path), masked(c.Note), h.Span(g.Text("claimed "), moment(c.Since, "ago")))
}

func tendAgent(ctx context.Context, v *visit) (outcome, error) {
	a, err := v.api.Agent(ctx, v.id) // so that "all" and "everyone" are no address here
	if err != nil {
		return outcome{}, err
	}
	switch v.word("do") {
	case "send":
		return v.send(ctx, client.NewMessage{To: a.ID})
	case "pause":
		_, err := v.api.Pause(ctx, a.ID)
		return outcome{notice: "Paused. It is not woken, and its tool calls are refused."}, err
	case "resume":
		_, err := v.api.Resume(ctx, a.ID)
		return outcome{notice: "Resumed."}, err
	}
	return outcome{}, errUnknownForm
}
