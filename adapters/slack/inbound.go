package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	slackgo "github.com/slack-go/slack"

	"github.com/coordigent/coordigent/adapters"
)

const (
	// ackWindow is how long Slack waits for an acknowledgement, less the trip back.
	ackWindow = 2500 * time.Millisecond
	// handleTimeout outlasts that window, since a click is never sent again.
	handleTimeout = 15 * time.Second
	// maxAckBytes leaves room for the envelope within Socket Mode's 20 KB.
	maxAckBytes = 19_000
)

var errMalformed = errors.New("not in Slack's format")

// A delivery is a payload that was read but not yet handled, from either transport.
type delivery struct {
	channel string
	handle  func(ctx context.Context) (receipt, error)
}

// A receipt is how to acknowledge a delivery that took effect.
type receipt struct {
	body  json.RawMessage           // may be nil
	after func(ctx context.Context) // to run once it is sent; may be nil
}

// ignored is a payload of no interest, which still needs acknowledging.
var ignored = delivery{handle: func(context.Context) (receipt, error) { return receipt{}, nil }}

func (l *listener) readEvent(payload []byte) (delivery, error) {
	var c callback
	if json.Unmarshal(payload, &c) != nil || c.Type == "" {
		return delivery{}, errMalformed
	}
	m, err := c.message()
	if err != nil {
		return delivery{}, errMalformed
	}
	if m == nil {
		return ignored, nil
	}
	return delivery{channel: m.Channel, handle: func(ctx context.Context) (receipt, error) {
		event, ok := l.bot.liveEvent(ctx, c, *m)
		if !ok {
			return receipt{}, nil
		}
		_, err := l.sink.Handle(ctx, event)
		return receipt{}, err
	}}, nil
}

// command is the part of a slash command that matters here.
type command struct {
	TriggerID string `json:"trigger_id"`
	UserID    string `json:"user_id"`
	ChannelID string `json:"channel_id"`
	Text      string `json:"text"`
}

// commandAnswer is the body of a command's acknowledgement.
type commandAnswer struct {
	ResponseType string          `json:"response_type"`
	Text         string          `json:"text"`
	Blocks       []slackgo.Block `json:"blocks"`
}

func (l *listener) readCommand(c command) (delivery, error) {
	if c.TriggerID == "" || c.UserID == "" || c.ChannelID == "" {
		return delivery{}, errMalformed
	}
	arrived := time.Now()
	return delivery{channel: c.ChannelID, handle: func(ctx context.Context) (receipt, error) {
		event := adapters.Event{
			ID: "command:" + c.TriggerID, Kind: adapters.Command,
			User: c.UserID, Origin: adapters.Typed, Text: l.bot.decode(ctx, c.Text),
		}
		event.Chat, event.Private = chatOf(c.ChannelID, c.UserID)
		answer, err := l.sink.Handle(ctx, event)
		blocks := blocksOf(answer)
		if err != nil || len(blocks) == 0 {
			return receipt{}, err
		}
		body, err := json.Marshal(commandAnswer{ResponseType: slackgo.ResponseTypeEphemeral, Text: fallbackOf(answer.Text), Blocks: blocks})
		if err == nil && len(body) <= maxAckBytes && time.Since(arrived) < ackWindow {
			return receipt{body: body}, nil
		}
		return receipt{after: func(ctx context.Context) { l.bot.whisper(ctx, c.ChannelID, "", c.UserID, answer) }}, nil
	}}, nil
}

// interaction is the part of a block_actions payload that matters here.
type interaction struct {
	Type string `json:"type"`
	User struct {
		ID string `json:"id"`
	} `json:"user"`
	Channel struct {
		ID string `json:"id"`
	} `json:"channel"`
	Container struct {
		ChannelID   string `json:"channel_id"`
		MessageTS   string `json:"message_ts"`
		ThreadTS    string `json:"thread_ts"`
		IsEphemeral bool   `json:"is_ephemeral"`
	} `json:"container"`
	Actions []struct {
		ActionID string `json:"action_id"`
		Value    string `json:"value"`
		ActionTS string `json:"action_ts"`
	} `json:"actions"`
}

func (l *listener) readInteraction(payload []byte) (delivery, error) {
	var in interaction
	if json.Unmarshal(payload, &in) != nil || in.Type == "" {
		return delivery{}, errMalformed
	}
	channel := cmp.Or(in.Container.ChannelID, in.Channel.ID)
	if in.Type != "block_actions" || len(in.Actions) == 0 || channel == "" || !isPerson(in.User.ID) {
		return ignored, nil
	}
	event := in.event(channel)
	return delivery{channel: channel, handle: func(ctx context.Context) (receipt, error) {
		if !in.Container.IsEphemeral {
			l.bot.rememberDirect(event.User, channel)
		}
		answer, err := l.sink.Handle(ctx, event)
		if err != nil || len(blocksOf(answer)) == 0 {
			return receipt{}, err
		}
		return receipt{after: func(ctx context.Context) { l.bot.whisper(ctx, channel, string(event.Thread), event.User, answer) }}, nil
	}}, nil
}

func (in interaction) event(channel string) adapters.Event {
	action, on := in.Actions[0], in.Container
	event := adapters.Event{
		ID: "tap:" + in.User.ID + ":" + channel + ":" + on.MessageTS + ":" + action.ActionTS, Kind: adapters.Tap,
		User: in.User.ID, At: timeOf(action.ActionTS), Origin: adapters.Typed,
		Verb: verbOf(action.ActionID), Ref: action.Value,
	}
	event.Chat, event.Private = chatOf(channel, in.User.ID)
	if !on.IsEphemeral {
		event.Message = adapters.MessageID(on.MessageTS)
	}
	// A root with replies names itself as its thread, but is seen in the channel.
	if on.ThreadTS != on.MessageTS {
		event.Thread = adapters.MessageID(on.ThreadTS)
	}
	return event
}

// whisper shows an answer to one person, where they acted if the bot may post
// there, and otherwise in their direct chat. What they did has already taken
// effect, so a failure is only logged.
func (b *Bot) whisper(ctx context.Context, channel, root, user string, answer adapters.Content) {
	_, err := b.api.PostEphemeralContext(ctx, channel, user, showing(answer), inThread(root))
	if refusedAs(err, "channel_not_found") || refusedAs(err, "not_in_channel") || refusedAs(err, "user_not_in_channel") {
		direct, _ := b.channelOf(ctx, user)
		_, err = b.api.PostEphemeralContext(ctx, direct, user, showing(answer))
	}
	if err != nil && ctx.Err() == nil {
		b.log.Warn("an answer could not be shown on Slack", "user", user, "error", b.failure("chat.postEphemeral", err))
	}
}
