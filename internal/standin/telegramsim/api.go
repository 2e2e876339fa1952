package telegramsim

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/coordigent/coordigent/internal/standin"
)

const maxRequest = 50 << 20

// call is one request from the bot.
type call struct {
	ctx      context.Context
	params   url.Values
	fileName string
	file     []byte
	fault    standin.Fault // the injected fault that it met
}

// refusal is an answer other than success.
type refusal struct {
	Code        int                 `json:"error_code"`
	Description string              `json:"description"`
	Parameters  *responseParameters `json:"parameters,omitempty"`

	violation bool // the bot could have known better
}

var (
	errUnauthorized = &refusal{Code: http.StatusUnauthorized, Description: "Unauthorized"}
	errNotFound     = &refusal{Code: http.StatusNotFound, Description: "Not Found", violation: true}
	errBadGateway   = &refusal{Code: http.StatusBadGateway} // answered as a proxy would, in HTML
	errHangUp       = &refusal{}                            // not answered at all
)

// impossible refuses a well-formed call that the state of the chat rules out.
func impossible(why string) *refusal {
	return &refusal{Code: http.StatusBadRequest, Description: "Bad Request: " + why}
}

// invalid refuses a call that breaks a documented rule.
func invalid(why string) *refusal {
	r := impossible(why)
	r.violation = true
	return r
}

// methods run with the server locked. Telegram ignores the case of their names.
var methods = map[string]func(*Server, *call) (any, *refusal){
	"answercallbackquery": (*Server).answerCallbackQuery,
	"createforumtopic":    (*Server).createForumTopic,
	"deletewebhook":       (*Server).deleteWebhook,
	"editmessagetext":     (*Server).editMessageText,
	"getchat":             (*Server).getChat,
	"getchatmember":       (*Server).getChatMember,
	"getme":               (*Server).getMe,
	"getupdates":          (*Server).getUpdates,
	"getwebhookinfo":      (*Server).getWebhookInfo,
	"senddocument":        (*Server).sendDocument,
	"sendmessage":         (*Server).sendMessage,
	"setmessagereaction":  (*Server).setMessageReaction,
	"setmycommands":       (*Server).setMyCommands,
	"setwebhook":          (*Server).setWebhook,
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxRequest)
	c, err := readCall(r)
	if err != nil { // most likely the caller died while sending
		reply(w, nil, impossible("the request cannot be read"))
		return
	}
	token, method, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/bot"), "/")
	result, refused := s.run(token, method, c)
	if refused != nil && refused.violation {
		s.Violate("%s to chat %q: %s", method, c.params.Get("chat_id"), refused.Description)
	}
	if c.fault.HoldAnswer != nil {
		select {
		case <-c.fault.HoldAnswer:
		case <-c.ctx.Done():
			refused = errHangUp
		}
	}
	if c.fault.LoseAnswer {
		refused = errHangUp
	}
	reply(w, result, refused)
}

func (s *Server) run(token, method string, c *call) (any, *refusal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	run, known := methods[strings.ToLower(method)]
	switch {
	case s.down:
		return nil, errHangUp
	case token != s.bot.token:
		return nil, errUnauthorized
	case !known:
		return nil, errNotFound
	}
	for name := range c.params {
		if !utf8.ValidString(c.params.Get(name)) {
			return nil, invalid("strings must be encoded in UTF-8")
		}
	}
	return run(s, c)
}

func reply(w http.ResponseWriter, result any, refused *refusal) {
	switch refused {
	case errHangUp:
		panic(http.ErrAbortHandler)
	case errBadGateway:
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(refused.Code)
		_, _ = io.WriteString(w, "<html><body><h1>502 Bad Gateway</h1></body></html>")
		return
	}
	w.Header().Set("Content-Type", "application/json")
	if refused != nil {
		w.WriteHeader(refused.Code)
	}
	_ = json.NewEncoder(w).Encode(struct { // a caller that has left needs no answer
		OK     bool `json:"ok"`
		Result any  `json:"result,omitempty"`
		*refusal
	}{refused == nil, result, refused})
}

// readCall takes parameters in each of the four ways that Telegram does.
func readCall(r *http.Request) (*call, error) {
	if err := r.ParseForm(); err != nil {
		return nil, err
	}
	if err := r.ParseMultipartForm(maxRequest); err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return nil, err
	}
	c := &call{ctx: r.Context(), params: r.Form}
	if file, header, err := r.FormFile("document"); err == nil {
		c.fileName = header.Filename
		c.file, err = io.ReadAll(file)
		return c, errors.Join(err, file.Close())
	}
	if strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		var fields map[string]json.RawMessage
		if err := json.NewDecoder(r.Body).Decode(&fields); err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		for name, raw := range fields {
			var text string
			if json.Unmarshal(raw, &text) != nil {
				text = string(raw)
			}
			c.params.Set(name, text)
		}
	}
	return c, nil
}

// number returns a parameter, or 0 if it is absent or no number.
func (c *call) number(name string) int64 { return parseID(c.params.Get(name)) }

// decode reads a JSON parameter into v, and reports whether it is absent or valid.
func (c *call) decode(name string, v any) bool {
	return c.params.Get(name) == "" || json.Unmarshal([]byte(c.params.Get(name)), v) == nil
}

func parseID(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64) // 0 names nothing
	return n
}

// formatID returns "" for 0.
func formatID(n int64) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(n, 10)
}
