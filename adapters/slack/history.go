package slack

import (
	"context"
	"encoding/json"
	"net/url"
	"strconv"
	"time"

	slackgo "github.com/slack-go/slack"

	"github.com/coordigent/coordigent/adapters"
)

const (
	pageSize = 200

	markerType    = "coordigent_post"
	markerPages   = 3
	markerTimeout = 5 * time.Second
)

// query asks for a page of a thread, or of a channel's top level if root is "".
type query struct {
	channel, root string
	oldest        string // exclusive
	cursor        string
	limit         int
}

func (q query) method() string {
	if q.root == "" {
		return "conversations.history"
	}
	return "conversations.replies"
}

func (q query) args() url.Values {
	args := url.Values{"channel": {q.channel}, "limit": {strconv.Itoa(q.limit)}, "include_all_metadata": {"true"}}
	for name, value := range map[string]string{"ts": q.root, "oldest": q.oldest, "cursor": q.cursor} {
		if value != "" {
			args.Set(name, value)
		}
	}
	return args
}

// metadata is what a post carries unseen.
type metadata struct {
	EventType    string `json:"event_type"`
	EventPayload struct {
		Marker string `json:"marker"`
	} `json:"event_payload"`
}

// marked stores a marker with a post.
func (b *Bot) marked(marker string) slackgo.MsgOption {
	meta := metadata{EventType: markerType}
	meta.EventPayload.Marker = marker
	encoded, err := json.Marshal(meta)
	if marker == "" || err != nil {
		return slackgo.MsgOptionCompose()
	}
	// This is the one option through which slack-go takes typed metadata.
	return slackgo.UnsafeMsgOptionEndpoint(b.cfg.APIURL+"chat.postMessage", func(form url.Values) {
		form.Set("metadata", string(encoded))
	})
}

// findMarked looks for the bot's own post with the marker. It returns "" if it
// cannot tell, since a duplicate is better than a lost card.
func (b *Bot) findMarked(ctx context.Context, channel, root, marker string) adapters.MessageID {
	ctx, cancel := context.WithTimeout(ctx, markerTimeout)
	defer cancel()
	self, failure := b.identify(ctx)
	if failure != nil {
		return ""
	}
	q := query{channel: channel, root: root, limit: pageSize}
	for range markerPages {
		p, err := b.web.fetch(ctx, q)
		if err != nil {
			b.log.Warn("a Slack post may appear twice", "error", b.failure(q.method(), err))
			break
		}
		for _, m := range p.Messages {
			if self.wrote(m) && m.marker() == marker {
				return adapters.MessageID(m.TS)
			}
		}
		if q.cursor = p.ResponseMetadata.Cursor; q.cursor == "" {
			break
		}
	}
	return ""
}

// rootButtons returns the buttons of a thread's root, if the bot posted it.
func (b *Bot) rootButtons(ctx context.Context, channel, root string) ([]adapters.Button, error) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	self, failure := b.identify(ctx)
	if failure != nil {
		return nil, failure
	}
	q := query{channel: channel, root: root, limit: 1}
	p, err := b.web.fetch(ctx, q)
	if err != nil {
		if f := b.failure(q.method(), err); mayPass(f) {
			return nil, f
		}
		return nil, nil
	}
	for _, m := range p.Messages {
		if m.TS == root && self.wrote(m) {
			return m.buttons(), nil
		}
	}
	return nil, nil
}
