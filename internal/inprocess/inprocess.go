// Package inprocess runs a gateway inside another command, for as long as that
// command needs one.
package inprocess

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/gateway"
	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/timers"
)

// Gateway is a gateway in this process. It logs nothing.
type Gateway struct {
	// Client calls it as the admin.
	Client *client.Client

	running *gateway.Gateway
	stop    context.CancelFunc
	token   string
}

// Start starts a gateway. It outlives ctx, so that a command that is interrupted
// can still withdraw its card; only Stop ends it.
func Start(ctx context.Context, settings gateway.Settings) (*Gateway, error) {
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	running, err := gateway.Start(ctx, settings, slog.New(slog.DiscardHandler))
	if err != nil {
		stop()
		return nil, err
	}
	g := &Gateway{running: running, stop: stop}
	stored, _ := home.Dir(settings.Home).Read(home.TokenFile) // the gateway starts only with one of the two
	g.token = cmp.Or(settings.AdminToken, stored)
	if g.Client, err = client.New(client.Config{URL: running.URL(), Token: g.token}); err != nil {
		return nil, errors.Join(err, g.Stop())
	}
	return g, nil
}

// Stop returns once the gateway has closed its store. Posts that are still
// queued wait there for the next gateway.
func (g *Gateway) Stop() error {
	g.stop()
	return g.running.Wait()
}

// Flush waits until every queued post and edit has been made and recorded.
func (g *Gateway) Flush(ctx context.Context) error {
	for {
		if empty, err := g.outboxIsEmpty(ctx); empty || err != nil {
			return err
		}
		if !timers.Sleep(ctx, 40*time.Millisecond) {
			return ctx.Err()
		}
	}
}

func (g *Gateway) outboxIsEmpty(ctx context.Context) (bool, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, g.running.URL()+"/metrics", nil)
	if err != nil {
		return false, err
	}
	request.Header.Set("Authorization", "Bearer "+g.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false, err
	}
	defer response.Body.Close()
	metrics, err := io.ReadAll(response.Body)
	if err != nil {
		return false, err
	}
	_, jobs, found := strings.Cut(string(metrics), "\ncoord_outbox_jobs ")
	if !found {
		return false, fmt.Errorf("the gateway's metrics (%s) do not count its outbox", response.Status)
	}
	return strings.HasPrefix(jobs, "0\n"), nil
}
