package slacksim

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

const (
	maxSockets   = 10
	maxAckBytes  = 20 << 10
	pingInterval = 10 * time.Second
)

// socket is one Socket Mode connection.
type socket struct {
	conn    *websocket.Conn
	writing sync.Mutex
}

// frame is anything that Slack sends on a socket.
type frame struct {
	Type           string          `json:"type"`
	NumConnections int             `json:"num_connections,omitempty"`
	Reason         string          `json:"reason,omitempty"`
	EnvelopeID     string          `json:"envelope_id,omitempty"`
	Payload        json.RawMessage `json:"payload,omitempty"`
	AcceptsPayload bool            `json:"accepts_response_payload,omitempty"`
	RetryAttempt   int             `json:"retry_attempt,omitempty"`
	RetryReason    string          `json:"retry_reason,omitempty"`
}

// send closes the socket on failure, which its reader then deals with.
func (k *socket) send(f frame) {
	k.writing.Lock()
	defer k.writing.Unlock()
	if k.conn.SetWriteDeadline(time.Now().Add(ackWindow)) != nil || k.conn.WriteJSON(f) != nil {
		_ = k.conn.Close()
	}
}

// Disconnect asks the bot to reconnect, and sends nothing more on the sockets
// that are open. Slack's reasons are "warning", "refresh_requested",
// "link_disabled" and "too_many_websockets".
func (s *Server) Disconnect(reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, k := range s.sockets {
		k.send(frame{Type: "disconnect", Reason: reason})
	}
	s.sockets = nil
}

func (s *Server) openConnection(url.Values) (answer, *refusal) {
	ticket := rand.Text()
	s.tickets[ticket] = true
	return answer{URL: "ws" + strings.TrimPrefix(s.url, "http") + "/link?ticket=" + ticket}, nil
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	ticket := r.URL.Query().Get("ticket")
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.tickets[ticket] || s.down {
		http.Error(w, "get a new URL from apps.connections.open", http.StatusUnauthorized)
		return
	}
	delete(s.tickets, ticket)
	upgrader := websocket.Upgrader{CheckOrigin: func(r *http.Request) bool {
		return r.Header.Get("Origin") == "" || r.Header.Get("Origin") == "https://api.slack.com"
	}}
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return
	}
	k := &socket{conn: conn}
	if len(s.sockets) == maxSockets {
		k.send(frame{Type: "disconnect", Reason: "too_many_websockets"})
		_ = conn.Close()
		return
	}
	s.sockets = append(s.sockets, k)
	k.send(frame{Type: "hello", NumConnections: len(s.sockets)})
	s.nudge()

	closed := make(chan struct{})
	s.running.Go(func() { s.keepAlive(k, closed) })
	s.running.Go(func() {
		defer close(closed)
		s.readAcks(k)
	})
}

// keepAlive runs without s.mu.
func (s *Server) keepAlive(k *socket, closed <-chan struct{}) {
	defer k.conn.Close()
	for k.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(ackWindow)) == nil {
		select {
		case <-time.After(pingInterval):
		case <-closed:
			return
		case <-s.ctx.Done():
			return
		}
	}
}

// readAcks runs until the socket closes, and takes s.mu itself.
func (s *Server) readAcks(k *socket) {
	for open := true; open; {
		_, data, err := k.conn.ReadMessage()
		s.mu.Lock()
		if open = err == nil; open {
			s.takeAck(data)
		} else {
			s.socketClosed(k)
		}
		s.mu.Unlock()
	}
}

func (s *Server) takeAck(data []byte) {
	var ack frame
	if json.Unmarshal(data, &ack) != nil || ack.EnvelopeID == "" || len(data) >= maxAckBytes {
		s.Violate("an acknowledgement of %d bytes is not JSON with an envelope_id, under 20 KB", len(data))
		return
	}
	if i := slices.IndexFunc(s.queue, func(e *envelope) bool { return e.id == ack.EnvelopeID }); i >= 0 {
		s.acknowledged(s.queue[i], ack.Payload)
	}
}

func (s *Server) socketClosed(k *socket) {
	s.sockets = slices.DeleteFunc(s.sockets, func(other *socket) bool { return other == k })
	for _, e := range slices.Clone(s.queue) {
		if e.sentOn == k {
			s.failed(e, "timeout")
		}
	}
}

func (s *Server) dropSockets() {
	for _, k := range s.sockets {
		_ = k.conn.Close()
	}
	s.sockets = nil
}

// bySocket returns a function that sends e on one socket, taking them in turn.
func (s *Server) bySocket(e *envelope) func() {
	k := s.sockets[0]
	s.sockets = append(s.sockets[1:], k)
	e.id, e.sentOn, e.due = s.newID("envelope-"), k, time.Now().Add(ackWindow)
	f := frame{Type: e.kind, EnvelopeID: e.id, Payload: e.payload, AcceptsPayload: e.kind == kindCommand}
	if e.kind == kindEvent {
		f.RetryAttempt, f.RetryReason = e.retry, e.reason
	}
	return func() { k.send(f) }
}
