package web

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/richtext"
)

// plotted is how many of the latest requests the plot looks at.
const plotted = 100

func showAudit(ctx context.Context, v *visit) (view, error) {
	filter := client.AuditFilter{Kind: v.query("kind"), By: v.query("by"), NewestFirst: true}
	trail, err := v.api.Audit(ctx, filter, v.page())
	if err != nil {
		return view{}, err
	}
	latest, err := v.api.Approvals(ctx, "", client.Page{Limit: plotted})
	none := empty("Nothing is on record yet", "Each request, decision and change of a rule will be. To make one, run `coord gate -- echo hello`.")
	if filter.Kind+filter.By != "" || trail.Next != "" {
		none = empty("No entry here matches", "Change the filter, or look at earlier entries.")
	}
	return view{"Audit", []g.Node{
		heading("Audit"),
		section("How long decisions take", h.Div(live("plot"), plot(latest.Items))),
		h.Section(
			h.Div(h.Class("heading"), h.H2(g.Text("The trail")), h.Form(h.Class("filter"), h.Role("search"),
				h.Input(h.Name("kind"), h.Value(filter.Kind), h.Placeholder("Kind: request"), h.Aria("label", "Kind"), g.Attr("autocapitalize", "off")),
				h.Input(h.Name("by"), h.Value(filter.By), h.Placeholder("Person"), h.Aria("label", "Person"), g.Attr("autocapitalize", "off")),
				h.Button(g.Text("Filter")),
			)),
			h.Div(live("trail"), rows(trail.Items, none, entryRow), v.pager(trail.Next, "Earlier entries", "Latest entries")),
			hint("`coord audit verify` checks that no entry is altered or missing."),
		),
	}}, err
}

func entryRow(e client.AuditEntry) g.Node {
	var (
		details g.Group
		gist    []string
	)
	for _, name := range slices.Sorted(maps.Keys(e.Detail)) {
		details = append(details, fact(name, text(e.Detail[name])))
		gist = append(gist, name+" "+richtext.Cut(e.Detail[name], 40))
	}
	var who g.Node
	if e.By != "" {
		who = text(e.By + " via " + cmp.Or(e.Via, "the gateway"))
	}
	return h.Details(h.Class("entry"), h.Data("key", e.Hash),
		h.Summary(row(joined(h.Strong(text(e.Kind)), text(e.Detail["title"])), joined(g.Textf("#%d", e.Seq), who,
			g.If(e.Detail["title"] == "", text(strings.Join(gist, ", ")))), moment(e.At, "clock"))),
		facts(fact("request", g.If(e.Request != "", link(pathOf("approvals", e.Request), e.Request))), details, fact("hash", exact(e.Hash))),
	)
}
