package web

import (
	"fmt"
	"net/url"
	"time"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"
)

func heading(title string, beside ...g.Node) g.Node {
	return h.Div(h.Class("heading"), h.H1(text(title)), g.Group(beside))
}

func section(title string, content ...g.Node) g.Node {
	return h.Section(h.H2(g.Text(title)), g.Group(content))
}

// empty stands in for a list with nothing in it, and says what to do next.
func empty(title, next string) g.Node {
	return h.Div(h.Class("empty"), h.P(h.Strong(g.Text(title))), h.P(advice(next)))
}

// rows lists items, or shows otherwise if there are none.
func rows[T any](items []T, otherwise g.Node, row func(T) g.Node) g.Node {
	if len(items) == 0 {
		return otherwise
	}
	return h.Ul(h.Class("rows"), g.Map(items, func(item T) g.Node { return h.Li(row(item)) }))
}

// row is a line of a list: what it is, with details below it, and its state at the end.
func row(what, details g.Node, end ...g.Node) g.Node {
	return g.Group{h.Div(h.Class("what"), h.Div(what), g.If(details != nil, h.Div(h.Class("muted"), details))), h.Div(h.Class("end"), g.Group(end))}
}

// joined puts a dot between those of parts that are there.
func joined(parts ...g.Node) g.Node {
	var all g.Group
	for _, part := range parts {
		if part != nil {
			all = append(all, g.If(all != nil, g.Text(" · ")), part)
		}
	}
	return all
}

// fact is a row of facts, or nothing if it has no value.
func fact(name string, value g.Node) g.Node {
	return g.If(value != nil, g.Group{h.Dt(g.Text(name)), h.Dd(value)})
}

func facts(all ...g.Node) g.Node { return h.Dl(h.Class("facts"), g.Group(all)) }

// badge shows a state, in the colour that the style sheet gives that word.
func badge(state string) g.Node {
	return h.Span(h.Class("badge"), h.Data("state", state), g.Text(state))
}

func problem(err error) g.Node {
	if err == nil {
		return nil
	}
	return h.P(h.Class("banner bad"), h.Role("alert"), advice(err.Error()))
}

func hint(words string) g.Node { return h.P(h.Class("muted"), advice(words)) }

func link(path, label string) g.Node { return h.A(h.Href(path), text(label)) }

func pathOf(list, id string) string { return "/" + list + "/" + url.PathEscape(id) }

// pager leads to the next page of a list, and from there back to the first.
func (v *visit) pager(next, label, first string) g.Node {
	if next == "" && v.query("cursor") == "" {
		return nil
	}
	to := func(cursor string) string {
		query := v.url.Query()
		query.Set("cursor", cursor)
		return "?" + query.Encode()
	}
	return h.P(h.Class("pager"), g.If(v.query("cursor") != "", link(to(""), first)), g.If(next != "", link(to(next), label)))
}

// moment shows a time in UTC, which the script turns into the visitor's own. Its form
// is "ago", "left" or "clock".
func moment(t time.Time, form string) g.Node {
	if t.IsZero() {
		return nil
	}
	t = t.UTC()
	return h.Time(h.DateTime(t.Format(time.RFC3339)), h.Data("form", form), g.If(form == "left", g.Text("until ")), g.Text(t.Format("2 Jan 15:04 UTC")))
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// form posts to the page that it is on.
func form(content ...g.Node) g.Node { return h.Form(h.Method("post"), g.Group(content)) }

// decides marks a form that the script holds back while it has just moved or appeared,
// since a click meant for what was there before would do something else.
var decides = h.Data("decides", "")

// button sends its form with the field "do".
func button(do, label string, more ...g.Node) g.Node {
	return h.Button(h.Name("do"), h.Value(do), g.Group(more), g.Text(label))
}

func hidden(name, value string) g.Node {
	return h.Input(h.Type("hidden"), h.Name(name), h.Value(value))
}

func field(label, help string, control g.Node) g.Node {
	return h.Label(h.Class("field"), h.Span(g.Text(label)), control, g.If(help != "", h.Small(advice(help))))
}

// input holds what was typed in it, if its form was refused.
func (v *visit) input(name string, more ...g.Node) g.Node {
	return h.Input(h.Name(name), h.Value(v.typed(name)), h.AutoComplete("off"), g.Attr("autocapitalize", "off"), g.Group(more))
}

// textarea is input for several lines. HTML drops a first line break.
func (v *visit) textarea(name string, more ...g.Node) g.Node {
	return h.Textarea(h.Name(name), g.Group(more), g.Text("\n"+v.typed(name)))
}
