package slack

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/coordigent/coordigent/adapters"
)

func TestBadRequestsAreRefusedAndChangeNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t, overHTTP).listen()
	secret, now, good := r.sim.SigningSecret(), time.Now(), wrapped(byAnn+`"text":"approved"`)
	altered := signedRequest(pathEvents, good+" ", secret, now)
	altered.Header = signedRequest(pathEvents, good, secret, now).Header

	for name, c := range map[string]struct {
		req  *http.Request
		want int
	}{
		"unsigned":            {httptest.NewRequest(http.MethodPost, pathEvents, strings.NewReader(good)), 401},
		"wrong secret":        {signedRequest(pathEvents, good, "other", now), 401},
		"altered body":        {altered, 401},
		"stale":               {signedRequest(pathEvents, good, secret, now.Add(-6*time.Minute)), 401},
		"from the future":     {signedRequest(pathEvents, good, secret, now.Add(10*time.Minute)), 401},
		"unsigned challenge":  {signedRequest(pathEvents, `{"type":"url_verification","challenge":"x"}`, "other", now), 401},
		"unsigned and broken": {signedRequest(pathCommands, "%zz", "other", now), 401},
		"too large":           {signedRequest(pathEvents, good+strings.Repeat(" ", maxBodyBytes), secret, now), 413},
		"not JSON":            {signedRequest(pathEvents, "{", secret, now), 400},
		"no event":            {signedRequest(pathEvents, `{"type":"event_callback"}`, secret, now), 400},
		"ts as a number":      {signedRequest(pathEvents, wrapped(`"type":"message","ts":1.5`), secret, now), 400},
		"not a form":          {signedRequest(pathCommands, "%zz", secret, now), 400},
		"no trigger":          {signedRequest(pathCommands, "user_id=U1&channel_id=C1", secret, now), 400},
		"no payload":          {signedRequest(pathInteractions, "a=b", secret, now), 400},
		"GET":                 {httptest.NewRequest(http.MethodGet, pathEvents, nil), 405},
		"unknown path":        {signedRequest("/slack/other", good, secret, now), 404},
	} {
		w := httptest.NewRecorder()
		r.bot.ServeHTTP(w, c.req)
		equal(t, name, w.Code, c.want)
		r.noSecretIn(w.Body.String())
	}
	equal(t, "events", len(r.events), 0)
}

func TestWithNoSigningSecretNothingIsServed(t *testing.T) {
	t.Parallel()
	r := newRig(t, overSocket).listen()
	w := httptest.NewRecorder()
	r.bot.ServeHTTP(w, signedRequest(pathEvents, wrapped(byAnn+`"text":"approved"`), "", time.Now()))
	equal(t, "status", w.Code, http.StatusNotFound)
}

func TestTheChallengeIsAnsweredEvenBeforeListen(t *testing.T) {
	t.Parallel()
	w := newRig(t, overHTTP).deliver(pathEvents, `{"type":"url_verification","challenge":"c-42"}`)
	equal(t, "status", w.Code, http.StatusOK)
	equal(t, "body", w.Body.String(), "c-42")
}

func TestOnlyAHandledEventGets200(t *testing.T) {
	t.Parallel()
	r := newRig(t, overHTTP)
	event := wrapped(byAnn + `"text":"approved"`)
	equal(t, "before Listen", r.deliver(pathEvents, event).Code, http.StatusServiceUnavailable)

	r.onEvent(func(adapters.Event) (adapters.Content, error) { return adapters.Content{}, errors.New("disk full") })
	r.listen()
	equal(t, "when Handle fails", r.deliver(pathEvents, event).Code, http.StatusServiceUnavailable)

	r.onEvent(nil)
	equal(t, "when it succeeds", r.deliver(pathEvents, event).Code, http.StatusOK)
	equal(t, "events", len(r.events), 1)
}
