package slack

import (
	"strconv"
	"strings"
	"unicode/utf8"

	slackgo "github.com/slack-go/slack"
	"github.com/slack-go/slack/slackutilsx"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/internal/richtext"
)

// maxFallbackBytes is chat.update's limit on text, counted after escaping.
const maxFallbackBytes = 4000

// blocksOf renders content as rich text, in which Slack parses no markup, and a
// block for each row of buttons.
func blocksOf(content adapters.Content) []slackgo.Block {
	var blocks []slackgo.Block
	if elements := richElements(content.Text); len(elements) > 0 {
		blocks = append(blocks, slackgo.NewRichTextBlock("", elements...))
	}
	uses := map[adapters.Verb]int{}
	for _, row := range content.Buttons {
		var buttons []slackgo.BlockElement
		for _, button := range row {
			uses[button.Verb]++
			buttons = append(buttons, buttonElement(button, uses[button.Verb]))
		}
		if len(buttons) > 0 {
			blocks = append(blocks, slackgo.NewActionBlock("", buttons...))
		}
	}
	return blocks
}

// richElements gathers neighbouring paragraphs, and the gaps around them, into
// one section. It leaves out empty elements, any of which fails the whole post.
func richElements(doc richtext.Doc) []slackgo.RichTextElement {
	var elements []slackgo.RichTextElement
	var section []richtext.Span
	flush := func() {
		if inline := inlineElements(section); len(inline) > 0 {
			elements = append(elements, slackgo.NewRichTextSection(inline...))
		}
		section = nil
	}
	for i, block := range doc {
		if block.Gap && i > 0 {
			section = append(section, richtext.Plain("\n"))
		}
		switch {
		case block.Kind == richtext.Paragraph || block.String() == "":
			section = append(section, block.Spans...)
			if i < len(doc)-1 {
				section = append(section, richtext.Plain("\n"))
			}
		case block.Kind == richtext.Quote:
			flush()
			elements = append(elements, &slackgo.RichTextQuote{Type: slackgo.RTEQuote, Elements: inlineElements(block.Spans)})
		default:
			flush()
			elements = append(elements, &slackgo.RichTextPreformatted{Type: slackgo.RTEPreformatted, Elements: inlineElements(block.Spans)})
		}
	}
	flush()
	return elements
}

func inlineElements(spans []richtext.Span) []slackgo.RichTextSectionElement {
	var inline []slackgo.RichTextSectionElement
	for _, span := range spans {
		switch {
		case span.Text == "":
		case span.URL != "":
			inline = append(inline, slackgo.NewRichTextSectionLinkElement(span.URL, span.Text, styleOf(span.Style)))
		default:
			inline = append(inline, slackgo.NewRichTextSectionTextElement(span.Text, styleOf(span.Style)))
		}
	}
	return inline
}

func styleOf(style richtext.Style) *slackgo.RichTextSectionTextStyle {
	if style == 0 {
		return nil
	}
	return &slackgo.RichTextSectionTextStyle{
		Bold:   style&richtext.Bold != 0,
		Italic: style&richtext.Italic != 0,
		Strike: style&richtext.Strike != 0,
		Code:   style&richtext.Code != 0,
	}
}

// buttonElement renders the nth button with its verb. Action ids must differ,
// so those after the first are numbered.
func buttonElement(button adapters.Button, nth int) *slackgo.ButtonBlockElement {
	action := string(button.Verb)
	if nth > 1 {
		action += "_" + strconv.Itoa(nth)
	}
	element := slackgo.NewButtonBlockElement(action, button.Ref, slackgo.NewTextBlockObject(slackgo.PlainTextType, button.Label, false, false))
	switch button.Verb {
	case adapters.VerbApprove:
		element.Style = slackgo.StylePrimary
	case adapters.VerbDeny:
		element.Style = slackgo.StyleDanger
	}
	return element
}

func verbOf(actionID string) adapters.Verb {
	verb, _, _ := strings.Cut(actionID, "_")
	return adapters.Verb(verb)
}

// fallbackOf is the text of the notification. The blocks hold the message, so
// cutting this loses nothing.
func fallbackOf(doc richtext.Doc) string {
	text := slackutilsx.EscapeMessage(doc.String())
	if len(text) <= maxFallbackBytes {
		return text
	}
	end := maxFallbackBytes - len("…")
	for !utf8.RuneStart(text[end]) {
		end--
	}
	if entity := strings.LastIndexByte(text[:end], '&'); entity > strings.LastIndexByte(text[:end], ';') {
		end = entity
	}
	return text[:end] + "…"
}

// showing makes a message show content and nothing else. It always sets blocks,
// since an update without them may leave the old buttons.
func showing(content adapters.Content) slackgo.MsgOption {
	return slackgo.MsgOptionCompose(
		slackgo.MsgOptionText(fallbackOf(content.Text), false),
		slackgo.MsgOptionBlocks(blocksOf(content)...),
		slackgo.MsgOptionParse(false),
	)
}
