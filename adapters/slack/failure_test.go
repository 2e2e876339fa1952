package slack

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coordigent/coordigent/adapters"
)

func withStatus(code int, retryAfter string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(code)
	}
}

// failedPost posts to a Slack that answers with h.
func (r *rig) failedPost(h http.HandlerFunc) *adapters.Failure {
	r.t.Helper()
	r.replace("chat.postMessage", h)
	_, err := r.bot.Post(r.t.Context(), adapters.Post{Place: adapters.Place{Chat: r.channel}, Content: card})
	return failureOf(r.t, err)
}

func TestEveryErrorCodeIsClassified(t *testing.T) {
	t.Parallel()
	r := newRig(t, overSocket)
	for kind, codes := range map[adapters.FailureKind]string{
		adapters.RateLimited: "ratelimited rate_limited",
		adapters.Transient:   "fatal_error internal_error service_unavailable request_timeout",
		adapters.Blocked: "invalid_auth not_authed token_revoked token_expired account_inactive missing_scope not_allowed_token_type " +
			"channel_not_found not_in_channel is_archived restricted_action restricted_action_read_only_channel",
		adapters.Rejected: "invalid_blocks msg_too_long msg_blocks_too_long no_text invented_next_year",
		adapters.Gone:     "message_not_found cant_update_message edit_window_closed thread_not_found",
	} {
		for code := range strings.FieldsSeq(codes) {
			f := r.failedPost(refusing(code))
			equal(t, code+": kind", f.Kind, kind)
			equal(t, code+": cause", f.Cause, "Slack refused chat.postMessage: "+code)
			equal(t, code+": has a fix", f.Fix != "", kind == adapters.Blocked)
			equal(t, code+": has a wait", f.RetryAfter > 0, kind == adapters.RateLimited)
		}
	}
}

func TestAnswersOutsideTheProtocolAreClassified(t *testing.T) {
	t.Parallel()
	r := newRig(t, overSocket)
	for name, c := range map[string]struct {
		answer http.HandlerFunc
		kind   adapters.FailureKind
		wait   time.Duration
	}{
		"429":               {withStatus(429, "7"), adapters.RateLimited, 7 * time.Second},
		"429 with no wait":  {withStatus(429, ""), adapters.RateLimited, unstatedWait},
		"502":               {withStatus(502, ""), adapters.Transient, 0},
		"404":               {http.NotFound, adapters.Blocked, 0},
		"a redirect":        {http.RedirectHandler("/api/auth.test", http.StatusTemporaryRedirect).ServeHTTP, adapters.Blocked, 0},
		"an empty object":   {answering(`{}`), adapters.Transient, 0},
		"a bare no":         {answering(`{"ok":false}`), adapters.Transient, 0},
		"a web page":        {answering(`<html>`), adapters.Transient, 0},
		"a lost connection": {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, adapters.Transient, 0},
	} {
		f := r.failedPost(c.answer)
		equal(t, name+": kind", f.Kind, c.kind)
		equal(t, name+": wait", f.RetryAfter, c.wait)
	}
}

func TestTroubleWithAnExtraDoesNotStopTheChat(t *testing.T) {
	t.Parallel()
	r := newRig(t, overSocket)
	for name, c := range map[string]struct {
		answer http.HandlerFunc
		kind   adapters.FailureKind
	}{
		"no scope":       {refusing("missing_scope"), adapters.Rejected},
		"not allowed":    {refusing("restricted_action"), adapters.Rejected},
		"no such method": {http.NotFound, adapters.Rejected},
		"server error":   {withStatus(503, ""), adapters.Transient},
		"bad token":      {refusing("token_revoked"), adapters.Blocked},
	} {
		r.replace("reactions.add", c.answer)
		r.replace("files.getUploadURLExternal", c.answer)
		_, err := r.bot.Attach(t.Context(), adapters.Place{Chat: r.channel}, "command.txt", []byte("ls"))
		equal(t, name+": Attach", failureOf(t, err).Kind, c.kind)
		equal(t, name+": React", failureOf(t, r.bot.React(t.Context(), r.channel, "1.1", adapters.Queued)).Kind, c.kind)
	}
}

func TestNoSecretReachesAnErrorOrTheLog(t *testing.T) {
	t.Parallel()
	r := newRig(t, overSocket)
	echo := func(w http.ResponseWriter, req *http.Request) { refusing(req.Header.Get("Authorization"))(w, req) }
	echoAsText := func(w http.ResponseWriter, req *http.Request) { fmt.Fprint(w, req.Header.Get("Authorization")) }
	r.noSecretIn(r.failedPost(echoAsText).Cause)
	r.noSecretIn(r.failedPost(echo).Cause)

	r.replace("apps.connections.open", echo)
	r.replace("conversations.history", echo)
	r.watch(adapters.OpenThread{Chat: r.channel})
	r.start()
	r.noSecretIn(fmt.Sprint(next(t, r.downs), r.bot.Check(t.Context())))
	r.replace("apps.connections.open", nil)
	next(t, r.lives) // the rig checks the log, which now has the failed read

	r.replace("upload", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	r.replace("files.getUploadURLExternal", answering(`{"ok":true,"file_id":"F1","upload_url":"`+r.bot.cfg.APIURL+`upload?ticket=1"}`))
	_, err := r.bot.Attach(t.Context(), adapters.Place{Chat: r.channel}, "command.txt", []byte("ls"))
	r.noSecretIn(failureOf(t, err).Cause)
}
