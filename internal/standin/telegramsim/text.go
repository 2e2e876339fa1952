package telegramsim

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/coordigent/coordigent/internal/lazyre"
	"github.com/coordigent/coordigent/internal/standin"
)

// maxEntities is how many of a message's styles Telegram keeps.
const maxEntities = 100

// detectors find what Telegram marks by itself, the strongest first. The first
// group is the entity, and the second, if not empty, rules it out.
var detectors = []struct {
	kind    string
	pattern func() *regexp.Regexp
}{
	{"url", lazyre.New(`\b(https?://[\w-]+(?:\.[\w-]+)+(?::\d+)?(?:[/?#][^\s\pZ<>"«»]*)?)()`)},
	{"bot_command", lazyre.New(`(?:^|[^\pL\pN_/<>])(/\w{1,64}(?:@\w{3,32})?)([\pL\pN_/<>]?)`)},
	{"mention", lazyre.New(`(?:^|[^\pL\pN_])(@\w{2,32})([\pL\pN_]?)`)},
}

func units(text string) int { return len(utf16.Encode([]rune(text))) }

func (e entity) within(text string) bool {
	return e.Offset >= 0 && e.Length > 0 && e.Offset+e.Length <= units(text)
}

// hides reports whether e keeps Telegram from detecting other where they meet.
func (e entity) hides(other entity) bool {
	return e.Offset < other.Offset+other.Length && other.Offset < e.Offset+e.Length &&
		slices.Contains([]string{"code", "pre", "text_link", "url", "bot_command"}, e.Type)
}

// clean does what Telegram silently does to control and direction characters.
func clean(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r', r >= 0x2028 && r <= 0x202e:
			return -1
		case r < ' ' && r != '\n' && r != '\t':
			return ' '
		}
		return r
	}, text)
}

// trim drops blanks from the end, and from the start up to the first entity.
func trim(text string, entities []entity) (string, []entity) {
	text = strings.TrimRight(text, " \n")
	length := units(text)
	lead := len(text) - len(strings.TrimLeft(text, " \n"))
	for _, e := range entities {
		lead = min(lead, e.Offset)
	}
	var moved []entity
	for _, e := range entities {
		if e.Length = min(e.Length, length-e.Offset); e.Length > 0 {
			e.Offset -= lead
			moved = append(moved, e)
		}
	}
	return text[lead:], moved
}

// write sets the words of m, with the given entities and those that Telegram finds.
func (m *message) write(text string, entities []entity) {
	entities = entities[:min(len(entities), maxEntities)]
	for _, d := range detectors {
		for _, at := range d.pattern().FindAllStringSubmatchIndex(text, -1) {
			found := entity{Type: d.kind, Offset: units(text[:at[2]]), Length: units(text[at[2]:at[3]])}
			if at[4] == at[5] && !slices.ContainsFunc(entities, func(e entity) bool { return e.hides(found) }) {
				entities = append(entities, found)
			}
		}
	}
	slices.SortStableFunc(entities, func(a, b entity) int { return a.Offset - b.Offset })
	if m.Document != nil {
		m.Caption, m.CaptionEntities = text, entities
	} else {
		m.Text, m.Entities = text, entities
	}
}

// show sets the parts of seen that an edit can change.
func (m *message) show(seen *standin.Message) {
	seen.Text, seen.Links, seen.Pings, seen.Buttons = m.Text+m.Caption, nil, nil, nil
	text := utf16.Encode([]rune(seen.Text))
	for _, e := range slices.Concat(m.Entities, m.CaptionEntities) {
		switch {
		case e.Type == "mention":
			seen.Pings = append(seen.Pings, string(utf16.Decode(text[e.Offset:e.Offset+e.Length])))
		case strings.HasPrefix(e.URL, "tg://user"):
			seen.Pings = append(seen.Pings, e.URL)
		case e.URL != "":
			seen.Links = append(seen.Links, e.URL)
		}
	}
	if m.Keyboard != nil {
		for _, k := range slices.Concat(m.Keyboard.Rows...) {
			seen.Buttons = append(seen.Buttons, standin.Button{Label: k.Text, Data: k.Data})
		}
	}
}
