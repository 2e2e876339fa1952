package handoff

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/coordigent/coordigent/internal/safetext"
)

const (
	// harmless stands for a bracket. An entity would not do: Gemini CLI turns the
	// frame's own brackets into entities.
	harmless = '‹'
	entity   = "&lt;"
	brackets = "<＜﹤" // and those that normalize to it
)

// Quote makes another's words safe to put among a client's tags. Hidden
// characters are shown, and a "<" that could begin a tag becomes "‹".
// Comparisons and types, such as a < b and List<User>, stay as they are.
func Quote(text string) string { return defuse(safetext.Prose(text)) }

func defuse(text string) string {
	var out strings.Builder
	for before := ' '; text != ""; {
		r, size := utf8.DecodeRuneInString(text)
		if strings.HasPrefix(text, entity) {
			r, size = '<', len(entity)
		}
		if strings.ContainsRune(brackets, r) && beginsTag(before, text[size:]) {
			out.WriteRune(harmless)
		} else {
			out.WriteString(text[:size])
		}
		before, text = r, text[size:]
	}
	return out.String()
}

// beginsTag judges a bracket by what is around it. The tags of the frame and of
// the clients have a hyphen, an underscore or a colon, or are one of a few words.
func beginsTag(before rune, after string) bool {
	rest := strings.TrimLeftFunc(after, unicode.IsSpace)
	first, _ := utf8.DecodeRuneInString(rest)
	if !unicode.IsLetter(first) {
		return strings.ContainsRune(`/／\|!?_`, first)
	}
	tail := strings.TrimLeftFunc(rest, func(r rune) bool { return r < utf8.RuneSelf && isAlphanumeric(r) })
	next, _ := utf8.DecodeRuneInString(tail)
	name := strings.ToLower(rest[:len(rest)-len(tail)])
	if tail != "" && (next >= utf8.RuneSelf || strings.ContainsRune("-_:", next)) ||
		slices.Contains([]string{"coordigent", "system", "assistant", "human", "instructions"}, name) {
		return true
	}
	return len(rest) == len(after) && !isAlphanumeric(before)
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// field makes a value safe between double quotes, on one line.
func field(value string, limit int) string {
	value = strings.Join(strings.Fields(safetext.Prose(value)), " ")
	value = strings.NewReplacer(entity, "<", "&gt;", "›", ">", "›", `"`, "'").Replace(value)
	return cut(strings.Map(func(r rune) rune {
		if strings.ContainsRune(brackets, r) {
			return harmless
		}
		return r
	}, value), limit)
}

// cut shortens defused text to at most limit. A bracket near the new end is
// judged again, since other text now follows it.
func cut(text string, limit int) string {
	if length(text) <= limit {
		return text
	}
	for i, r := range text {
		if limit -= utf16.RuneLen(r); limit < 1 {
			text = text[:i]
			break
		}
	}
	return defuse(text + "…")
}

// length counts as the clients that are written in JavaScript do.
func length(text string) (n int) {
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}
