package tui

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/coordigent/coordigent/client"
)

// streamOnly is a stand-in gateway that has an event stream and nothing in its lists.
type streamOnly struct{ events io.ReadCloser }

func (s streamOnly) RoundTrip(r *http.Request) (*http.Response, error) {
	body := io.NopCloser(strings.NewReader("{}"))
	if r.URL.Path == "/api/events" {
		body = s.events
	}
	return &http.Response{StatusCode: http.StatusOK, Body: body}, nil
}

func TestBurstIsReadOnceAndQuietNotAtAll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		events, stream := io.Pipe()
		defer stream.Close()
		c, err := client.New(client.Config{URL: "http://gateway.invalid", HTTPClient: &http.Client{Transport: streamOnly{events}}})
		if err != nil {
			t.Fatal(err)
		}
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		var snapshots atomic.Int32
		go follow(ctx, c, func(msg tea.Msg) {
			if _, ok := msg.(Snapshot); ok {
				snapshots.Add(1)
			}
		})

		fmt.Fprintln(stream, `data: {"type":"ready"}`)
		synctest.Wait()
		for range 1000 {
			fmt.Fprintln(stream, `data: {"type":"agent.changed"}`)
		}
		time.Sleep(time.Hour) // by the bubble's clock
		if got := snapshots.Load(); got != 2 {
			t.Errorf("%d snapshots; want one for the opening and one for the burst", got)
		}
	})
}
