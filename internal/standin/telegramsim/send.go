package telegramsim

import (
	"crypto/rand"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/coordigent/coordigent/internal/standin"
)

const (
	maxText     = 4096 // code points, once parsed
	maxCaption  = 1024
	maxRawText  = 32768 // bytes
	maxData     = 64    // bytes
	maxRowKeys  = 8
	maxKeys     = 100
	notModified = "message is not modified: specified new message content and reply markup are exactly the same " +
		"as a current content and reply markup of the message"
)

func (s *Server) sendMessage(call *call) (any, *refusal) {
	return s.send(call, standin.CallPost, message{})
}

func (s *Server) sendDocument(call *call) (any, *refusal) {
	switch {
	case call.fileName == "":
		return nil, invalid("there is no document in the request")
	case len(call.file) == 0:
		return nil, invalid("file must be non-empty")
	}
	return s.send(call, standin.CallAttach, message{Document: newDocument(call.fileName)})
}

func newDocument(name string) *document {
	return &document{FileID: rand.Text(), UniqueID: rand.Text(), Name: name}
}

func (s *Server) send(call *call, class standin.Call, m message) (any, *refusal) {
	if refused := m.fill(call); refused != nil {
		return nil, refused
	}
	var reply struct {
		ID     int64 `json:"message_id"`
		Anyway bool  `json:"allow_sending_without_reply"`
	}
	if !call.decode("reply_parameters", &reply) {
		return nil, invalid("can't parse reply parameters JSON object")
	}
	c, refused := s.admit(call, class)
	if refused != nil {
		return nil, refused
	}
	root, target := c.topic(call.number("message_thread_id")), c.message(reply.ID)
	switch {
	case root == nil && call.number("message_thread_id") != 0:
		return nil, impossible("message thread not found")
	case target == nil && reply.ID != 0 && !reply.Anyway:
		return nil, impossible("message to be replied not found")
	}
	m.From = &s.bot.user
	c.place(&m, root, target)
	s.spend(c)
	stored := c.add(m)
	s.record(stored, string(call.file))
	return stored, nil
}

func (s *Server) editMessageText(call *call) (any, *refusal) {
	var content message
	if refused := content.fill(call); refused != nil {
		return nil, refused
	}
	c, refused := s.admit(call, standin.CallEdit)
	if refused != nil {
		return nil, refused
	}
	old := c.message(call.number("message_id"))
	switch {
	case old == nil:
		return nil, impossible("message to edit not found")
	case old.From.ID != s.bot.ID:
		return nil, impossible("message can't be edited")
	case old.Text == "":
		return nil, invalid("there is no text in the message to edit")
	}
	edited := *old
	edited.Text, edited.Entities, edited.Keyboard = content.Text, content.Entities, content.Keyboard
	if reflect.DeepEqual(edited, *old) {
		return nil, impossible(notModified)
	}
	s.spend(c)
	s.replace(c, &edited)
	return &edited, nil
}

// fill sets the words and buttons of m from a call.
func (m *message) fill(call *call) *refusal {
	field, marks, limit, tooLong := "text", "entities", maxText, "message is too long"
	if m.Document != nil {
		field, marks, limit, tooLong = "caption", "caption_entities", maxCaption, "message caption is too long"
	}
	text := call.params.Get(field)
	if len(text) > maxRawText {
		return invalid("text is too long")
	}
	var entities []entity
	switch mode := call.params.Get("parse_mode"); {
	case strings.EqualFold(mode, "HTML"):
		var err error
		if text, entities, err = parseHTML(clean(text)); err != nil {
			return invalid("can't parse entities: " + err.Error())
		}
	case mode != "":
		return invalid("unsupported parse_mode")
	case !call.decode(marks, &entities) || slices.ContainsFunc(entities, func(e entity) bool { return !e.within(text) }):
		return invalid("can't parse entities: an entity lies outside the text")
	default:
		text = clean(text)
	}
	switch text, entities = trim(text, entities); {
	case text == "" && m.Document == nil:
		return invalid("message text is empty")
	case utf8.RuneCountInString(text) > limit:
		return invalid(tooLong)
	}
	m.write(text, entities)
	return m.fillKeyboard(call)
}

func (m *message) fillKeyboard(call *call) *refusal {
	if call.params.Get("reply_markup") == "" {
		return nil
	}
	var k keyboard
	if !call.decode("reply_markup", &k) || k.Rows == nil {
		return invalid(`field "inline_keyboard" of the InlineKeyboardMarkup must be an Array`)
	}
	keys := slices.Concat(k.Rows...)
	if len(keys) > maxKeys || slices.ContainsFunc(k.Rows, func(row []key) bool { return len(row) > maxRowKeys }) {
		return invalid("reply markup is too long")
	}
	for _, key := range keys {
		switch {
		case key.Text == "":
			return invalid(`can't parse inline keyboard button: Field "text" must be non-empty`)
		case key.Data == "" || len(key.Data) > maxData:
			return invalid("BUTTON_DATA_INVALID")
		case !slices.Contains([]string{"", "danger", "success", "primary"}, key.Style):
			return invalid("can't parse inline keyboard button: invalid button style specified")
		}
	}
	if len(keys) > 0 {
		m.Keyboard = &k
	}
	return nil
}
