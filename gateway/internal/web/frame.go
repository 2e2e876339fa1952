package web

import (
	"strconv"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

type tab struct{ path, name string }

var tabs = []tab{
	{"/", "Needs you"}, {"/agents", "Agents"}, {"/threads", "Threads"}, {"/mesh", "Mesh"}, {"/tasks", "Tasks"}, {"/audit", "Audit"},
}

func document(title string, body ...g.Node) g.Node {
	return h.Doctype(h.HTML(h.Lang("en"),
		h.Head(
			h.Meta(h.Charset("utf-8")),
			h.Meta(h.Name("viewport"), h.Content("width=device-width, initial-scale=1")),
			h.Meta(h.Name("color-scheme"), h.Content("light dark")),
			h.TitleEl(text(title+" · Coordigent")),
			h.Link(h.Rel("icon"), h.Href(staticURL("icon.svg"))),
			h.Link(h.Rel("stylesheet"), h.Href(staticURL("site.css"))),
		),
		h.Body(body...),
	))
}

// frame puts a view under the tabs, which say on every page how many requests wait.
func (v *visit) frame(section string, shown view, banners g.Node) g.Node {
	var count string
	if mine, _ := v.split(v.pending.Items); len(mine) > 0 {
		if count = strconv.Itoa(len(mine)); v.pending.Next != "" {
			count += "+"
		}
		shown.title = "(" + count + ") " + shown.title
	}
	return document(shown.title,
		h.A(h.Class("skip"), h.Href("#main"), g.Text("Skip to the content")),
		h.Header(h.Class("top"),
			brand(),
			h.Nav(live("tabs"), h.Aria("label", "Sections"), g.Map(tabs, func(t tab) g.Node {
				return h.A(h.Href(t.path), g.If(t.path == section, h.Aria("current", "page")), g.Text(t.name),
					g.If(t.path == "/" && count != "", h.Span(h.Class("count"), g.Text(count))))
			})),
			h.Form(h.Class("who"), h.Method("post"), h.Action("/sign-out"), h.Span(text(v.me.Person)), h.Button(h.Class("quiet"), g.Text("Sign out"))),
		),
		h.P(h.ID("offline"), h.Role("status"), g.Attr("hidden"), g.Text("The gateway is out of reach, so this page may be out of date. Reconnecting…")),
		h.Main(h.ID("main"), banners, g.Group(shown.body)),
		h.Script(h.Type("module"), h.Src(staticURL("live.js"))),
	)
}

func brand() g.Node {
	return h.A(h.Class("brand"), h.Href("/"), h.Img(h.Src(staticURL("icon.svg")), h.Alt(""), h.Width("24"), h.Height("24")), g.Text("Coordigent"))
}

// live marks an element whose children the script keeps up to date. One with an id
// keeps what was typed in it.
func live(id string) g.Node { return g.Group{h.ID(id), h.Data("live", "")} }
