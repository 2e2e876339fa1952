package tui

import (
	"math"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/coordigent/coordigent/client"
)

// thread shows the latest of a conversation, and follows it.
type thread struct {
	id      string
	content client.Thread
	// One reading is under way at a time, so that none overtakes another.
	reading, stale bool

	pager pager
	lines []string // content, laid out for width
	width int
}

func (m *model) openThread(id string) tea.Cmd {
	t := &thread{id: id}
	m.open(t)
	return t.refresh(m)
}

func (m *model) openLatestThread(agent client.Agent) tea.Cmd {
	if agent.Owner != m.Me.Person { // its inbox is closed, but not what it has written to us or we to it
		for _, message := range m.Messages {
			if message.FromID == agent.ID || slices.ContainsFunc(message.To, func(to client.Recipient) bool { return to.ID == agent.ID }) {
				return m.openThread(message.ThreadID)
			}
		}
		m.say(yellow, "%s is %s's, and has no recent thread with you. Press m to write to it.", agent.Name, agent.Owner)
		return nil
	}
	return call(func() (client.List[client.Message], error) {
		return m.client.Messages(m.ctx, agent.ID, client.Page{Limit: 1})
	}, func(latest client.List[client.Message], err error) tea.Cmd {
		switch {
		case m.top() != m.board: // the person has gone on to something else
		case err != nil:
			m.say(red, "%v", err)
		case len(latest.Items) == 0:
			m.say(yellow, "%s has no messages yet. Press m to write to it.", agent.Name)
		default:
			return m.openThread(latest.Items[0].ThreadID)
		}
		return nil
	})
}

func (t *thread) refresh(m *model) tea.Cmd {
	if t.stale = t.reading; t.stale {
		return nil
	}
	t.reading = true
	return call(func() (client.Thread, error) { return m.client.Thread(m.ctx, t.id, client.Page{Limit: keptMessages}) },
		func(content client.Thread, err error) tea.Cmd {
			t.reading = false
			if err != nil {
				m.say(red, "Cannot read the thread: %v", err)
			} else {
				t.content, t.lines = content, nil
			}
			switch {
			case !slices.Contains(m.screens, screen(t)):
				return nil
			case t.stale:
				return tea.Batch(t.markRead(m), t.refresh(m))
			}
			return t.markRead(m)
		})
}

// markRead records that the person has the messages that were for them. If that
// fails they stay waiting, and the next reading tries again.
func (t *thread) markRead(m *model) tea.Cmd {
	var ids []string
	for _, message := range t.content.Messages {
		if slices.ContainsFunc(message.To, func(to client.Recipient) bool {
			return to.Kind == "person" && to.Name == m.Me.Person && to.Status == "queued"
		}) {
			ids = append(ids, message.MessageID)
		}
	}
	if len(ids) == 0 || m.Me.Agent != nil {
		return nil
	}
	return func() tea.Msg {
		_, _ = m.client.MarkDelivered(m.ctx, "me", ids...)
		return nil
	}
}

func (t *thread) press(m *model, key tea.KeyPressMsg) tea.Cmd {
	switch name := key.String(); name {
	case "esc", "q":
		m.close(t)
	case "m":
		m.compose(toThread(t.id))
	default:
		t.pager.scroll(name)
	}
	return nil
}

func (t *thread) hints(*model) string { return hints("m", "reply", "↑↓", "scroll", "esc", "back") }

func (t *thread) draw(m *model, height int) []string {
	if t.lines == nil || t.width != m.width {
		t.lines, t.width = t.layOut(m), m.width
	}
	if t.pager.bottom() == t.pager.total {
		t.pager.top = math.MaxInt
	}
	shown := t.pager.show(t.lines, height-boxRows)
	return box{title: bold.on("THREAD") + " " + glimpse(t.content.Subject), foot: t.pager.position(), edge: cyan}.around(shown, m.width, height)
}

// layOut indents each message's text, so that none of it can pass for a heading.
func (t *thread) layOut(m *model) (lines []string) {
	const indent = "      "
	width := m.width - boxColumns
	if t.content.Next != "" {
		lines = prose("For earlier messages: coord thread show "+t.id, width)
	}
	for _, message := range t.content.Messages {
		if len(lines) > 0 {
			lines = append(lines, "")
		}
		lines = append(lines, spread(faint.on(stamp(message.SentAt, m.now()))+" "+cyan.on(route(&message)), fate(&message), width))
		for _, line := range prose(message.Text, width-len(indent)) {
			lines = append(lines, indent+line)
		}
	}
	return lines
}
