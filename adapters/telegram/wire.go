package telegram

import (
	"encoding/json"
	"strconv"

	"github.com/coordigent/coordigent/adapters"
)

// These are the Bot API's types, cut down to the fields that are read, so that
// a change to any other cannot make an update unreadable.

type update struct {
	ID       int64          `json:"update_id"`
	Message  *message       `json:"message"`
	Edited   *message       `json:"edited_message"`
	Callback *callbackQuery `json:"callback_query"`
	Member   *memberUpdate  `json:"my_chat_member"`
}

// allowedUpdates names the fields of update. Telegram remembers the last list
// that any program sent, so it goes with every request for updates.
var allowedUpdates = []string{"message", "edited_message", "callback_query", "my_chat_member"}

// updateID reads an update's id alone, and reports whether it has one.
func updateID(raw []byte) (int64, bool) {
	var u struct {
		ID *int64 `json:"update_id"`
	}
	if json.Unmarshal(raw, &u) != nil || u.ID == nil {
		return 0, false
	}
	return *u.ID, true
}

// id is the number of a user, a chat or a message.
type id int64

func (i id) String() string { return strconv.FormatInt(int64(i), 10) }

// message returns the id of a message, or "" for none.
func (i id) message() adapters.MessageID {
	if i == 0 {
		return ""
	}
	return adapters.MessageID(i.String())
}

// present is true if its field is there, whatever it holds.
type present bool

func (p *present) UnmarshalJSON(data []byte) error {
	*p = string(data) != "null"
	return nil
}

type user struct {
	ID       id     `json:"id"`
	IsBot    bool   `json:"is_bot"`
	Username string `json:"username"`
	ReadsAll bool   `json:"can_read_all_group_messages"`
}

type chatInfo struct {
	ID      id     `json:"id"`
	Type    string `json:"type"`
	Title   string `json:"title"`
	IsForum bool   `json:"is_forum"`
}

func (c chatInfo) private() bool { return c.Type == "private" }

type message struct {
	ID      id       `json:"message_id"`
	Chat    chatInfo `json:"chat"`
	From    *user    `json:"from"`
	Date    int64    `json:"date"`
	Thread  id       `json:"message_thread_id"`
	InTopic bool     `json:"is_topic_message"`

	Text            string    `json:"text"`
	Entities        []entity  `json:"entities"`
	Caption         string    `json:"caption"`
	CaptionEntities []entity  `json:"caption_entities"`
	Keyboard        *keyboard `json:"reply_markup"`

	ReplyTo       *message `json:"reply_to_message"`
	ExternalReply present  `json:"external_reply"`
	StoryReply    present  `json:"reply_to_story"`
	Quote         present  `json:"quote"`
	TopicCreated  present  `json:"forum_topic_created"`

	SenderChat    present `json:"sender_chat"`
	ForwardOrigin present `json:"forward_origin"`
	ForwardDate   int64   `json:"forward_date"`
	ViaBot        present `json:"via_bot"`
	BusinessBot   present `json:"sender_business_bot"`
	FromOffline   bool    `json:"is_from_offline"`
	EditDate      int64   `json:"edit_date"`

	MigrateTo   id `json:"migrate_to_chat_id"`
	MigrateFrom id `json:"migrate_from_chat_id"`

	Animation present `json:"animation"`
	Audio     present `json:"audio"`
	Checklist present `json:"checklist"`
	Contact   present `json:"contact"`
	Dice      present `json:"dice"`
	Document  present `json:"document"`
	LivePhoto present `json:"live_photo"`
	Location  present `json:"location"`
	Photo     present `json:"photo"`
	Poll      present `json:"poll"`
	Rich      present `json:"rich_message"`
	Sticker   present `json:"sticker"`
	Story     present `json:"story"`
	Video     present `json:"video"`
	VideoNote present `json:"video_note"`
	Voice     present `json:"voice"`
}

// entity marks a stretch of text, measured in UTF-16 units.
type entity struct {
	Type     string `json:"type"`
	Offset   int    `json:"offset"`
	Length   int    `json:"length"`
	URL      string `json:"url,omitempty"`
	Language string `json:"language,omitempty"`
}

type keyboard struct {
	Rows [][]key `json:"inline_keyboard"`
}

type key struct {
	Text  string `json:"text"`
	Data  string `json:"callback_data"`
	Style string `json:"style,omitempty"`
}

type callbackQuery struct {
	ID      string   `json:"id"`
	From    user     `json:"from"`
	Message *message `json:"message"` // may be absent, or hold only its chat and id
	Data    string   `json:"data"`
}

type memberUpdate struct {
	Chat chatInfo `json:"chat"`
	Date int64    `json:"date"`
	New  member   `json:"new_chat_member"`
}

type member struct {
	Status  string `json:"status"`
	CanSend bool   `json:"can_send_messages"` // only if restricted
}

func (m member) admin() bool { return m.Status == "administrator" || m.Status == "creator" }

func (m member) mayPost() bool { return m.admin() || m.Status == "member" || m.CanSend }

type webhookInfo struct {
	URL       string `json:"url"`
	Pending   int    `json:"pending_update_count"`
	ErrorDate int64  `json:"last_error_date"`
	Error     string `json:"last_error_message"`
}
