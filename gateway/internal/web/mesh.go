package web

import (
	"context"
	"fmt"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/coordigent/coordigent/client"
)

type access struct{ action, words string }

var accesses = []access{{"allow", "may write to"}, {"ask", "may only ask"}, {"deny", "may not reach"}}

func accessWords(action string) string {
	for _, a := range accesses {
		if a.action == action {
			return a.words
		}
	}
	return action
}

func showMesh(ctx context.Context, v *visit) (view, error) {
	topology, err := v.api.Topology(ctx, client.Page{Cursor: v.query("cursor"), Limit: pictured})
	if err != nil {
		return view{}, err
	}
	rules, err := v.api.AccessRules(ctx)
	if err != nil {
		return view{}, err
	}
	var found client.Discovery
	if v.me.Admin {
		found, err = v.api.Discovery(ctx)
	}
	return view{"Mesh", []g.Node{
		heading("Mesh"),
		g.If(len(found.Folders) > 0, section("Agents in folders", h.Div(live("found"), h.Class("stack"), discovery(found)))),
		section("Who may reach whom", h.Div(live("picture"), picture(topology), v.pager(topology.Next, "More namespaces", "First namespaces"))),
		section("Rules",
			h.Div(live("rules"), rows(rules.Items, nil, v.ruleRow)),
			g.If(v.me.Admin, v.ruleForm()),
			g.If(!v.me.Admin, hint("Only the admin can change a rule, or scan for agents.")),
		),
		g.If(v.me.Admin && len(found.Folders) == 0, section("Agents in folders", empty("The gateway has no folder to scan",
			"Start it with `coord serve --dir FOLDER`, or scan from a terminal with `coord agent scan FOLDER`."))),
	}}, err
}

func (v *visit) ruleRow(r client.AccessRule) g.Node {
	if r.BuiltIn {
		return row(h.P(h.Class("sentence"), text(r.Note)), g.Text("built in"), badge(r.Action))
	}
	var change g.Node
	if v.me.Admin {
		change = form(h.Class("buttons"), decides, hidden("do", "rule"), hidden("source", r.Source), hidden("target", r.Target),
			g.Map(accesses, func(a access) g.Node {
				return g.If(a.action != r.Action, h.Button(h.Class("quiet"), h.Name("action"), h.Value(a.action), g.Text("Set to "+a.action)))
			}))
	}
	return row(g.Group{exact(r.Source), g.Text(" " + accessWords(r.Action) + " "), exact(r.Target)}, text(r.Note), change, badge(r.Action))
}

func (v *visit) ruleForm() g.Node {
	return form(h.Class("card rule"),
		field("From", "", v.input("source", h.Required(), h.Placeholder("Namespace, or *"))),
		field("Rule", "", h.Select(h.Name("action"), g.Map(accesses, func(a access) g.Node {
			return h.Option(h.Value(a.action), g.If(a.action == v.word("action"), h.Selected()), g.Text(a.words))
		}))),
		field("To", "", v.input("target", h.Required(), h.Placeholder("Namespace, or *"))),
		button("rule", "Set the rule", h.Class("primary")),
	)
}

func discovery(found client.Discovery) g.Node {
	choice := func(dir string, buttons ...g.Node) g.Node {
		return form(h.Class("buttons"), decides, hidden("dir", dir), g.Group(buttons))
	}
	// Those that wait for a decision come first.
	var waiting, others []client.Candidate
	for _, c := range found.Candidates {
		if c.Status == "new" {
			waiting = append(waiting, c)
		} else {
			others = append(others, c)
		}
	}
	return g.Group{
		form(h.Class("heading"), h.Span(g.Text("Under "), exact(strings.Join(found.Folders, ", "))), button("scan", "Scan")),
		rows(append(waiting, others...), empty("No candidate", "Scan looks for folders in which a coding client is set up."), func(c client.Candidate) g.Node {
			end := badge(c.Status)
			if c.Status == "new" {
				end = choice(c.Dir, hidden("digest", c.Digest), button("approve", "Approve", h.Class("primary")), button("deny", "Deny", h.Class("danger")))
			}
			return row(g.Group{h.Strong(text(c.Namespace + "/" + c.Name)), h.Div(text(c.Persona)), h.Div(advice(c.Problem))}, joined(text(c.Client), exact(c.Dir)), end)
		}),
		rows(found.Denied, nil, func(dir string) g.Node {
			return row(exact(dir), nil, choice(dir, button("undo", "Undo", h.Class("quiet"))), badge("denied"))
		}),
	}
}

func changeMesh(ctx context.Context, v *visit) (outcome, error) {
	switch dir := v.form.Get("dir"); v.word("do") {
	case "rule":
		rule, err := v.api.SetAccess(ctx, client.Access{Source: v.word("source"), Target: v.word("target"), Action: v.word("action")})
		return outcome{notice: fmt.Sprintf("From now on, %s %s %s.", rule.Source, accessWords(rule.Action), rule.Target)}, err
	case "scan":
		found, err := v.api.Scan(ctx)
		return outcome{notice: "The scan found " + plural(len(found.Candidates), "folder") + "."}, err
	case "approve":
		a, err := v.api.ApproveCandidateAsSeen(ctx, dir, v.word("digest"))
		return outcome{notice: "Registered " + a.Namespace + "/" + a.Name + "."}, err
	case "deny":
		return outcome{notice: "Denied. Later scans pass it over."}, v.api.DenyCandidate(ctx, dir)
	case "undo":
		return outcome{notice: "It is no longer denied."}, v.api.UndoDenial(ctx, dir)
	}
	return outcome{}, errUnknownForm
}
