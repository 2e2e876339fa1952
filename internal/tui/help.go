package tui

import tea "charm.land/bubbletea/v2"

// help lists the keys and the signs.
type help struct{ pager pager }

var helpRows = [][2]string{
	{"↑ ↓  j k", "Select, or scroll; pgup and pgdown go further"},
	{"tab", "Go to the next pane"},
	{"enter", "Open a request in full, or a thread"},
	{"a  d", "Approve or deny a request, with a note"},
	{confirmKey, "Confirm that; no other key decides"},
	{"m", "Write to an agent, or reply on a thread"},
	{"t", "Open the selection's thread"},
	{"/", "Show only the rows that have these words"},
	{"esc", "Go back, or clear the filter"},
	{"q  ctrl+c", "Quit"},
	{},
	{"● ◆ ○ ■", "Working, waiting for a person, idle, paused"},
	{"✉  ✓", "Not picked up yet, delivered"},
	{"⏎  ⇥  ↪", "A line break, a tab, a long line that goes on"},
	{"‹U+001B›", "A character that would be hidden, or drive the terminal"},
	{"•••", "A secret, masked"},
}

func (h *help) press(m *model, key tea.KeyPressMsg) tea.Cmd {
	switch name := key.String(); name {
	case "esc", "q", "?":
		m.close(h)
	default:
		h.pager.scroll(name)
	}
	return nil
}

func (h *help) hints(*model) string { return hints("esc", "back") }

func (h *help) draw(m *model, height int) []string {
	const indent = 12
	var lines []string
	for _, row := range append(helpRows, [2]string{}, [2]string{"Gateway", m.client.URL()}) {
		label := row[0]
		for _, line := range prose(row[1], m.width-boxColumns-indent) {
			lines = append(lines, bold.on(fit(label, indent))+line)
			label = ""
		}
	}
	shown := h.pager.show(lines, height-boxRows)
	return box{title: bold.on("HELP"), foot: h.pager.position(), edge: cyan}.around(shown, m.width, height)
}
