package slack

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	slackgo "github.com/slack-go/slack"

	"github.com/coordigent/coordigent/adapters"
)

// Post implements [adapters.Platform].
func (b *Bot) Post(ctx context.Context, post adapters.Post) (adapters.MessageID, error) {
	channel, _ := b.channelOf(ctx, post.Chat) // a user's id will do
	root := rootOf(post.Place)
	if post.MayExist && post.Marker != "" {
		if id := b.findMarked(ctx, channel, root, post.Marker); id != "" {
			return id, nil
		}
	}

	channel, ts, echo, err := b.api.PostMessageWithResponseContext(ctx, channel,
		showing(post.Content), inThread(root), b.marked(post.Marker),
		slackgo.MsgOptionDisableMarkdown(), slackgo.MsgOptionDisableLinkUnfurl(), slackgo.MsgOptionDisableMediaUnfurl())
	if err == nil && ts == "" {
		err = errEmptyAnswer
	}
	if err != nil {
		f := b.failure("chat.postMessage", err)
		if f.Fix == fixInvite && isUser(post.Chat) {
			f.Fix = fixPerson
		}
		return "", f
	}
	b.rememberDirect(post.Chat, channel)
	if root != "" && echo.Timestamp != "" && echo.ThreadTimestamp == "" && b.withdrawOrphan(ctx, channel, root, ts) {
		return "", &adapters.Failure{Kind: adapters.Gone, Cause: "the Slack thread was deleted"}
	}
	return adapters.MessageID(ts), nil
}

// withdrawOrphan deletes a reply that Slack put at the top level because its
// root is gone, so that the caller can start a new thread. It reports whether
// it did; in any doubt the message stays.
func (b *Bot) withdrawOrphan(ctx context.Context, channel, root, ts string) bool {
	q := query{channel: channel, root: root, limit: 1}
	if _, err := b.web.fetch(ctx, q); !refusedAs(err, "thread_not_found") {
		return false
	}
	_, deleted, err := b.api.DeleteMessageContext(ctx, channel, ts)
	return err == nil && deleted != ""
}

// Edit implements [adapters.Platform].
func (b *Bot) Edit(ctx context.Context, chat string, id adapters.MessageID, content adapters.Content) error {
	channel, failure := b.channelOf(ctx, chat)
	if failure != nil {
		return failure
	}
	_, ts, _, err := b.api.UpdateMessageContext(ctx, channel, string(id), showing(content))
	if err == nil && ts == "" {
		err = errEmptyAnswer
	}
	if err == nil {
		return nil
	}
	if isUser(channel) && refusedAs(err, "channel_not_found") {
		// Posting anew still works, and reveals the direct chat's id.
		return &adapters.Failure{Kind: adapters.Gone, Cause: "Slack would not open the direct chat that holds the message"}
	}
	return b.failure("chat.update", err)
}

// Attach implements [adapters.Platform]. Slack shares the file a moment later,
// so there is no message id.
func (b *Bot) Attach(ctx context.Context, at adapters.Place, name string, data []byte) (adapters.MessageID, error) {
	channel, failure := b.channelOf(ctx, at.Chat)
	if failure != nil {
		return "", failure
	}
	_, err := b.api.UploadFileContext(ctx, slackgo.UploadFileParameters{
		Reader: bytes.NewReader(data), FileSize: len(data), Filename: name, Title: name,
		Channel: channel, ThreadTimestamp: rootOf(at),
	})
	if err == nil {
		return "", nil
	}
	f := b.extraFailure("a file upload", err)
	_, refused := errors.AsType[slackgo.SlackErrorResponse](err)
	_, badStatus := errors.AsType[slackgo.StatusCodeError](err)
	if f.Kind == adapters.Transient && !refused && !badStatus && !isNetwork(err) {
		f.Kind = adapters.Rejected // slack-go refused the file or the upload URL, and would again
	}
	return "", f
}

// React implements [adapters.Platform].
func (b *Bot) React(ctx context.Context, chat string, id adapters.MessageID, receipt adapters.Receipt) error {
	channel, failure := b.channelOf(ctx, chat)
	if failure != nil {
		return failure
	}
	emoji := "eyes"
	if receipt == adapters.Delivered {
		emoji = "white_check_mark"
	}
	err := b.api.AddReactionContext(ctx, emoji, slackgo.NewRefToMessage(channel, string(id)))
	if err == nil || refusedAs(err, "already_reacted") {
		return nil
	}
	f := b.extraFailure("reactions.add", err)
	if isUser(channel) && f.Fix == fixInvite {
		f.Kind = adapters.Rejected // the chat is open to posts; only its id is unknown
	}
	return f
}

// OpenTopic returns "": Slack has no topics.
func (*Bot) OpenTopic(context.Context, string, string) (adapters.MessageID, error) { return "", nil }

func rootOf(at adapters.Place) string { return string(cmp.Or(at.Thread, at.ReplyTo)) }

func inThread(root string) slackgo.MsgOption {
	if root == "" {
		return slackgo.MsgOptionCompose()
	}
	return slackgo.MsgOptionTS(root)
}
