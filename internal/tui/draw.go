package tui

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// style is the parameters of an SGR sequence. The colours are the terminal's own,
// which suit its background; under NO_COLOR Bubble Tea drops them, so nothing is
// said by colour alone.
type style string

const (
	plain   style = "0"
	bold    style = "1"
	faint   style = "2"
	reverse style = "7"
	red     style = "31"
	green   style = "32"
	yellow  style = "33"
	magenta style = "35"
	cyan    style = "36"
)

func (s style) bold() style { return s + ";" + bold }

func (s style) on(text string) string {
	if text == "" {
		return ""
	}
	return "\x1b[" + string(s) + "m" + text + ansi.ResetStyle
}

// widthOf counts cells as the renderer does.
func widthOf(s string) int { return ansi.StringWidthWc(s) }

// fit cuts or pads a line to width.
func fit(s string, width int) string {
	s = ansi.TruncateWc(s, max(width, 0), "…")
	return s + strings.Repeat(" ", max(width-widthOf(s), 0))
}

// spread puts left and right at the ends of a line. It is left that gets cut.
func spread(left, right string, width int) string {
	if right == "" {
		return fit(left, width)
	}
	return fit(fit(left, width-widthOf(right)-2)+"  "+right, width)
}

// box is a frame, with words in its top and bottom edges.
type box struct {
	title, foot string
	edge        style
}

// What a box takes from the room inside it.
const (
	boxColumns = 4
	boxRows    = 2
)

// around returns exactly height lines of width cells.
func (b box) around(content []string, width, height int) []string {
	rule := func(beside string) string { return strings.Repeat("─", max(width-3-widthOf(beside), 0)) }
	label := func(s string) string {
		if s == "" {
			return ""
		}
		return " " + ansi.TruncateWc(s, width-6, "…") + " "
	}
	title, foot, side := label(b.title), label(b.foot), b.edge.on("│")
	lines := []string{b.edge.on("╭─") + title + b.edge.on(rule(title)+"╮")}
	for i := range height - boxRows {
		line := ""
		if i < len(content) {
			line = content[i]
		}
		lines = append(lines, side+" "+fit(line, width-boxColumns)+" "+side)
	}
	return append(lines, b.edge.on("╰"+rule(foot))+foot+b.edge.on("─╯"))
}

// hints writes keys and what they do, given in turn.
func hints(pairs ...string) string {
	var parts []string
	for i := 0; i < len(pairs); i += 2 {
		parts = append(parts, bold.on(pairs[i])+" "+faint.on(pairs[i+1]))
	}
	return strings.Join(parts, "  ")
}
