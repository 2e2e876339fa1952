package telegramsim

import (
	"fmt"
	"html"
	"net/url"
	"strings"

	"github.com/coordigent/coordigent/internal/lazyre"
)

// tagEntities are the only tags that Telegram knows. A general HTML parser would
// not do here: it mends the very mistakes that must be refused.
var tagEntities = map[string]string{
	"b": "bold", "strong": "bold", "i": "italic", "em": "italic", "u": "underline", "ins": "underline",
	"s": "strikethrough", "strike": "strikethrough", "del": "strikethrough",
	"tg-spoiler": "spoiler", "span": "spoiler", "a": "text_link", "code": "code", "pre": "pre", "blockquote": "blockquote",
}

var (
	tagName   = lazyre.New(`^</?([^\s>]*)`)
	wholeTag  = lazyre.New(`^<[^\s>]+(?:\s+[\w-]+(?:\s*=\s*(?:"[^"]*"|'[^']*'|[\w.-]+))?)*\s*>`)
	href      = lazyre.New(`\shref\s*=\s*(?:"([^"]*)"|'([^']*)')`)
	reference = lazyre.New(`&(?:lt|gt|amp|quot|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});`)
)

type openTag struct {
	name   string
	entity int // its index
}

// parseHTML reads parse_mode=HTML, and fails in Telegram's words.
//
//nolint:staticcheck // hence the capitals
func parseHTML(source string) (string, []entity, error) {
	var (
		text     strings.Builder
		length   int
		entities []entity
		open     []openTag
	)
	for at := 0; at < len(source); {
		rest := source[at:]
		if words, _, _ := strings.Cut(rest, "<"); words != "" {
			at += len(words)
			words = unescape(words)
			text.WriteString(words)
			length += units(words)
			continue
		}
		name, tag := strings.ToLower(tagName().FindStringSubmatch(rest)[1]), wholeTag().FindString(rest)
		switch closing := strings.HasPrefix(rest, "</"); {
		case !closing && tagEntities[name] == "":
			return "", nil, fmt.Errorf("Unsupported start tag %q at byte offset %d", name, at)
		case tag == "":
			return "", nil, fmt.Errorf("Unclosed tag at byte offset %d", at)
		case !closing && name == "span" && !strings.Contains(tag, "tg-spoiler"):
			return "", nil, fmt.Errorf(`Tag "span" must have class "tg-spoiler" at byte offset %d`, at)
		case !closing:
			open = append(open, openTag{name, len(entities)})
			entities = append(entities, entity{Type: tagEntities[name], Offset: length, URL: linkOf(tag)})
		case len(open) == 0:
			return "", nil, fmt.Errorf("Unexpected end tag at byte offset %d", at)
		case open[len(open)-1].name != name:
			return "", nil, fmt.Errorf(`Unmatched end tag at byte offset %d, expected "</%s>", found "</%s>"`, at, open[len(open)-1].name, name)
		default:
			e := &entities[open[len(open)-1].entity]
			e.Length = length - e.Offset
			open = open[:len(open)-1]
		}
		at += len(tag)
	}
	if len(open) > 0 {
		return "", nil, fmt.Errorf("Can't find end tag corresponding to start tag %q", open[len(open)-1].name)
	}
	return text.String(), kept(entities), nil
}

// kept drops what Telegram ignores: empty entities, links that it does not
// accept, and the code that only names a pre's language.
func kept(entities []entity) []entity {
	var out []entity
	for i, e := range entities {
		language := e.Type == "code" && i > 0 && entities[i-1] == entity{Type: "pre", Offset: e.Offset, Length: e.Length}
		if e.Length > 0 && !language && (e.Type != "text_link" || e.URL != "") {
			out = append(out, e)
		}
	}
	return out
}

func linkOf(tag string) string {
	match := href().FindStringSubmatch(tag)
	if match == nil {
		return ""
	}
	link := unescape(match[1] + match[2])
	u, err := url.Parse(link)
	if err != nil || u.Scheme == "" || strings.HasPrefix(u.Scheme, "http") && !strings.Contains(u.Hostname(), ".") {
		return ""
	}
	return link
}

// unescape knows four named references; any other stays as it was written.
func unescape(text string) string { return reference().ReplaceAllStringFunc(text, html.UnescapeString) }
