package demo

import (
	"slices"
	"strconv"
	"strings"

	"github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/standin"
	"github.com/coordigent/coordigent/internal/standin/telegramsim"
)

// phone is the owner's private chat with the bot.
type phone struct {
	screen   *screen
	telegram *telegramsim.Server
	user     string

	shown    []standin.Message // the transcript as last drawn
	keyboard standin.Message   // the latest message drawn with buttons
}

// card is the bot's first message, as last drawn.
func (p *phone) card() standin.Message {
	if len(p.shown) == 0 {
		return standin.Message{}
	}
	return p.shown[0]
}

// enter presses the button that line names, or else sends line: as a command, or
// as a reply to the card.
func (p *phone) enter(line string) {
	card := p.card()
	for _, m := range []standin.Message{p.keyboard, card} {
		for i, button := range m.Buttons {
			if line == strconv.Itoa(i+1) || strings.EqualFold(line, button.Label) {
				p.screen.hint("You press “" + button.Label + "”.")
				p.telegram.Tap(p.user, m, button.Label)
				return
			}
		}
	}
	say := standin.Say{User: p.user, Chat: p.user, Text: richtext.Cut(line, richtext.MaxLen)}
	if !strings.HasPrefix(line, "/") {
		say.ReplyTo = &card
	}
	p.telegram.Say(say)
}

// refresh draws what is new, and then what has been edited.
func (p *phone) refresh() {
	now, _ := p.telegram.Transcript().Snapshot()
	for i, m := range now {
		var before standin.Message
		if i < len(p.shown) {
			before = p.shown[i]
		}
		switch {
		case len(m.Reactions) > 0 && len(before.Reactions) == 0:
			p.screen.hint("The bot marks your message with " + strings.Join(m.Reactions, " "))
		case i < len(p.shown) || !m.FromBot():
		case m.OnlyFor != "":
			p.screen.hint("A notice pops up: " + m.Text)
		default:
			p.draw("Coordigent bot", m)
		}
	}
	for i, before := range p.shown {
		if m := now[i]; m.FromBot() && (m.Text != before.Text || !slices.Equal(m.Buttons, before.Buttons)) {
			p.draw("Coordigent bot, edited", m)
		}
	}
	p.shown = now
}

func (p *phone) draw(from string, m standin.Message) {
	labels := make([]string, len(m.Buttons))
	for i, button := range m.Buttons {
		labels[i] = button.Label
	}
	if len(labels) > 0 {
		p.keyboard = m
	}
	p.screen.bubble(from, m.Text, labels)
}
