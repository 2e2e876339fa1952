package slack

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	slackgo "github.com/slack-go/slack"

	"github.com/coordigent/coordigent/adapters"
)

// message is a message as events and history both give it. Parts whose shape
// other apps choose stay raw, so that nothing in them can fail the whole.
type message struct {
	Type     string `json:"type"`
	Subtype  string `json:"subtype"`
	Channel  string `json:"channel"` // not in history
	TS       string `json:"ts"`
	ThreadTS string `json:"thread_ts"`

	User         string `json:"user"`
	BotID        string `json:"bot_id"`
	AppID        string `json:"app_id"`
	ParentUserID string `json:"parent_user_id"`

	Text        string          `json:"text"`
	Edited      *struct{}       `json:"edited"`
	Files       []file          `json:"files"`
	Attachments []attachment    `json:"attachments"`
	Blocks      json.RawMessage `json:"blocks"`
	Metadata    json.RawMessage `json:"metadata"`

	Root     *message `json:"root"`             // of a thread_broadcast
	Current  *message `json:"message"`          // of a message_changed
	Previous *message `json:"previous_message"` // likewise
}

type file struct {
	Subtype  string `json:"subtype"`
	Mimetype string `json:"mimetype"`
}

type attachment struct {
	IsShare bool   `json:"is_share"`
	Text    string `json:"text"`
}

// fromPerson reports whether a person wrote m in a Slack client. A post made
// with someone's user token bears their id, but also the app's.
func (m message) fromPerson() bool {
	switch m.Subtype {
	case "", "thread_broadcast", "file_share":
		return isPerson(m.User) && m.BotID == "" && m.AppID == ""
	}
	return false
}

func isPerson(user string) bool { return user != "" && user != "USLACK" && user != "USLACKBOT" }

// shared returns the text of the messages that m forwards, and whether there are any.
func (m message) shared() (string, bool) {
	var texts []string
	for _, a := range m.Attachments {
		if a.IsShare {
			texts = append(texts, a.Text)
		}
	}
	return strings.Join(texts, "\n"), len(texts) > 0
}

func (m message) media() string {
	switch {
	case len(m.Files) == 0:
		return ""
	case len(m.Files) > 1:
		return fmt.Sprintf("%d files", len(m.Files))
	case m.Files[0].Subtype == "slack_audio":
		return "a voice note"
	case strings.HasPrefix(m.Files[0].Mimetype, "image/"):
		return "an image"
	case strings.HasPrefix(m.Files[0].Mimetype, "video/"):
		return "a video"
	}
	return "a file"
}

func (m message) marker() string {
	var meta metadata
	if json.Unmarshal(m.Metadata, &meta) != nil || meta.EventType != markerType {
		return ""
	}
	return meta.EventPayload.Marker
}

// buttons reads back what blocksOf wrote.
func (m message) buttons() []adapters.Button {
	var blocks []json.RawMessage
	if json.Unmarshal(m.Blocks, &blocks) != nil {
		return nil
	}
	var buttons []adapters.Button
	for _, raw := range blocks {
		var block slackgo.ActionBlock
		if json.Unmarshal(raw, &block) != nil || block.Type != slackgo.MBTAction || block.Elements == nil {
			continue
		}
		for _, element := range block.Elements.ElementSet {
			if e, ok := element.(*slackgo.ButtonBlockElement); ok && e.Text != nil {
				buttons = append(buttons, adapters.Button{Label: entities.Replace(e.Text.Text), Verb: verbOf(e.ActionID), Ref: e.Value})
			}
		}
	}
	return buttons
}

// timeOf reads a ts, which is seconds and microseconds. It is zero if ts is not one.
func timeOf(ts string) time.Time {
	whole, fraction, _ := strings.Cut(ts, ".")
	micros, err := strconv.ParseInt(whole+(fraction + "000000")[:6], 10, 64)
	if err != nil || micros <= 0 {
		return time.Time{}
	}
	return time.UnixMicro(micros)
}

func tsOf(t time.Time) string { return fmt.Sprintf("%d.%06d", t.Unix(), t.Nanosecond()/1000) }
