package tui

import "fmt"

// wideFrom is the width from which messages stand beside the agents.
const wideFrom = 130

func (m *model) wide() bool { return m.width >= wideFrom }

// draw lays the panes out: stacked, or with messages beside the agents.
func (b *board) draw(m *model, height int) []string {
	if !m.wide() {
		heights := b.share(m, height, approvalsPane, agentsPane, messagesPane)
		var lines []string
		for pane, h := range heights {
			lines = append(lines, b.drawPane(m, pane, m.width, h)...)
		}
		return lines
	}
	upper := b.share(m, height, approvalsPane, agentsPane)[0]
	lines := b.drawPane(m, approvalsPane, m.width, upper)
	left := m.width * 11 / 20
	messages := b.drawPane(m, messagesPane, m.width-left, height-upper)
	for i, line := range b.drawPane(m, agentsPane, left, height-upper) {
		lines = append(lines, line+messages[i])
	}
	return lines
}

func rowHeight(m *model, pane int) int {
	if pane == approvalsPane || pane == messagesPane && m.wide() {
		return 2
	}
	return 1
}

// share divides height among stacked panes. They take a row each in turn while they
// have any, and the last takes what is left.
func (b *board) share(m *model, height int, panes ...int) []int {
	heights := make([]int, len(panes))
	for i := range heights {
		heights[i] = boxRows
		height -= boxRows
	}
	for round, grew := 0, true; grew; round++ {
		grew = false
		for i, pane := range panes {
			rows, cost := len(b.panes[pane].rows), rowHeight(m, pane)
			if pane == messagesPane && round >= 3 {
				continue
			}
			if rows == 0 {
				rows, cost = 1, 1 // for the words that say so
			}
			if round < rows && cost <= height {
				heights[i] += cost
				height -= cost
				grew = true
			}
		}
	}
	heights[len(heights)-1] += height
	return heights
}

var paneWords = [paneCount]struct{ title, empty string }{
	{"APPROVALS", "None pending. To try one: coord gate -- echo hello"},
	{"AGENTS", "None yet. Run coord init in a repository, then start your coding agent."},
	{"MESSAGES", "None yet. Select an agent and press m to write to it."},
}

func (b *board) drawPane(m *model, which, width, height int) []string {
	p, words := &b.panes[which], paneWords[which]
	frame, at := box{title: bold.on(words.title), edge: faint}, -1
	if which == b.focus {
		if at = b.index(); at >= 0 {
			frame.edge = cyan
		}
	}
	if filter := b.filter.String(); filter != "" {
		frame.title += yellow.on(fmt.Sprintf(" %d of %d match “%s”", len(p.rows), p.total, glimpse(filter)))
		words.empty = "No match. Press esc to show all."
	} else if which != messagesPane && p.total > 0 {
		frame.title += faint.on(fmt.Sprintf(" %d", p.total))
	}
	if len(p.rows) == 0 {
		return frame.around([]string{"  " + faint.on(words.empty)}, width, height)
	}

	room := max((height-boxRows)/rowHeight(m, which), 1)
	if at < 0 {
		p.top = 0
	} else {
		p.top = max(min(p.top, at, len(p.rows)-room), at-room+1, 0)
	}
	window := pager{top: p.top, height: room, total: len(p.rows)}
	frame.foot = window.position()
	var lines []string
	for i := window.top; i < window.bottom(); i++ {
		margin := "  "
		if i == at {
			margin = cyan.on("▌ ")
		}
		for _, line := range p.rows[i].draw(width - boxColumns - 2) {
			lines = append(lines, margin+line)
		}
	}
	return frame.around(lines, width, height)
}
