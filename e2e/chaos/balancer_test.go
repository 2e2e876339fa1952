//go:build chaos

package chaos

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/chaos/cluster"
)

const (
	tryTimeout = 8 * time.Second
	// shunned is how long a gateway that gave no answer is mostly passed over.
	shunned = 2 * time.Second
)

// balancer spreads calls over the gateways, and can cut their connections.
type balancer struct {
	gateways  []*cluster.Gateway
	failedAt  []atomic.Int64
	transport *http.Transport
	// cuts is how many of the next POSTs lose their connection once they are sent.
	cuts atomic.Int64
}

func newBalancer(t *testing.T, gateways []*cluster.Gateway) *balancer {
	b := &balancer{gateways: gateways, failedAt: make([]atomic.Int64, len(gateways)), transport: &http.Transport{MaxIdleConnsPerHost: 4 * agents}}
	t.Cleanup(b.transport.CloseIdleConnections)
	return b
}

var errCut = errors.New("the connection was cut")

// RoundTrip makes a cut either as soon as the call is sent, or once it is done.
func (b *balancer) RoundTrip(req *http.Request) (*http.Response, error) {
	left := b.cuts.Load()
	if req.Method != http.MethodPost || left == 0 || !b.cuts.CompareAndSwap(left, left-1) {
		return b.transport.RoundTrip(req)
	}
	ctx, cut := context.WithCancel(req.Context())
	defer cut()
	trace := &httptrace.ClientTrace{GotFirstResponseByte: cut}
	if left%2 == 0 {
		trace.WroteRequest = func(httptrace.WroteRequestInfo) { time.AfterFunc(time.Millisecond, cut) }
	}
	if resp, err := b.transport.RoundTrip(req.WithContext(httptrace.WithClientTrace(ctx, trace))); err == nil {
		resp.Body.Close()
	}
	return nil, errCut
}

type call[T any] func(context.Context, *client.Client) (T, error)

// try makes a call once, to any gateway.
func try[T any](ctx context.Context, b *balancer, token string, do call[T]) (result T, err error) {
	i := mathrand.N(len(b.gateways))
	for left := len(b.gateways); left > 0 && time.Since(time.Unix(0, b.failedAt[i].Load())) < shunned; left-- {
		i = (i + 1) % len(b.gateways)
	}
	c, err := client.New(client.Config{URL: b.gateways[i].URL, Token: token, HTTPClient: &http.Client{Transport: b}})
	if err != nil {
		return result, err
	}
	bounded, cancel := context.WithTimeout(ctx, tryTimeout)
	defer cancel()
	result, err = do(bounded, c)
	if _, answered := errors.AsType[*client.Error](err); err != nil && !answered && !errors.Is(err, errCut) && ctx.Err() == nil {
		b.failedAt[i].Store(time.Now().UnixNano())
	}
	return result, err
}

// retry repeats a call until it succeeds or is refused.
func retry[T any](ctx context.Context, b *balancer, token string, do call[T]) (T, error) {
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		result, err := try(ctx, b, token, do)
		if err == nil || refusal(err) != "" {
			return result, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return result, fmt.Errorf("no gateway answered: %w", err)
		}
	}
}

// change is retry for a call that needs an Idempotency-Key to take effect once.
func change[T any](ctx context.Context, b *balancer, token string, do call[T]) (T, error) {
	key := rand.Text()
	return retry(ctx, b, token, func(ctx context.Context, c *client.Client) (T, error) { return do(ctx, c.WithIdempotencyKey(key)) })
}

// refusal returns the code of an answer that says that nothing was done, or "".
func refusal(err error) string {
	if e, ok := errors.AsType[*client.Error](err); ok && !errors.Is(err, client.ErrUnavailable) {
		return e.Code
	}
	return ""
}
