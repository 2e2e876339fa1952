package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/coordigent/coordigent/client"
)

// The panes, from the top.
const (
	approvalsPane = iota
	agentsPane
	messagesPane
	paneCount
)

type pane struct {
	rows  []row // those that pass the filter
	total int
	top   int // the first in sight
}

// board is the first screen: what is selected, and what keys do to it.
type board struct {
	panes [paneCount]pane
	// The selection is an id, so a list that shifts never moves it. If its row goes,
	// nothing is selected until the person moves.
	focus    int
	selected string

	filter    editor
	filtering bool
}

// list fills the panes from the snapshot.
func (b *board) list(m *model) {
	filter := strings.Fields(strings.ToLower(b.filter.String()))
	for i, rows := range [paneCount][]row{approvalRows(m), agentRows(m), messageRows(m)} {
		b.panes[i].total = len(rows)
		b.panes[i].rows = slices.DeleteFunc(rows, func(r row) bool { return !r.matches(filter) })
	}
	if b.selected == "" {
		b.enter(approvalsPane, 1)
	}
}

// index is the selected row's place in its pane, or -1.
func (b *board) index() int {
	return slices.IndexFunc(b.panes[b.focus].rows, func(r row) bool { return r.id == b.selected })
}

// enter selects the first row of a pane, or of the next in direction that has one.
func (b *board) enter(pane, direction int) {
	for range paneCount {
		pane = (pane + paneCount) % paneCount
		if rows := b.panes[pane].rows; len(rows) > 0 {
			b.focus, b.selected = pane, rows[0].id
			return
		}
		pane += direction
	}
}

// move goes through the rows of all panes as through one list.
func (b *board) move(by int) {
	at := b.index()
	if at < 0 {
		b.enter(b.focus, 1)
		return
	}
	total := 0
	for i, p := range b.panes {
		if total += len(p.rows); i < b.focus {
			at += len(p.rows)
		}
	}
	at = min(max(at+by, 0), total-1)
	for i, p := range b.panes {
		if at < len(p.rows) {
			b.focus, b.selected = i, p.rows[at].id
			return
		}
		at -= len(p.rows)
	}
}

// selection returns the selected client.Approval, client.Agent or client.Message,
// or nil.
func (b *board) selection(m *model) any {
	if b.index() < 0 {
		return nil
	}
	switch b.focus {
	case approvalsPane:
		return m.Approvals[slices.IndexFunc(m.Approvals, func(r client.Approval) bool { return r.ID == b.selected })]
	case agentsPane:
		return m.Agents[slices.IndexFunc(m.Agents, func(a client.Agent) bool { return a.ID == b.selected })]
	}
	return m.Messages[slices.IndexFunc(m.Messages, func(s client.Message) bool { return s.MessageID == b.selected })]
}

func (b *board) press(m *model, key tea.KeyPressMsg) tea.Cmd {
	const page = 10
	if b.filtering {
		b.pressInFilter(m, key)
		return nil
	}
	switch name := key.String(); name {
	case "q":
		return tea.Quit
	case "?":
		m.open(&help{})
	case "/":
		b.filtering = true
	case "esc":
		b.filter = editor{}
		b.list(m)
	case "up", "k":
		b.move(-1)
	case "down", "j":
		b.move(1)
	case "pgup":
		b.move(-page)
	case "pgdown":
		b.move(page)
	case "tab":
		b.enter(b.focus+1, 1)
	case "shift+tab":
		b.enter(b.focus-1, -1)
	case "enter", "a", "d", "m", "t":
		return b.act(m, name)
	}
	return nil
}

func (b *board) pressInFilter(m *model, key tea.KeyPressMsg) {
	switch key.String() {
	case "enter", "up", "down", "tab":
		b.filtering = false
	case "esc":
		b.filter, b.filtering = editor{}, false
	default:
		b.filter.press(key)
	}
	b.refilter(m)
}

func (b *board) paste(m *model, text string) {
	if b.filtering {
		b.filter.insert(text)
		b.refilter(m)
	}
}

func (b *board) refilter(m *model) {
	b.list(m)
	if b.index() < 0 {
		b.enter(approvalsPane, 1)
	}
}

// act does to the selection what a key asks.
func (b *board) act(m *model, key string) tea.Cmd {
	selection := b.selection(m)
	if _, isRequest := selection.(client.Approval); !isRequest && (key == "a" || key == "d") {
		m.say(yellow, "Select a request first, with ↑ and ↓.")
		return nil
	}
	switch it := selection.(type) {
	case client.Approval:
		r := &review{request: it}
		if key == "enter" || key == "a" || key == "d" {
			m.open(r)
		}
		return r.act(m, key)
	case client.Agent:
		if key != "m" {
			return m.openLatestThread(it)
		}
		m.compose(toAgent(it.ID, it.Namespace, it.Name))
	case client.Message:
		cmd := m.openThread(it.ThreadID)
		if key == "m" {
			m.compose(toThread(it.ThreadID))
		}
		return cmd
	default:
		m.say(yellow, "Select something first, with ↑ and ↓.")
	}
	return nil
}

func (b *board) hints(m *model) string {
	if b.filtering {
		keys := hints("enter", "keep", "esc", "clear")
		return spread(bold.on("/")+b.filter.view(m.width-widthOf(keys)-5, "filter"), keys, m.width-2)
	}
	var keys []string
	switch b.selection(m).(type) {
	case client.Approval:
		keys = []string{"a", "approve", "d", "deny", "enter", "details", "m", "message"}
	case client.Agent:
		keys = []string{"m", "message", "enter", "thread", "tab", "next pane"}
	case client.Message:
		keys = []string{"enter", "thread", "m", "reply", "tab", "next pane"}
	default:
		keys = []string{"↑↓", "select"}
	}
	if b.filter.String() == "" {
		keys = append(keys, "/", "filter")
	} else {
		keys = append(keys, "esc", "show all")
	}
	return spread(hints(keys...), hints("?", "help", "q", "quit"), m.width-2)
}
