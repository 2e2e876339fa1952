package slacksim

import (
	"cmp"
	"encoding/json"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/coordigent/coordigent/internal/standin"
)

const grantedScopes = "chat:write,commands,channels:history,groups:history,im:history,im:write,users:read,files:write,reactions:write"

// method is one method of the Web API.
type method struct {
	run       func(*Server, url.Values) (answer, *refusal)
	perMinute int          // its tier; 0 for none
	call      standin.Call // which injected faults it meets
}

var methods = map[string]method{
	"auth.test":                    {run: (*Server).authTest},
	"apps.connections.open":        {run: (*Server).openConnection},
	"users.info":                   {run: (*Server).userInfo, perMinute: 100},
	"conversations.open":           {run: (*Server).openDirect, perMinute: 50},
	"conversations.history":        {run: (*Server).history, perMinute: 50},
	"conversations.replies":        {run: (*Server).replies, perMinute: 50},
	"chat.postMessage":             {run: (*Server).postMessage, call: standin.CallPost},
	"chat.postEphemeral":           {run: (*Server).postEphemeral, perMinute: 100},
	"chat.update":                  {run: (*Server).update, perMinute: 50, call: standin.CallEdit},
	"chat.delete":                  {run: (*Server).deleteMessage, perMinute: 50},
	"reactions.add":                {run: (*Server).addReaction, perMinute: 50},
	"files.getUploadURLExternal":   {run: (*Server).startUpload, perMinute: 100},
	"files.completeUploadExternal": {run: (*Server).completeUpload, perMinute: 100, call: standin.CallAttach},
}

// answer has the fields of every method's answer.
type answer struct {
	OK    bool   `json:"ok"`
	Error string `json:"error,omitempty"`

	Channel   any        `json:"channel,omitempty"` // an id or an object, by method
	User      any        `json:"user,omitempty"`    // a name or an object, by method
	UserID    string     `json:"user_id,omitempty"`
	BotID     string     `json:"bot_id,omitempty"`
	Team      string     `json:"team,omitempty"`
	TeamID    string     `json:"team_id,omitempty"`
	URL       string     `json:"url,omitempty"`
	TS        string     `json:"ts,omitempty"`
	MessageTS string     `json:"message_ts,omitempty"`
	Message   *message   `json:"message,omitempty"`
	Messages  []message  `json:"messages,omitzero"`
	HasMore   bool       `json:"has_more,omitempty"`
	Next      nextCursor `json:"response_metadata,omitzero"`
	UploadURL string     `json:"upload_url,omitempty"`
	FileID    string     `json:"file_id,omitempty"`
	Files     []file     `json:"files,omitempty"`
}

// refusal is an error of the Web API.
type refusal struct {
	code       string
	broke      string // the documented rule that the call broke, if any
	status     int    // if not 200
	retryAfter time.Duration
}

func refused(code string) *refusal         { return &refusal{code: code} }
func violation(code, rule string) *refusal { return &refusal{code: code, broke: rule} }

func tooSoon(wait time.Duration, rule string) *refusal {
	return &refusal{code: "ratelimited", broke: rule, status: http.StatusTooManyRequests, retryAfter: wait}
}

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request) {
	if r.ParseForm() != nil {
		http.Error(w, "bad form", http.StatusBadRequest)
		return
	}
	name := r.PathValue("method")
	token := cmp.Or(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), r.PostForm.Get("token"))

	s.mu.Lock()
	var result answer
	fault, no := s.admit(name, token, r.Form)
	if no == nil {
		result, no = methods[name].run(s, r.Form)
	}
	result.OK = no == nil
	if no != nil {
		result.Error = no.code
	}
	body := encode(result)
	s.mu.Unlock()

	if no != nil && no.broke != "" {
		s.Violate("%s: %s: %s", name, no.code, no.broke)
	}
	if fault.LoseAnswer {
		panic(http.ErrAbortHandler)
	}
	if fault.HoldAnswer != nil {
		select {
		case <-fault.HoldAnswer:
		case <-r.Context().Done():
		}
	}
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.Header().Set("X-OAuth-Scopes", grantedScopes)
	if no != nil && no.retryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(no.retryAfter.Seconds()))))
	}
	if no != nil && no.status != 0 {
		w.WriteHeader(no.status)
	}
	_, _ = w.Write(body)
}

// admit applies the token check, the injected faults and the method's tier.
func (s *Server) admit(name, token string, args url.Values) (standin.Fault, *refusal) {
	m, known := methods[name]
	if !known {
		return standin.Fault{}, violation("unknown_method", "the stand-in has no such method")
	}
	if no := s.checkToken(name, token); no != nil {
		return standin.Fault{}, no
	}
	var chat string
	if c := s.channels[cmp.Or(args.Get("channel"), args.Get("channel_id"))]; c != nil {
		chat = c.chat
	}
	if wait := time.Until(s.notBefore[name+" "+chat]); wait > 0 {
		return standin.Fault{}, tooSoon(wait, "called again before Retry-After had passed")
	}
	fault := s.Take(m.call, chat)
	switch {
	case fault.ServerError:
		return fault, &refusal{code: "service_unavailable", status: http.StatusBadGateway}
	case fault.RetryAfter > 0:
		s.notBefore[name+" "+chat] = time.Now().Add(fault.RetryAfter)
		return fault, tooSoon(fault.RetryAfter, "")
	case m.perMinute > 0:
		return fault, s.spend(name, time.Minute/time.Duration(m.perMinute), m.perMinute, "past the method's calls a minute")
	}
	return fault, nil
}

func (s *Server) checkToken(method, token string) *refusal {
	want := s.botToken
	if method == "apps.connections.open" {
		want = s.appToken
	}
	switch token {
	case want:
		return nil
	case "":
		return refused("not_authed")
	case s.botToken, s.appToken:
		return refused("not_allowed_token_type")
	}
	return refused("invalid_auth")
}

// spend counts a call against a limit, forgiving one that is a little early.
func (s *Server) spend(key string, every time.Duration, burst int, rule string) *refusal {
	const jitter = 200 * time.Millisecond
	if s.limits[key] == nil {
		s.limits[key] = rate.NewLimiter(rate.Every(every)*rate.Limit(max(s.options.Speedup, 1)), burst)
	}
	now := time.Now()
	slot := s.limits[key].ReserveN(now, 1)
	if wait := slot.DelayFrom(now); wait > jitter {
		slot.CancelAt(now)
		return tooSoon(wait, rule)
	}
	return nil
}

// reach finds a channel that the bot is in. Only posts take a user's id for it.
func (s *Server) reach(id string, byUser bool) (*channel, *refusal) {
	c := s.channels[id]
	switch {
	case c == nil, c.blocked && c.direct():
		return nil, refused("channel_not_found")
	case c.blocked:
		return nil, refused("not_in_channel")
	case id != c.id && !byUser:
		return nil, violation("channel_not_found", "a user id in place of the direct chat's id")
	}
	return c, nil
}

// encode is for this package's own types, which always marshal.
func encode(v any) json.RawMessage {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}
