package slack

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/yuin/goldmark-emoji/definition"

	"github.com/coordigent/coordigent/internal/lazyre"
)

var (
	// entities undoes Slack's three escapes in one pass, so "&amp;lt;" stays "&lt;".
	entities = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")

	reference = lazyre.New(`<[^<>]+>`)
	// token matches code, a reference or an emoji, whichever starts first.
	token = lazyre.New("(?s)```.+?```|`[^`\n]+`|<[^<>]+>|:([a-z0-9_+-]+):(?::skin-tone-([2-6]):)?")

	labelEscapes  = strings.NewReplacer(`[`, `\[`, `]`, `\]`)
	targetEscapes = strings.NewReplacer("(", "%28", ")", "%29", " ", "%20")
)

// withoutMention removes each mention of user, with the space that set it apart.
func withoutMention(text, user string) (rest string, mentioned bool) {
	if user == "" || !strings.Contains(text, "<@"+user) {
		return text, false
	}
	mention := `<@` + regexp.QuoteMeta(user) + `(?:\|[^<>]*)?>`
	rest = regexp.MustCompile(`(?m)^`+mention+`(?:[:,](?: |$))?[ \x{a0}]*|[ \x{a0}]?`+mention).ReplaceAllString(text, "")
	return strings.TrimSpace(rest), rest != text
}

// typedText turns Slack's wire text back into what was typed. It calls nameOf
// only for a mention of a person.
func typedText(wire string, nameOf func(user string) string) string {
	var out strings.Builder
	done := 0
	for _, at := range token().FindAllStringSubmatchIndex(wire, -1) {
		out.WriteString(entities.Replace(wire[done:at[0]]))
		done = at[1]
		found := wire[at[0]:at[1]]
		switch found[0] {
		case '`':
			out.WriteString(codeText(found, nameOf))
		case '<':
			out.WriteString(referenceText(found, nameOf))
		default:
			tone := byte(0)
			if at[4] >= 0 {
				tone = wire[at[4]]
			}
			if glyph := emojiOf(wire[at[2]:at[3]], tone); glyph != "" && !insideWord(wire, at[0], at[1]) {
				found = glyph
			}
			out.WriteString(found)
		}
	}
	out.WriteString(entities.Replace(wire[done:]))
	return out.String()
}

// codeText leaves emoji codes alone. Slack makes links even in code.
func codeText(wire string, nameOf func(string) string) string {
	var out strings.Builder
	done := 0
	for _, at := range reference().FindAllStringIndex(wire, -1) {
		out.WriteString(entities.Replace(wire[done:at[0]]))
		out.WriteString(referenceText(wire[at[0]:at[1]], nameOf))
		done = at[1]
	}
	out.WriteString(entities.Replace(wire[done:]))
	return out.String()
}

// referenceText resolves one "<…>".
func referenceText(wire string, nameOf func(string) string) string {
	target, label, _ := strings.Cut(wire[1:len(wire)-1], "|")
	target, label = entities.Replace(target), entities.Replace(label)
	if user, ok := strings.CutPrefix(target, "@"); ok {
		if label == "" {
			label = nameOf(user)
		}
		return "@" + label
	}
	if channel, ok := strings.CutPrefix(target, "#"); ok {
		return "#" + cmp.Or(label, channel)
	}
	if special, ok := strings.CutPrefix(target, "!"); ok {
		if strings.HasPrefix(special, "date^") {
			return label
		}
		return "@" + strings.TrimPrefix(cmp.Or(label, strings.TrimPrefix(special, "subteam^")), "@")
	}
	switch target {
	case label, "http://" + label, "https://" + label, "mailto:" + label, "tel:" + label:
		return label
	}
	if label == "" {
		return target
	}
	return "[" + labelEscapes.Replace(label) + "](" + targetEscapes.Replace(target) + ")"
}

// emojiOf returns "" for a name it does not know, such as a workspace's own.
// tone is 0, or the digit of Slack's skin-tone-2 to skin-tone-6.
func emojiOf(name string, tone byte) string {
	emoji, ok := definition.Github().Get(name)
	if !ok || !emoji.IsUnicode() {
		return ""
	}
	if tone == 0 {
		return string(emoji.Unicode)
	}
	// The tone follows the first code point, in place of any variation selector.
	const lightestTone = '\U0001F3FB'
	return string(emoji.Unicode[0]) + string(lightestTone+rune(tone-'2')) + strings.TrimPrefix(string(emoji.Unicode[1:]), "\uFE0F")
}

// insideWord tells the colons of "12:100:30" or "fe80::a:1" from an emoji's.
func insideWord(text string, start, end int) bool {
	return start > 0 && end < len(text) && (isAlphanumeric(text[start-1]) || text[start-1] == ':') && isAlphanumeric(text[end])
}

func isAlphanumeric(c byte) bool {
	return '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
