package tui

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/safetext"
)

// row is a request, an agent or a message on the board.
type row struct {
	id string
	// words returns what a filter searches.
	words func() []string
	// draw returns as many lines as the pane gives a row.
	draw func(width int) []string
}

func (r row) matches(filter []string) bool {
	if len(filter) == 0 {
		return true
	}
	text := strings.ToLower(strings.Join(r.words(), " "))
	for _, word := range filter {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}

func approvalRows(m *model) (rows []row) {
	for i := range m.Approvals {
		r := &m.Approvals[i]
		rows = append(rows, row{
			id:    r.ID,
			words: func() []string { return []string{r.ID, r.Namespace + "/" + r.Agent, r.Title, r.Detail, r.Action} },
			draw: func(width int) []string {
				headline, what := gist(r)
				whom := glimpse(r.Tally)
				if !m.needsMe(*r) {
					whom = "waits for " + glimpse(strings.Join(r.Awaiting, ", "))
				}
				return []string{
					spread(cyan.on(address(r.Namespace, r.Agent))+"  "+headline, timeLeft(*r, m.now()), width),
					spread("  "+what, faint.on(fit(whom, min(widthOf(whom), width/3))), width),
				}
			},
		})
	}
	return rows
}

// gist is a request in two lines: what it is about, and the start of its action. A
// tool call's title repeats that start, so its reason stands there instead.
func gist(r *client.Approval) (headline, what string) {
	headline = bold.on(exactLine(r.Title))
	if r.Action == "" || r.Question && r.Action == r.Title {
		return headline, faint.on(glimpse(cmp.Or(strings.Join(r.Choices, " / "), r.Detail)))
	}
	lines := strings.Split(strings.TrimSuffix(safetext.Exact(r.Action), "\n"), "\n")
	if r.Detail != "" && lines[0] == safetext.Exact(r.Title) {
		headline = bold.on(glimpse(r.Detail))
	}
	what = yellow.on(markBreaks(lines[0]))
	if len(lines) > 1 {
		what += faint.on(fmt.Sprintf("  (line 1 of %d)", len(lines)))
	}
	return headline, what
}

func timeLeft(r client.Approval, now time.Time) string {
	left, look := r.ExpiresAt.Sub(now), faint
	if left < 5*time.Minute {
		look = red
	}
	return look.on(brief(left) + " left")
}

func agentRows(m *model) (rows []row) {
	longest := 0
	for i := range m.Agents {
		a := &m.Agents[i]
		longest = max(longest, widthOf(a.Namespace)+1+widthOf(a.Name))
		mark, state, look := stateOf(a)
		rows = append(rows, row{
			id: a.ID,
			words: func() []string {
				return []string{a.ShortID, a.Namespace + "/" + a.Name, a.Owner, state, a.Task, a.Branch}
			},
			draw: func(width int) []string {
				task, aside := glimpse(a.Task), ""
				if task == "" {
					task = faint.on(glimpse(a.Branch))
				}
				if a.Waiting > 0 {
					aside = magenta.on(fmt.Sprintf("✉ %d waiting", a.Waiting))
				} else if a.Owner != m.Me.Person {
					aside = faint.on(exactLine(a.Owner) + "'s")
				}
				name := cyan.on(fit(address(a.Namespace, a.Name), min(longest, width*2/5)))
				return []string{spread(look.on(mark)+" "+name+"  "+look.on(fit(state, 7))+"  "+task, aside, width)}
			},
		})
	}
	return rows
}

func stateOf(a *client.Agent) (mark, state string, look style) {
	switch {
	case a.Paused:
		return "■", "paused", red
	case a.State == "working":
		return "●", a.State, green
	case a.State == "waiting":
		return "◆", a.State, yellow
	}
	return "○", glimpse(a.State), faint
}

func messageRows(m *model) (rows []row) {
	longest := 0
	for i := range m.Messages {
		message := &m.Messages[i]
		between := route(message)
		longest = max(longest, widthOf(between))
		rows = append(rows, row{
			id:    message.MessageID,
			words: func() []string { return []string{between, message.Subject, message.Text} },
			draw: func(width int) []string {
				when := faint.on(stamp(message.SentAt, m.now())) + " "
				if m.wide() {
					return []string{spread(when+cyan.on(between), fate(message), width), "      " + glimpse(message.Text)}
				}
				column := cyan.on(fit(between, min(longest, width*9/20)))
				return []string{spread(when+column+"  "+glimpse(message.Text), fate(message), width)}
			},
		})
	}
	return rows
}

// route says who wrote to whom.
func route(message *client.Message) string {
	from := address(message.FromNamespace, message.From)
	if len(message.To) == 0 {
		return from
	}
	to := address(message.To[0].Namespace, message.To[0].Name)
	if others := len(message.To) - 1; others > 0 {
		to += fmt.Sprintf(" +%d", others)
	}
	return from + " → " + to
}

// fate says how far a message has come.
func fate(message *client.Message) string {
	switch message.Status {
	case "delivered":
		return faint.on("✓")
	case "queued":
		return magenta.on("✉")
	}
	return red.on(glimpse(message.Status))
}
