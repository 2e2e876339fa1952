package telegram

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/internal/richtext"
)

const (
	maxTopicName = 128
	uploadTime   = time.Minute
)

// receiptEmoji are from the short list that a bot may react with. A thumb is
// avoided: under "approved", it would read as a verdict.
var receiptEmoji = map[adapters.Receipt]string{adapters.Queued: "👀", adapters.Delivered: "👌"}

// target names a chat and, as the method needs, a message or a place in it.
type target struct {
	Chat    string             `json:"chat_id"`
	Message adapters.MessageID `json:"message_id,omitempty"`
	Thread  adapters.MessageID `json:"message_thread_id,omitempty"`
	Reply   *replyParams       `json:"reply_parameters,omitempty"`
}

type replyParams struct {
	Message json.Number `json:"message_id"`
	Anyway  bool        `json:"allow_sending_without_reply"`
}

func targetOf(place adapters.Place) target {
	t := target{Chat: place.Chat, Thread: place.Thread}
	if place.ReplyTo != "" {
		t.Reply = &replyParams{Message: json.Number(place.ReplyTo), Anyway: true}
	}
	return t
}

type textParams struct {
	target
	Text      string   `json:"text"`
	ParseMode string   `json:"parse_mode,omitempty"`
	Entities  []entity `json:"entities,omitempty"`
	Preview   struct {
		Disabled bool `json:"is_disabled"`
	} `json:"link_preview_options"`
	Keyboard *keyboard `json:"reply_markup,omitempty"`
}

type sent struct {
	ID id `json:"message_id"`
}

// Post ignores Marker and MayExist: Telegram can neither store nor find one.
func (b *Bot) Post(ctx context.Context, post adapters.Post) (adapters.MessageID, error) {
	params := textParams{target: targetOf(post.Place)}
	if len(post.Buttons) > 0 {
		params.Keyboard = toKeyboard(post.Buttons)
	}
	var result sent
	err := b.showText(ctx, "sendMessage", params, post.Text, &result)
	return result.ID.message(), asFailure(err)
}

// Edit implements [adapters.Platform].
func (b *Bot) Edit(ctx context.Context, chat string, id adapters.MessageID, content adapters.Content) error {
	params := textParams{target: target{Chat: chat, Message: id}, Keyboard: toKeyboard(content.Buttons)}
	err := b.showText(ctx, "editMessageText", params, content.Text, nil)
	if refusalOf(err).says(http.StatusBadRequest, "message is not modified") {
		return nil
	}
	return asFailure(err)
}

// showText sends doc as HTML or, if Telegram cannot parse that, as plain text.
func (b *Bot) showText(ctx context.Context, method string, params textParams, doc richtext.Doc, result any) error {
	params.Preview.Disabled = true
	params.Text, params.ParseMode = toHTML(doc), "HTML"
	err := b.show(ctx, request{method: method, params: params}, result)
	if !refusalOf(err).says(http.StatusBadRequest, "can't parse entities") {
		return err
	}
	b.log.Warn("sending a message again as plain text", "cause", err)
	params.Text, params.ParseMode = doc.String(), ""
	params.Entities = liveWordsAsCode(params.Text)
	return b.show(ctx, request{method: method, params: params}, result)
}

// Attach implements [adapters.Platform].
func (b *Bot) Attach(ctx context.Context, at adapters.Place, name string, data []byte) (adapters.MessageID, error) {
	var result sent
	err := b.show(ctx, request{
		method: "sendDocument", params: targetOf(at), wait: uploadTime,
		fileName: cmp.Or(name, "file.txt"), file: data,
	}, &result)
	return result.ID.message(), asFailure(err)
}

// React replaces the bot's earlier reaction, since a bot may have only one.
func (b *Bot) React(ctx context.Context, chat string, id adapters.MessageID, receipt adapters.Receipt) error {
	type reaction struct {
		Type  string `json:"type"`
		Emoji string `json:"emoji"`
	}
	params := struct {
		target
		Reactions []reaction `json:"reaction"`
	}{target{Chat: chat, Message: id}, []reaction{{"emoji", receiptEmoji[receipt]}}}
	err := b.show(ctx, request{method: "setMessageReaction", params: params}, nil)
	if refusalOf(err).says(http.StatusBadRequest, "rights") { // which says nothing about posting there
		return &adapters.Failure{Kind: adapters.Rejected, Cause: err.Error()}
	}
	return asFailure(err)
}

// OpenTopic makes topics in forums only, never in a private chat.
func (b *Bot) OpenTopic(ctx context.Context, chat, name string) (adapters.MessageID, error) {
	if !isGroup(chat) {
		return "", nil
	}
	var topic struct {
		ID id `json:"message_thread_id"`
	}
	info, err := b.getChat(ctx, chat)
	if err == nil && info.IsForum {
		params := struct {
			target
			Name string `json:"name"`
		}{target{Chat: chat}, richtext.Cut(cmp.Or(strings.Join(strings.Fields(name), " "), "Thread"), maxTopicName)}
		err = b.show(ctx, request{method: "createForumTopic", params: params}, &topic)
	}
	if err != nil && (classify(err).Kind == adapters.Rejected || refusalOf(err).says(http.StatusBadRequest, "rights")) {
		b.log.Debug("posting without a topic", "chat", chat, "cause", err)
		return "", nil
	}
	return topic.ID.message(), asFailure(err)
}

func (b *Bot) getChat(ctx context.Context, chat string) (chatInfo, error) {
	var info chatInfo
	err := b.api.call(ctx, request{method: "getChat", params: target{Chat: chat}}, &info)
	return info, err
}

// show makes a call that counts towards the limit on all chats together.
func (b *Bot) show(ctx context.Context, req request, result any) error {
	if err := b.overall.Wait(ctx); err != nil {
		return &refusal{method: req.method, description: err.Error()}
	}
	return b.api.call(ctx, req, result)
}
