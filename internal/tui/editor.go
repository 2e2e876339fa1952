package tui

import (
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/safetext"
)

// editor is a field of one line. That of Bubbles links a clipboard package, whose
// initialization every hook would wait for.
type editor struct {
	text   []rune
	cursor int
}

func (e *editor) String() string { return strings.TrimSpace(string(e.text)) }

func (e *editor) insert(s string) {
	runes := []rune(strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n"))
	e.text = slices.Insert(e.text, e.cursor, runes...)
	e.cursor += len(runes)
}

func (e *editor) remove(from, to int) {
	from, to = max(from, 0), min(to, len(e.text))
	e.text, e.cursor = slices.Delete(e.text, from, to), from
}

func (e *editor) press(key tea.KeyPressMsg) {
	switch key.String() {
	case "left", "ctrl+b":
		e.cursor = max(e.cursor-1, 0)
	case "right", "ctrl+f":
		e.cursor = min(e.cursor+1, len(e.text))
	case "home", "ctrl+a":
		e.cursor = 0
	case "end", "ctrl+e":
		e.cursor = len(e.text)
	case "backspace", "ctrl+h":
		e.remove(e.cursor-1, e.cursor)
	case "delete", "ctrl+d":
		e.remove(e.cursor, e.cursor+1)
	case "ctrl+u":
		e.remove(0, e.cursor)
	case "ctrl+k":
		e.remove(e.cursor, len(e.text))
	case "ctrl+w", "alt+backspace":
		before := strings.TrimRightFunc(string(e.text[:e.cursor]), unicode.IsSpace)
		before = strings.TrimRightFunc(before, func(r rune) bool { return !unicode.IsSpace(r) })
		e.remove(len([]rune(before)), e.cursor)
	case "ctrl+j", "alt+enter", "shift+enter":
		e.insert("\n")
	default:
		e.insert(key.Text)
	}
}

// view shows the text around the cursor.
func (e *editor) view(width int, placeholder string) string {
	if len(e.text) == 0 {
		return reverse.on(" ") + faint.on(placeholder)
	}
	show := func(from, to int) string {
		return markBreaks(safetext.Prose(string(e.text[min(from, len(e.text)):min(to, len(e.text))])))
	}
	under := show(e.cursor, e.cursor+1)
	if under == "" {
		under = " "
	}
	from := max(e.cursor-width, 0)
	for from < e.cursor && widthOf(show(from, e.cursor)+under) >= width {
		from++
	}
	return show(from, e.cursor) + reverse.on(under) + show(e.cursor+1, e.cursor+width)
}

// form is a field whose text goes to the gateway. The text stays if that fails.
type form struct {
	editor

	busy      bool
	key, sent string // of an attempt that may have taken effect
}

// submit returns the client for an attempt. One that repeats an unanswered attempt
// has its key, and so takes effect once.
func (f *form) submit(c *client.Client) *client.Client {
	if f.key == "" || f.sent != f.String() {
		f.key, f.sent = rand.Text(), f.String()
	}
	f.busy = true
	return c.WithIdempotencyKey(f.key)
}

func (f *form) settle(err error) {
	f.busy = false
	if !errors.Is(err, client.ErrUnavailable) {
		f.key = ""
	}
}

func (f *form) press(key tea.KeyPressMsg) {
	if !f.busy {
		f.editor.press(key)
	}
}

func (f *form) paste(text string) {
	if !f.busy {
		f.insert(text)
	}
}
