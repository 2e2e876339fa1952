package telegram

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/coordigent/coordigent/internal/lazyre"
)

var (
	// addressedCommand splits "/verb@bot rest" into "/verb", "bot" and " rest".
	addressedCommand = lazyre.New(`(?s)^(/\w+)@(\w+)([^\w/].*)?$`)
	leadingMention   = lazyre.New(`^@\w+`)

	linkText = strings.NewReplacer("[", `\[`, "]", `\]`)
	linkURL  = strings.NewReplacer("(", "%28", ")", "%29", " ", "%20")
)

// nesting lists the entities that matter, the outermost first.
var nesting = []string{
	"blockquote", "expandable_blockquote", "strikethrough", "bold", "italic", "text_link", "pre", "code", "mention",
}

// toMarkdown gives back the marks that a Telegram client turned into entities,
// and takes out mentions of the bot. All other text stays as typed.
func toMarkdown(text string, entities []entity, username string) (markdown string, mentioned bool) {
	if len(entities) == 0 { // some servers mark nothing
		entities = []entity{{Type: "mention", Length: len(leadingMention().FindString(text))}}
	}
	r := rebuilder{units: utf16.Encode([]rune(text)), mention: "@" + username}
	for _, e := range entities {
		if slices.Contains(nesting, e.Type) && e.Offset >= 0 && e.Offset < len(r.units) && e.Length > 0 {
			e.Length = min(e.Length, len(r.units)-e.Offset)
			r.entities = append(r.entities, e)
		}
	}
	slices.SortStableFunc(r.entities, func(a, b entity) int {
		return cmp.Or(a.Offset-b.Offset, b.Length-a.Length, slices.Index(nesting, a.Type)-slices.Index(nesting, b.Type))
	})
	markdown = r.until(len(r.units))
	if r.mentioned {
		markdown = strings.TrimSpace(markdown)
	}
	return markdown, r.mentioned
}

// rebuilder walks a text once. Telegram's entities nest and never cross.
type rebuilder struct {
	units     []uint16
	at        int
	entities  []entity // those not yet reached, in order
	mention   string
	mentioned bool
}

// until returns the Markdown from the current place up to end.
func (r *rebuilder) until(end int) string {
	var out strings.Builder
	for len(r.entities) > 0 && r.entities[0].Offset < end {
		e := r.entities[0]
		r.entities = r.entities[1:]
		out.WriteString(r.take(e.Offset))
		out.WriteString(r.mark(e))
	}
	out.WriteString(r.take(end))
	return out.String()
}

// take returns the text from the current place up to end, as it is.
func (r *rebuilder) take(end int) string {
	start := r.at
	r.at = max(start, end)
	return string(utf16.Decode(r.units[start:r.at]))
}

func (r *rebuilder) mark(e entity) string {
	start, end := r.at, e.Offset+e.Length
	if end <= start { // inside code, where nothing is marked
		return ""
	}
	switch e.Type {
	case "mention":
		return r.dropOwnMention(end)
	case "code":
		return codeSpan(r.take(end))
	case "pre":
		code := strings.TrimSuffix(r.take(end), "\n")
		fence := fenceFor(code, "```")
		return r.onOwnLines(start, fence+e.Language+"\n"+code+"\n"+fence)
	case "text_link":
		return "[" + linkText.Replace(r.until(end)) + "](" + linkURL.Replace(e.URL) + ")"
	case "bold":
		return emphasize(r.until(end), "**")
	case "italic":
		return emphasize(r.until(end), "*")
	case "strikethrough":
		return emphasize(r.until(end), "~~")
	default: // the two kinds of quote
		quoted := strings.TrimSuffix(r.until(end), "\n")
		return r.onOwnLines(start, "> "+strings.ReplaceAll(quoted, "\n", "\n> "))
	}
}

// dropOwnMention also drops what only set the mention apart, as in "@bot: hi".
func (r *rebuilder) dropOwnMention(end int) string {
	start := r.at
	if name := r.take(end); !strings.EqualFold(name, r.mention) {
		return name
	}
	r.mentioned = true
	if start == 0 && (r.is(r.at, ',') || r.is(r.at, ':')) && r.is(r.at+1, ' ') {
		r.at++
	}
	if r.is(r.at, ' ') && (start == 0 || r.is(start-1, ' ') || r.is(start-1, '\n')) {
		r.at++
	}
	return ""
}

// onOwnLines sets apart a block that ran from start to the current place.
func (r *rebuilder) onOwnLines(start int, block string) string {
	if start > 0 && !r.is(start-1, '\n') {
		block = "\n" + block
	}
	if r.at < len(r.units) && (r.is(r.at-1, '\n') || !r.is(r.at, '\n')) {
		block += "\n"
	}
	return block
}

func (r *rebuilder) is(i int, char uint16) bool { return i < len(r.units) && r.units[i] == char }

// emphasize marks each line by itself and leaves its spaces outside, as
// Markdown demands.
func emphasize(text, mark string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if words := strings.TrimSpace(line); words != "" {
			lines[i] = strings.Replace(line, words, mark+words+mark, 1)
		}
	}
	return strings.Join(lines, "\n")
}

func codeSpan(code string) string {
	fence := fenceFor(code, "`")
	if strings.HasPrefix(code, "`") || strings.HasSuffix(code, "`") {
		code = " " + code + " "
	}
	return fence + code + fence
}

// fenceFor lengthens fence until code cannot close it.
func fenceFor(code, fence string) string {
	for strings.Contains(code, fence) {
		fence += "`"
	}
	return fence
}
