package slacksim

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf16"

	"github.com/coordigent/coordigent/internal/standin"
)

// node is any block or element. Text is a string in rich text, and an object elsewhere.
type node struct {
	Type     string          `json:"type"`
	Text     json.RawMessage `json:"text"`
	Verbatim bool            `json:"verbatim"`
	Elements []node          `json:"elements"`
	Fields   []node          `json:"fields"`
	BlockID  string          `json:"block_id"`
	ActionID string          `json:"action_id"`
	Value    string          `json:"value"`
	URL      string          `json:"url"`
	UserID   string          `json:"user_id"`
	Range    string          `json:"range"`
}

// reader checks blocks against Slack's limits, and works out what people see.
type reader struct {
	seen    standin.Message
	lines   []string
	problem string // the first one found
}

// readContent returns a bot's message as people see it. Blocks hide the text,
// which can still ping.
func readContent(text string, blocks json.RawMessage) (standin.Message, *refusal) {
	var nodes []node
	if len(blocks) > 0 && json.Unmarshal(blocks, &nodes) != nil {
		return standin.Message{}, violation("invalid_blocks_format", "blocks is not a JSON array of blocks")
	}
	var r reader
	r.seen.Text = readMarkup(text, false, &r.seen)
	if len(nodes) == 0 {
		if text == "" {
			return standin.Message{}, violation("no_text", "neither text nor blocks")
		}
		return r.seen, nil
	}
	r.seen.Links = nil
	r.within("blocks", len(nodes), 1, 50)
	for _, n := range nodes {
		r.block(n)
	}
	if r.problem != "" {
		return standin.Message{}, violation("invalid_blocks", r.problem)
	}
	r.seen.Text = strings.Join(r.lines, "\n")
	return r.seen, nil
}

func (r *reader) refuse(format string, args ...any) {
	r.problem = cmp.Or(r.problem, fmt.Sprintf(format, args...))
}

func (r *reader) within(what string, n, least, most int) {
	if n < least || n > most {
		r.refuse("%s has a length of %d, not %d to %d", what, n, least, most)
	}
}

func length(text string) int { return len(utf16.Encode([]rune(text))) }

func (r *reader) block(n node) {
	r.within("block_id", length(n.BlockID), 0, 255)
	switch n.Type {
	case "rich_text":
		r.richText(n)
	case "actions":
		r.actions(n)
	case "header":
		r.lines = append(r.lines, r.textObject("header", n.textObject(), 150))
	case "section":
		if n.Text != nil || len(n.Fields) == 0 {
			r.lines = append(r.lines, r.textObject("section text", n.textObject(), 3000))
		}
		r.textObjects("section fields", n.Fields, 0, 2000)
	case "context":
		r.textObjects("context", n.Elements, 1, 3000)
	case "divider":
	default:
		r.refuse("unsupported block type %q", n.Type)
	}
}

// textObject and literal return zero values for the wrong shape, which the
// checks on length then refuse.
func (n node) textObject() (object node) {
	_ = json.Unmarshal(n.Text, &object)
	return object
}

func (n node) literal() (text string) {
	_ = json.Unmarshal(n.Text, &text)
	return text
}

func (r *reader) textObjects(what string, objects []node, least, eachMost int) {
	r.within(what, len(objects), least, 10)
	for _, object := range objects {
		r.lines = append(r.lines, r.textObject(what, object, eachMost))
	}
}

func (r *reader) textObject(what string, n node, most int) string {
	text := n.literal()
	r.within(what, length(text), 1, most)
	switch n.Type {
	case "plain_text":
		return unescapes.Replace(text)
	case "mrkdwn":
		return readMarkup(text, !n.Verbatim, &r.seen)
	}
	r.refuse("%s is not a text object", what)
	return ""
}

func (r *reader) actions(n node) {
	r.within("actions", len(n.Elements), 1, 25)
	used := map[string]bool{}
	for _, e := range n.Elements {
		label := e.textObject()
		if e.Type != "button" || label.Type != "plain_text" {
			r.refuse("an action is not a button with a plain_text label")
		}
		if e.ActionID != "" && used[e.ActionID] {
			r.refuse("action_id %q is used twice in a block", e.ActionID)
		}
		used[e.ActionID] = true
		r.within("action_id", length(e.ActionID), 0, 255)
		r.within("button value", length(e.Value), 0, 2000)
		r.seen.Buttons = append(r.seen.Buttons, standin.Button{Label: r.textObject("button label", label, 75), Action: e.ActionID, Data: e.Value})
	}
}

func (r *reader) richText(n node) {
	if len(n.Elements) == 0 {
		r.refuse("rich_text has no elements")
	}
	for i, part := range n.Elements {
		if len(part.Elements) == 0 {
			r.refuse("%s has no elements", part.Type)
		}
		var text strings.Builder
		for _, e := range part.Elements {
			text.WriteString(r.inline(e))
		}
		line := text.String()
		switch part.Type {
		case "rich_text_section":
			if i < len(n.Elements)-1 {
				line = strings.TrimSuffix(line, "\n") // it only ends the line
			}
		case "rich_text_quote", "rich_text_preformatted":
		default:
			r.refuse("unsupported rich_text element %q", part.Type)
		}
		r.lines = append(r.lines, line)
	}
}

func (r *reader) inline(e node) string {
	text := e.literal()
	if text == "" && (e.Type == "text" || e.Text != nil) {
		r.refuse("a %s element's text must be more than 0 characters", e.Type)
	}
	switch e.Type {
	case "text":
		return text
	case "link":
		if target, err := url.Parse(e.URL); err != nil || target.Scheme == "" {
			r.refuse("link %q is not an absolute URL", e.URL)
		}
		r.seen.Links = append(r.seen.Links, e.URL)
		return cmp.Or(text, e.URL)
	case "user", "broadcast":
		r.seen.Pings = append(r.seen.Pings, e.UserID+e.Range)
		return "@" + e.UserID + e.Range
	}
	r.refuse("unsupported inline element %q", e.Type)
	return ""
}
