package slacksim

import (
	"encoding/json"
	"slices"
	"time"
)

const (
	ackWindow = 3 * time.Second
	// giveUpAfter is when Slack makes its last retry. Until an event is that old,
	// by the clock or by Age, the stand-in keeps trying.
	giveUpAfter = 5 * time.Minute
)

// retryDelays stand for Slack's 0, 1 and 5 minutes. The last one repeats.
var retryDelays = []time.Duration{50 * time.Millisecond, 250 * time.Millisecond, time.Second}

// The kinds of envelope, as Socket Mode names them.
const (
	kindEvent   = "events_api"
	kindClick   = "interactive"
	kindCommand = "slash_commands"
)

// envelope is a payload on its way to the bot.
type envelope struct {
	kind    string
	payload json.RawMessage

	// Of a command.
	fields  map[string]string
	user    string
	channel *channel

	born, due time.Time
	retry     int // 0 on the first try
	reason    string
	// While an acknowledgement is awaited by Socket Mode, due is its deadline.
	id     string
	sentOn *socket
}

type eventCallback struct {
	Type           string          `json:"type"`
	TeamID         string          `json:"team_id"`
	AppID          string          `json:"api_app_id"`
	EventID        string          `json:"event_id"`
	EventTime      int64           `json:"event_time"`
	Event          message         `json:"event"`
	Authorizations []authorization `json:"authorizations"`
}

type authorization struct {
	TeamID string `json:"team_id"`
	UserID string `json:"user_id"`
	IsBot  bool   `json:"is_bot"`
}

// emit sends the bot an event, and returns nil if it cannot hear that channel.
func (s *Server) emit(c *channel, event message) *envelope {
	if c.blocked {
		return nil
	}
	event.Channel = c.id
	if event.Type == "message" {
		event.ChannelType = "channel"
		if c.direct() {
			event.ChannelType = "im"
		}
	}
	e := envelope{kind: kindEvent, payload: encode(eventCallback{
		Type: "event_callback", TeamID: teamID, AppID: appID, EventID: s.newID("Ev"), EventTime: time.Now().Unix(),
		Event: event, Authorizations: []authorization{{TeamID: teamID, UserID: BotUser, IsBot: true}},
	})}
	s.enqueue(e)
	return &e
}

// enqueue drops what has no socket to go to, and a click or a command that
// cannot be sent at once.
func (s *Server) enqueue(e envelope) {
	if (!s.options.HTTP && len(s.sockets) == 0) || (s.down && e.kind != kindEvent) {
		return
	}
	e.born = time.Now()
	s.queue = append(s.queue, &e)
	s.nudge()
}

// Redeliver implements [standin.Server].
func (s *Server) Redeliver() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.last != nil {
		again := *s.last
		again.retry, again.reason = 1, "timeout"
		s.enqueue(again)
	}
}

// Age implements [standin.Server].
func (s *Server) Age(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range s.queue {
		e.born = e.born.Add(-d)
	}
	s.dropStale()
}

// Unacknowledged implements [standin.Server].
func (s *Server) Unacknowledged() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.queue)
}

func (s *Server) dropStale() {
	s.queue = slices.DeleteFunc(s.queue, func(e *envelope) bool { return time.Since(e.born) > giveUpAfter })
}

func (s *Server) nudge() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// deliverLoop sends one envelope at a time, so that first tries keep their
// order. It takes s.mu itself.
func (s *Server) deliverLoop() {
	for s.ctx.Err() == nil {
		s.mu.Lock()
		send, wait := s.nextSend()
		s.mu.Unlock()
		if send != nil {
			send()
			continue
		}
		select {
		case <-s.wake:
		case <-time.After(wait):
		case <-s.ctx.Done():
		}
	}
}

// nextSend returns a send to make without s.mu, or else how long none is due.
func (s *Server) nextSend() (send func(), wait time.Duration) {
	s.dropStale()
	wait = giveUpAfter
	for _, e := range slices.Clone(s.queue) {
		switch left := time.Until(e.due); {
		case left > 0:
			wait = min(wait, left)
		case e.sentOn != nil:
			s.failed(e, "timeout")
		case s.options.HTTP && !s.down:
			return s.byHTTP(e), 0
		case len(s.sockets) > 0:
			return s.bySocket(e), 0
		case e.kind != kindEvent:
			s.failed(e, "")
		}
	}
	return nil, wait
}

// failed plans the retry of an event. Clicks and commands get none.
func (s *Server) failed(e *envelope, reason string) {
	if e.kind != kindEvent {
		s.forget(e)
		return
	}
	e.retry = min(e.retry+1, len(retryDelays))
	e.id, e.sentOn, e.reason, e.due = "", nil, reason, time.Now().Add(retryDelays[e.retry-1])
	s.nudge()
}

func (s *Server) forget(e *envelope) {
	s.queue = slices.DeleteFunc(s.queue, func(other *envelope) bool { return other == e })
}

// acknowledged ends a delivery, and shows the answer that came with a command's.
func (s *Server) acknowledged(e *envelope, body []byte) {
	s.forget(e)
	if e.kind != kindCommand || len(body) == 0 {
		return
	}
	var reply struct {
		ResponseType string          `json:"response_type"`
		Text         string          `json:"text"`
		Blocks       json.RawMessage `json:"blocks"`
	}
	if json.Unmarshal(body, &reply) != nil {
		reply.Text = string(body)
	}
	seen, no := readContent(reply.Text, reply.Blocks)
	if no != nil {
		s.Violate("the answer to a command: %s: %s", no.code, no.broke)
		return
	}
	if reply.ResponseType != "in_channel" {
		seen.OnlyFor = e.user
	}
	m := botMessage()
	m.Text, m.Blocks = reply.Text, reply.Blocks
	s.publish(e.channel, m, seen)
}
