package client_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
)

func TestARedirectDoesNotPassForASpentGrant(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/sign-in" {
			http.Redirect(w, r, "/sign-in", http.StatusFound)
			return
		}
		fmt.Fprint(w, `{"message":"please sign in"}`)
	}))
	defer proxy.Close()
	own := proxy.Client()
	for name, web := range map[string]*http.Client{"the default": nil, "the caller's": own} {
		c := orPanic(client.New(client.Config{URL: proxy.URL, HTTPClient: web}))
		if _, err := c.SpendGrant(t.Context(), "id", client.Spending{}); !errors.Is(err, client.ErrUnavailable) {
			t.Errorf("with %s HTTP client, the error is %v", name, err)
		}
	}
	if own.CheckRedirect != nil {
		t.Error("the caller's HTTP client was changed")
	}
}

func TestAWorkerThatLacksAFunctionIsRefusedBeforeAnyCall(t *testing.T) {
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("it called %s", r.URL.Path)
		http.Error(w, `{"code":"invalid_token"}`, http.StatusUnauthorized)
	}))
	defer gateway.Close()
	c := orPanic(client.New(client.Config{URL: gateway.URL}))
	for lacking, w := range map[string]client.Worker{
		"Takes":  {Handle: func(context.Context, client.Assignment) (string, error) { return "", nil }},
		"Handle": {Takes: func(string) bool { return true }},
	} {
		if err := c.Work(t.Context(), w); !strings.Contains(fmt.Sprint(err), lacking) {
			t.Errorf("without %s, the error is %v", lacking, err)
		}
	}
}
