package github

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestWhichRepositoriesAnAPIServes(t *testing.T) {
	t.Parallel()
	for address, want := range map[string]string{
		"https://api.github.com":              "github.com https://api.github.com/",
		"https://api.acme.ghe.com/":           "acme.ghe.com https://api.acme.ghe.com/",
		"https://git.example.com":             "git.example.com https://git.example.com/api/v3/",
		"https://api.example.com:8443/api/v3": "api.example.com https://api.example.com:8443/api/v3/",
	} {
		c, err := NewClient(address, "token")
		if err != nil {
			t.Fatal(err)
		}
		if got := c.Host() + " " + c.api.BaseURL(); got != want {
			t.Errorf("%s gives %s, want %s", address, got, want)
		}
		for name, serves := range map[string]bool{"/acme/shop": true, "/acme/.github": true, ".org/acme/shop": false, "/acme/..": false, "/acme/shop/x": false, "/acme/x?y": false} {
			if c.Serves(Repo(c.Host()+name)) != serves {
				t.Errorf("%s serves %s: want %t", address, name, serves)
			}
		}
	}
	for _, address := range []string{"", "api.github.com", "http://git.example.com", "https://github.com", "https://ann:hunter2@git.example.com"} {
		if _, err := NewClient(address, "token"); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gives the error %v", address, err)
		}
	}
}

func TestTheTokenFollowsNoRedirectToAnotherHost(t *testing.T) {
	t.Parallel()
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") }))
	defer other.Close()
	api := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusMovedPermanently))
	defer api.Close()
	c, _ := NewClient(api.URL, "token")
	if _, err := c.Look(t.Context(), Branch{"github.com/acme/shop", "fix"}); err == nil || !strings.Contains(err.Error(), "the token may not go") {
		t.Errorf("the error is %v", err)
	}
}

type limiting struct{ calls []time.Time }

func (l *limiting) RoundTrip(*http.Request) (*http.Response, error) {
	l.calls = append(l.calls, time.Now())
	return &http.Response{StatusCode: http.StatusForbidden, Body: io.NopCloser(strings.NewReader(`{"message":"a secondary rate limit"}`))}, nil
}

func TestALimitThatNamesNoTimeIsWaitedOutLongerEachTime(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		var api limiting
		for limited := (&throttle{next: &api}); len(api.calls) < 4; time.Sleep(time.Second) {
			if response, err := limited.RoundTrip(&http.Request{}); err == nil {
				response.Body.Close()
				t.Fatal("the limit went unnoticed")
			}
		}
		for i, want := range []time.Duration{time.Minute, 2 * time.Minute, 4 * time.Minute} {
			if got := api.calls[i+1].Sub(api.calls[i]); got != want {
				t.Errorf("wait %d is %s, want %s", i, got, want)
			}
		}
	})
}

func TestAPayloadWithNothingInItIsNoNews(t *testing.T) {
	t.Parallel()
	for event := range strings.FieldsSeq("check_run workflow_job workflow_run status pull_request pull_request_review issue_comment push") {
		for _, payload := range []string{"null", `{"action":"completed"}`, `{"action":"created"}`, `{"action":"submitted"}`} {
			if r, err := readEvent(event, []byte(payload)); err != nil || len(r.Failures)+len(r.Comments) > 0 {
				t.Errorf("%s %s gives %+v, %v", event, payload, r, err)
			}
		}
	}
}
