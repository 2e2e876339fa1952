package tui

import (
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/coordigent/coordigent/internal/safetext"
)

// glimpseBytes is more than a row can show.
const glimpseBytes = 2000

// glimpse is the start of running text, on one line. It is cut between words, so
// that no half of a secret escapes the mask.
func glimpse(s string) string {
	var words []string
	size := 0
	for word := range strings.FieldsSeq(s) {
		words = append(words, word)
		if size += len(word) + 1; size > glimpseBytes {
			break
		}
	}
	return safetext.Prose(safetext.Mask(strings.Join(words, " ")))
}

// prose is running text, wrapped between words.
func prose(s string, width int) []string {
	s = strings.ReplaceAll(safetext.Prose(safetext.Mask(s)), "\t", "    ")
	return strings.Split(ansi.HardwrapWc(ansi.WrapWc(s, width, ""), width, true), "\n")
}

// exactLine is text of which every character matters, on one line.
func exactLine(s string) string { return markBreaks(safetext.Exact(s)) }

func markBreaks(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\n", "⏎"), "\t", "⇥")
}

// exactBlock is the whole of such text. Its margin tells a line of the text's own
// from one that was only too long.
func exactBlock(s string, width int, look style) (lines []string) {
	for line := range strings.SplitSeq(safetext.Exact(s), "\n") {
		margin := "│ "
		for part := range strings.SplitSeq(ansi.HardwrapWc(markBreaks(line), width-2, true), "\n") {
			lines = append(lines, faint.on(margin)+look.on(part))
			margin = "↪ "
		}
	}
	return lines
}

// address gives an agent its namespace, so that none can pass for a person.
func address(namespace, name string) string { return exactLine(path.Join(namespace, name)) }

// brief writes a length of time as closely as people care: 45s, 12m30s, 23h59m, 6d.
func brief(d time.Duration) string {
	switch s := int(max(d, 0) / time.Second); {
	case s < 60:
		return fmt.Sprintf("%ds", s)
	case s < 3600:
		return fmt.Sprintf("%dm%02ds", s/60, s%60)
	case s < 48*3600:
		return fmt.Sprintf("%dh%02dm", s/3600, s/60%60)
	default:
		return fmt.Sprintf("%dd", s/(24*3600))
	}
}

// stamp is the time of day, or the date of what is older than a day.
func stamp(t, now time.Time) string {
	if now.Sub(t) >= 24*time.Hour {
		return t.Local().Format("01-02")
	}
	return t.Local().Format("15:04")
}
