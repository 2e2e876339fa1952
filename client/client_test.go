package client_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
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
