package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/coordigent/coordigent/client"
)

// recipient is an agent or a thread, by id.
type recipient struct{ agent, thread, title string }

func toAgent(id, namespace, name string) recipient {
	return recipient{agent: id, title: "Message to " + address(namespace, name)}
}

func toThread(id string) recipient { return recipient{thread: id, title: "Reply"} }

// composer writes a message, below the screen that it was opened from.
type composer struct {
	to     recipient
	draft  *form
	behind screen
}

// compose opens the recipient's draft, which is kept until it is sent.
func (m *model) compose(to recipient) {
	if m.drafts[to] == nil {
		m.drafts[to] = &form{}
	}
	m.open(&composer{to, m.drafts[to], m.top()})
}

func (c *composer) press(m *model, key tea.KeyPressMsg) tea.Cmd {
	switch key.String() {
	case "esc":
		m.close(c)
	case "enter":
		return c.send(m)
	default:
		c.draft.press(key)
	}
	return nil
}

func (c *composer) paste(_ *model, text string) { c.draft.paste(text) }

func (c *composer) send(m *model) tea.Cmd {
	message := client.NewMessage{To: c.to.agent, ThreadID: c.to.thread, Text: c.draft.String()}
	if c.draft.busy || message.Text == "" {
		return nil
	}
	once := c.draft.submit(m.client)
	return call(func() (client.Sent, error) { return once.Send(m.ctx, message) },
		func(sent client.Sent, err error) tea.Cmd {
			if c.draft.settle(err); err != nil {
				m.say(red, "Not sent: %v", err)
				return nil
			}
			*c.draft = form{}
			m.close(c)
			m.say(green, "Sent to %s. %s", strings.Join(sent.To, ", "), sent.Note)
			return nil
		})
}

func (c *composer) hints(*model) string {
	if c.draft.busy {
		return faint.on("Sending…")
	}
	return hints("enter", "send", "ctrl+j", "new line", "esc", "close")
}

func (c *composer) draw(m *model, height int) []string {
	field := box{title: bold.on(c.to.title), edge: magenta}.around([]string{c.draft.view(m.width-boxColumns, "")}, m.width, boxRows+1)
	return append(c.behind.draw(m, height-len(field)), field...)
}
