package telegramsim

// These are the Bot API's types. They are written apart from the adapter's, so
// that a mistake in one shows against the other.

type update struct {
	ID       int64          `json:"update_id"`
	Message  *message       `json:"message,omitempty"`
	Edited   *message       `json:"edited_message,omitempty"`
	Callback *callbackQuery `json:"callback_query,omitempty"`
	Member   *memberUpdate  `json:"my_chat_member,omitempty"`
}

type user struct {
	ID        int64  `json:"id"`
	IsBot     bool   `json:"is_bot"`
	FirstName string `json:"first_name"`
	Username  string `json:"username,omitempty"`
}

// anonymousAdmin is the "from" of whoever writes in a group's name.
var anonymousAdmin = user{ID: 1087968824, IsBot: true, FirstName: "Group", Username: "GroupAnonymousBot"}

type chatInfo struct {
	ID        int64  `json:"id"`
	Type      string `json:"type"`
	Title     string `json:"title,omitempty"`
	FirstName string `json:"first_name,omitempty"`
	IsForum   bool   `json:"is_forum,omitempty"`
}

// message is never changed once stored, since queued updates point to it.
type message struct {
	ID         int64     `json:"message_id"`
	From       *user     `json:"from,omitempty"`
	SenderChat *chatInfo `json:"sender_chat,omitempty"`
	Chat       chatInfo  `json:"chat"`
	Date       int64     `json:"date"`
	EditDate   int64     `json:"edit_date,omitempty"`

	Thread        int64          `json:"message_thread_id,omitempty"`
	InTopic       bool           `json:"is_topic_message,omitempty"`
	ReplyTo       *message       `json:"reply_to_message,omitempty"`
	ExternalReply *externalReply `json:"external_reply,omitempty"`
	ForwardOrigin *origin        `json:"forward_origin,omitempty"`
	ForwardDate   int64          `json:"forward_date,omitempty"`

	Text            string    `json:"text,omitempty"`
	Entities        []entity  `json:"entities,omitempty"`
	Document        *document `json:"document,omitempty"`
	Caption         string    `json:"caption,omitempty"`
	CaptionEntities []entity  `json:"caption_entities,omitempty"`
	Keyboard        *keyboard `json:"reply_markup,omitempty"`

	TopicCreated *topic `json:"forum_topic_created,omitempty"`
	MigrateTo    int64  `json:"migrate_to_chat_id,omitempty"`
	MigrateFrom  int64  `json:"migrate_from_chat_id,omitempty"`
}

type entity struct {
	Type   string `json:"type"`
	Offset int    `json:"offset"`
	Length int    `json:"length"`
	URL    string `json:"url,omitempty"`
}

type origin struct {
	Type string `json:"type"`
	Date int64  `json:"date"`
	Name string `json:"sender_user_name"`
}

type externalReply struct {
	Origin origin `json:"origin"`
}

type document struct {
	FileID   string `json:"file_id"`
	UniqueID string `json:"file_unique_id"`
	Name     string `json:"file_name"`
}

type topic struct {
	Thread int64  `json:"message_thread_id,omitempty"`
	Name   string `json:"name"`
	Color  int    `json:"icon_color"`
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
	ID       string   `json:"id"`
	From     user     `json:"from"`
	Message  *message `json:"message"`
	Instance string   `json:"chat_instance"`
	Data     string   `json:"data"`
}

type memberUpdate struct {
	Chat chatInfo `json:"chat"`
	From user     `json:"from"`
	Date int64    `json:"date"`
	Old  member   `json:"old_chat_member"`
	New  member   `json:"new_chat_member"`
}

type member struct {
	User   user   `json:"user"`
	Status string `json:"status"`
}

type responseParameters struct {
	RetryAfter int   `json:"retry_after,omitempty"`
	MigrateTo  int64 `json:"migrate_to_chat_id,omitempty"`
}
