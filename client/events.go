package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"time"
)

// Event is a change that the caller may see. It holds the thing that changed,
// as it stands when the event is read.
type Event struct {
	Cursor string `json:"cursor" doc:"Resumes the stream after this event"`
	// Type is agent.changed, message.sent, message.delivered or approval.changed; or
	// tasks.changed or mesh.changed, which hold nothing and mean that those lists
	// should be read again. Later releases may add more. A stream opens with ready
	// or, if it could not resume and events were missed, with reset.
	Type     string    `json:"type" doc:"ready, reset, agent.changed, message.sent, message.delivered, approval.changed, tasks.changed or mesh.changed"`
	At       time.Time `json:"at"`
	Agent    *Agent    `json:"agent,omitempty"`
	Message  *Message  `json:"message,omitempty"`
	Approval *Approval `json:"approval,omitempty"`
}

// Events follows the changes after cursor, or from now if it is empty. The
// sequence ends with an error; call again with the last Cursor to miss nothing.
func (c *Client) Events(ctx context.Context, cursor string) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		body, err := c.open(ctx, request{method: http.MethodGet, path: "/api/events", query: Page{Cursor: cursor}.query()})
		if err == nil {
			defer body.Close()
			for lines := bufio.NewReader(body); err == nil; {
				var event *Event
				if event, err = readEvent(lines); event != nil && !yield(*event, nil) {
					return
				}
			}
			err = c.unavailable(err)
		}
		if ctx.Err() != nil {
			err = ctx.Err()
		}
		yield(Event{}, err)
	}
}

// readEvent reads one line of the stream. The gateway writes each event's data
// on one line, and the other lines only repeat parts of it.
func readEvent(lines *bufio.Reader) (*Event, error) {
	line, err := lines.ReadBytes('\n')
	data, isData := bytes.CutPrefix(line, []byte("data:"))
	if err != nil || !isData {
		return nil, err
	}
	var event Event
	if err := json.Unmarshal(data, &event); err != nil {
		return nil, err
	}
	return &event, nil
}
