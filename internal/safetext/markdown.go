package safetext

import "strings"

// Span puts a short, untrusted text into Markdown: on one line, without secrets, in
// a code span that it cannot close.
func Span(text string) string {
	const longest = 200 // characters
	// Masked before it is cut, since half a secret no longer looks like one.
	line := []rune(strings.Join(strings.Fields(strings.ReplaceAll(Prose(Mask(text)), "`", "'")), " "))
	if len(line) > longest {
		line = append(line[:longest-1], '…')
	}
	if len(line) == 0 {
		return "` `"
	}
	return "`" + string(line) + "`"
}

// Block puts an untrusted text of any length after a paragraph of Markdown: without
// secrets, in a code block that nothing in it can end. An empty text adds nothing.
func Block(text string) string {
	if text == "" {
		return ""
	}
	// Prose leaves no carriage return, at which Markdown would also begin a line.
	return "\n\n    " + strings.ReplaceAll(Prose(Mask(text)), "\n", "\n    ")
}
