package web

import (
	"fmt"
	"math"
	"math/cmplx"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/richtext"
)

// pictured is how many namespaces fit around the ring and stay legible on a phone.
const pictured = 8

const (
	ringRadius = 125
	nodeRadius = 22
)

// picture draws namespaces on a ring, with an arrow for each way that is open. A point
// is a complex number, with the ring's centre at 0.
func picture(t client.Topology) g.Node {
	n := len(t.Namespaces)
	if n == 0 {
		return empty("No namespace has an agent", "Run `coord init` in a repository and start a coding client there. Each repository becomes a namespace.")
	}
	radius, start, height := float64(ringRadius), -math.Pi/2, 2*ringRadius+110
	if n <= 2 { // side by side
		radius, start, height = ringRadius*float64(n-1), math.Pi, 130
	}
	at := map[string]complex128{}
	for i, namespace := range t.Namespaces {
		at[namespace.Name] = cmplx.Rect(radius, start+2*math.Pi*float64(i)/float64(n))
	}
	return h.Figure(h.Class("card picture"),
		h.SVG(g.Attr("viewBox", fmt.Sprintf("-200 %d 400 %d", -height/2, height)), h.Role("group"), h.Aria("label", "Namespaces, and who may reach whom"),
			g.El("marker", h.ID("head"), g.Attr("viewBox", "0 0 10 10"), g.Attr("refX", "8"), g.Attr("refY", "5"),
				g.Attr("markerWidth", "6"), g.Attr("markerHeight", "6"), g.Attr("orient", "auto"), g.El("path", g.Attr("d", "M0 0L10 5L0 10z"))),
			g.Map(t.Links, func(l client.Access) g.Node { return arrow(l, at[l.Source], at[l.Target]) }),
			g.Map(t.Namespaces, func(namespace client.Namespace) g.Node { return node(namespace, at[namespace.Name]) }),
		),
		h.FigCaption(g.Text("A circle is a namespace, with its number of agents, who all reach each other. "+
			"A solid arrow may write, and a dashed one may only ask.")),
	)
}

// arrow bends to its own side, so that the one back does not cover it.
func arrow(l client.Access, from, to complex128) g.Node {
	bend := (from+to)/2 + (to-from)*-0.09i
	rim := func(centre complex128) complex128 { return centre + cmplx.Rect(nodeRadius+4, cmplx.Phase(bend-centre)) }
	xy := func(p complex128) string { return fmt.Sprintf("%.1f %.1f", real(p), imag(p)) }
	return g.El("path", h.Class("arrow"), h.Data("action", l.Action), g.Attr("d", "M"+xy(rim(from))+"Q"+xy(bend)+" "+xy(rim(to))),
		g.Attr("marker-end", "url(#head)"), g.El("title", text(l.Source+" "+accessWords(l.Action)+" "+l.Target)))
}

func node(namespace client.Namespace, at complex128) g.Node {
	label := nodeRadius + 18
	if imag(at) < -1 { // on the side away from the arrows
		label = -nodeRadius - 9
	}
	return h.A(h.Href(namespacePath(namespace.Name)), g.El("title", text(namespace.Name+": "+plural(namespace.Agents, "agent"))),
		g.El("g", g.Attr("transform", fmt.Sprintf("translate(%.1f %.1f)", real(at), imag(at))),
			g.El("circle", g.Attr("r", fmt.Sprint(nodeRadius))),
			g.El("text", g.Attr("y", "5"), g.Textf("%d", namespace.Agents)),
			g.El("text", h.Class("name"), g.Attr("y", fmt.Sprint(label)), text(richtext.Cut(namespace.Name, 18))),
		))
}
