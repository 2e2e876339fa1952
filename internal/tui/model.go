package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/coordigent/coordigent/client"
)

// The smallest window in which every screen works.
const (
	minWidth  = 40
	minHeight = 14
)

// screen is what takes the keys: the board, or something opened on top of it.
type screen interface {
	press(m *model, key tea.KeyPressMsg) tea.Cmd
	// draw returns exactly height lines.
	draw(m *model, height int) []string
	hints(m *model) string
}

// What a screen may do as well.
type (
	paster    interface{ paste(m *model, text string) }
	refresher interface{ refresh(m *model) tea.Cmd } // after each snapshot
)

// model is the whole view. Only Bubble Tea's loop touches it.
type model struct {
	Snapshot

	ctx    context.Context
	client *client.Client

	width, height int
	skew          time.Duration
	offline       bool
	fatal         error

	board   *board
	screens []screen // the last is on top
	drafts  map[recipient]*form
	notice  notice
}

// notice is a few words above the keys, until the next key is pressed.
type notice struct {
	text string
	look style
}

type (
	tickMsg struct{}
	// answerMsg applies the gateway's answer to a call.
	answerMsg func() tea.Cmd
)

func newModel(ctx context.Context, c *client.Client, first Snapshot) *model {
	m := &model{Snapshot: first, ctx: ctx, client: c, board: &board{}, drafts: map[recipient]*form{}}
	m.open(m.board)
	m.board.list(m)
	return m
}

// call asks the gateway outside the loop, and gives the answer to then inside it.
func call[T any](ask func() (T, error), then func(T, error) tea.Cmd) tea.Cmd {
	return func() tea.Msg {
		value, err := ask()
		return answerMsg(func() tea.Cmd { return then(value, err) })
	}
}

// tick moves the clocks on the screen. It calls nobody.
func tick() tea.Cmd { return tea.Every(time.Second, func(time.Time) tea.Msg { return tickMsg{} }) }

func (m *model) Init() tea.Cmd { return tick() }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) { return m, m.update(msg) }

func (m *model) update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.KeyPressMsg:
		if msg.String() == "ctrl+c" || m.cramped() && msg.String() == "q" {
			return tea.Quit
		}
		if !m.cramped() {
			m.notice = notice{}
			return m.top().press(m, msg)
		}
	case tea.PasteMsg:
		if field, ok := m.top().(paster); ok {
			field.paste(m, msg.Content)
		}
	case Snapshot:
		m.Snapshot, m.offline = msg, false
		m.board.list(m)
		var cmds []tea.Cmd
		for _, s := range m.screens {
			if s, ok := s.(refresher); ok {
				cmds = append(cmds, s.refresh(m))
			}
		}
		return tea.Batch(cmds...)
	case answerMsg:
		return msg()
	case tickMsg:
		return tick()
	case skewMsg:
		m.skew = time.Duration(msg)
	case offlineMsg:
		m.offline = true
	case fatalMsg:
		m.fatal = msg.err
		return tea.Quit
	}
	return nil
}

// now is the time by the gateway's clock, which is the one that deadlines go by.
func (m *model) now() time.Time { return time.Now().Add(m.skew) }

func (m *model) cramped() bool { return m.width < minWidth || m.height < minHeight }

func (m *model) top() screen { return m.screens[len(m.screens)-1] }

func (m *model) open(s screen) { m.screens = append(m.screens, s) }

func (m *model) close(s screen) {
	m.screens = slices.DeleteFunc(m.screens, func(open screen) bool { return open == s })
}

func (m *model) say(look style, format string, args ...any) {
	m.notice = notice{fmt.Sprintf(format, args...), look}
}

func (m *model) View() tea.View {
	view := tea.NewView(strings.Join(m.lines(), "\n"))
	view.AltScreen = true
	return view
}

func (m *model) lines() []string {
	if m.cramped() {
		return prose(fmt.Sprintf("Make the window at least %d×%d, or press q.", minWidth, minHeight), max(m.width, 1))
	}
	var said []string
	if m.notice.text != "" {
		said = prose(m.notice.text, m.width-2)
		said = said[:min(len(said), 1+(m.height-minHeight)/3)]
	}
	lines := append([]string{m.header()}, m.top().draw(m, m.height-2-len(said))...)
	for _, line := range said {
		lines = append(lines, " "+m.notice.look.on(line))
	}
	return append(lines, fit(" "+m.top().hints(m), m.width))
}

func (m *model) header() string {
	mine := 0
	for _, r := range m.Approvals {
		if m.needsMe(r) {
			mine++
		}
	}
	needs := faint.on("nothing needs you")
	switch {
	case mine == 1:
		needs = yellow.bold().on("1 request needs you")
	case mine > 1:
		needs = yellow.bold().on(fmt.Sprintf("%d requests need you", mine))
	}
	link := faint.on(exactLine(m.Me.Person)) + "  " + green.on("● live")
	if m.offline {
		needs, link = faint.on("out of date"), red.bold().on("○ disconnected, retrying")
	}
	return spread(" "+cyan.bold().on("Coordigent")+"  "+needs, link+" ", m.width)
}
