package demo

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/charmbracelet/x/ansi"

	"github.com/coordigent/coordigent/internal/safetext"
)

// style is the parameter of an ANSI colour sequence.
type style string

const (
	plain style = ""
	bold  style = "1"
	faint style = "2"
	cyan  style = "36"
)

const indent = "  "

// screen draws the story. Each thing drawn starts with a blank line.
type screen struct {
	Terminal
}

func newScreen(terminal Terminal) *screen {
	terminal.Width = min(max(cmp.Or(terminal.Width, 80), 40), 80)
	return &screen{terminal}
}

func (s *screen) paint(st style, text string) string {
	if !s.Color || st == plain {
		return text
	}
	return "\x1b[" + string(st) + "m" + text + "\x1b[0m"
}

func (s *screen) paragraph(st style, margin, text string) {
	fmt.Fprintln(s.Out)
	for _, line := range wrap(text, s.Width-1-len(margin)) {
		fmt.Fprintln(s.Out, margin+s.paint(st, line))
	}
}

func (s *screen) heading(text string) { s.paragraph(bold, "", text) }
func (s *screen) prose(text string)   { s.paragraph(plain, indent, text) }
func (s *screen) hint(text string)    { s.paragraph(faint, indent, text) }
func (s *screen) shell(text string)   { s.paragraph(cyan, indent+indent, text) }

// table draws a file of comma-separated values that has no quoting.
func (s *screen) table(name, csv string) {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprint(w, strings.ReplaceAll(csv, ",", "\t"))
	_ = w.Flush() // a strings.Builder does not fail
	s.box(name, text.String(), nil)
}

// bubble draws a chat message, with its buttons numbered from 1.
func (s *screen) bubble(from, text string, labels []string) {
	buttons := make([]string, len(labels))
	for i, label := range labels {
		buttons[i] = fmt.Sprintf("[%d %s]", i+1, label)
	}
	s.box(from, text, buttons)
}

// box has no right edge, since terminals disagree on the width of an emoji.
func (s *screen) box(label, text string, buttons []string) {
	room := s.Width - 2*len(indent) - 2
	row := func(st style, line string) {
		fmt.Fprintln(s.Out, strings.TrimRight(indent+s.paint(faint, "│")+" "+s.paint(st, line), " "))
	}
	fmt.Fprintf(s.Out, "\n%s%s\n", indent, s.paint(faint, "╭─ "+label+" "+strings.Repeat("─", room-2-ansi.StringWidth(label))))
	for _, line := range wrap(text, room) {
		row(plain, line)
	}
	if len(buttons) > 0 {
		row(plain, "")
		for _, line := range wrap(strings.Join(buttons, "  "), room) {
			row(cyan, line)
		}
	}
	fmt.Fprintln(s.Out, indent+s.paint(faint, "╰"+strings.Repeat("─", room+1)))
}

const promptText = owner + "> "

func (s *screen) prompt() {
	if s.Typed {
		fmt.Fprint(s.Out, "\n"+indent+s.paint(bold, promptText))
	}
}

// answered shows what the terminal has not: a piped line, or the end of a prompt
// that got none.
func (s *screen) answered(line string, ok bool) {
	switch {
	case s.Typed && !ok:
		fmt.Fprintln(s.Out)
	case !s.Typed && line != "":
		s.paragraph(bold, indent, promptText+line)
	}
}

// wrap breaks text into lines of at most room columns, at spaces where it can.
// Escape sequences in it are shown, and never obeyed.
func wrap(text string, room int) []string {
	var lines []string
	for line := range strings.Lines(safetext.Prose(text)) {
		line = strings.TrimRight(line, " \n")
		for cut := fitting(line, room); cut < len(line); cut = fitting(line, room) {
			if space := strings.LastIndexByte(line[:cut+1], ' '); space > 0 {
				cut = space
			}
			lines, line = append(lines, strings.TrimRight(line[:cut], " ")), strings.TrimLeft(line[cut:], " ")
		}
		lines = append(lines, line)
	}
	return lines
}

// fitting returns how many bytes of line go into room columns.
func fitting(line string, room int) int {
	for i, r := range line {
		if room -= ansi.StringWidth(string(r)); room < 0 {
			return i
		}
	}
	return len(line)
}
