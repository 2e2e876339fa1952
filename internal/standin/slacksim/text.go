package slacksim

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/coordigent/coordigent/internal/standin"
)

var (
	escapes   = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	unescapes = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">")

	// shortCodes covers the emoji that people answer with.
	shortCodes = strings.NewReplacer(
		"👍🏻", ":+1::skin-tone-2:", "👍🏽", ":+1::skin-tone-4:", "👍🏿", ":+1::skin-tone-6:", "👍", ":+1:", "👎", ":-1:",
		"✅", ":white_check_mark:", "❌", ":x:", "👌", ":ok_hand:", "🎉", ":tada:", "🚀", ":rocket:")

	typedCode = regexp.MustCompile("(?s)```.+?```|`[^`\n]+`")
	// linkable finds what the client turns into a reference. A mention is
	// written "<@U…>", as there is no menu to pick from.
	linkable = regexp.MustCompile("<@[UW][A-Z0-9]+>|https?://[^\\s<>|`]*[\\w/]|\\b[\\w.]+@[a-z0-9.-]+\\.[a-z]{2,}\\b|\\b[a-z0-9][a-z0-9.-]*\\.(?:com|org|net|io|dev)\\b")

	control  = regexp.MustCompile(`<([^<>|]+)(?:\|([^<>]*))?>`)
	barePing = regexp.MustCompile(`(?:^|\s)@(here|channel|everyone)\b`)
)

// wireText is what Slack makes of a typed message.
func wireText(typed string) string {
	return mapMatches(typedCode, typed, escapedText, func(prose string) string { return shortCodes.Replace(escapedText(prose)) })
}

// escapedText is what Slack makes of a command's text.
func escapedText(typed string) string {
	return mapMatches(linkable, typed, func(found string) string {
		switch {
		case found[0] == '<':
			return found
		case strings.Contains(found, "://"):
			return "<" + escapes.Replace(found) + ">"
		case strings.Contains(found, "@"):
			return "<mailto:" + found + "|" + found + ">"
		}
		return "<http://" + found + "|" + found + ">"
	}, escapes.Replace)
}

func mapMatches(re *regexp.Regexp, text string, inside, outside func(string) string) string {
	var out strings.Builder
	done := 0
	for _, at := range re.FindAllStringIndex(text, -1) {
		out.WriteString(outside(text[done:at[0]]) + inside(text[at[0]:at[1]]))
		done = at[1]
	}
	return out.String() + outside(text[done:])
}

// readMarkup returns what people see of a bot's text, and notes its links and
// pings in seen. With bare, "@here" pings even outside angle brackets.
func readMarkup(text string, bare bool, seen *standin.Message) string {
	if bare {
		for _, found := range barePing.FindAllStringSubmatch(text, -1) {
			seen.Pings = append(seen.Pings, found[1])
		}
	}
	return mapMatches(control, text, func(found string) string {
		parts := control.FindStringSubmatch(found)
		target, label := unescapes.Replace(parts[1]), unescapes.Replace(parts[2])
		switch target[0] {
		case '@', '!':
			seen.Pings = append(seen.Pings, target[1:])
			return "@" + cmp.Or(label, target[1:])
		case '#':
			return "#" + cmp.Or(label, target[1:])
		}
		seen.Links = append(seen.Links, target)
		return cmp.Or(label, target)
	}, unescapes.Replace)
}
