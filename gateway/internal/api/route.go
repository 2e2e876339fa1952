package api

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
	"github.com/coordigent/coordigent/relay"
)

const (
	maxBody   = 1 << 20
	bodyLimit = 10 * time.Second
	// stale is how long after authenticating a caller is checked again, so that a
	// body which is held back does not keep a revoked token at work.
	stale = time.Second
)

// op describes an operation. Its route is a method and a path.
type op struct {
	route, id, summary string
	status             int
}

func (o op) huma() huma.Operation {
	method, path, _ := strings.Cut(o.route, " ")
	text := &huma.Schema{Type: huma.TypeString}
	params := []*huma.Param{
		{Name: "as", In: "query", Schema: text, Description: "One of the caller's agents, to act as by hand"},
		{Name: "Coord-Agent", In: "header", Schema: text, Description: "The agent that is calling; the call has its rights and no more"},
	}
	if method == http.MethodPost {
		params = append(params, &huma.Param{Name: "Idempotency-Key", In: "header", Schema: text, Description: "Makes the call safe to repeat"})
	}
	var security []map[string][]string
	if slices.Contains(openToAll, o.id) {
		params, security = nil, []map[string][]string{{}}
	}
	return huma.Operation{
		Security: security, BodyReadTimeout: bodyLimit,
		Method: method, Path: path, OperationID: o.id, Summary: o.summary, DefaultStatus: o.status,
		Parameters: params, MaxBodyBytes: maxBody + 1, // huma refuses a body that reaches its limit
	}
}

type reply[T any] struct{ Body T }

// route registers an operation that makes its own transactions.
func route[I, O any](s *server, o op, handle func(context.Context, call, *I) (O, error)) {
	huma.Register(s.huma, o.huma(), func(ctx context.Context, in *I) (*reply[O], error) {
		c := callOf(ctx)
		if time.Since(c.at) > stale {
			if _, err := s.admit(ctx, c.credentials, o.id); err != nil {
				return nil, s.problem(err)
			}
		}
		out, err := handle(ctx, c, in)
		if err != nil {
			return nil, s.problem(err)
		}
		return &reply[O]{out}, nil
	})
}

func callOf(ctx context.Context) call {
	c, _ := ctx.Value(callKey{}).(call)
	return c
}

// query registers an operation that only reads.
func query[I, O any](s *server, o op, handle func(*store.Tx, people.Caller, *I) (O, error)) {
	route(s, o, func(ctx context.Context, c call, in *I) (O, error) {
		return store.Read(ctx, s.Store, func(tx *store.Tx) (O, error) { return handle(tx, c.caller, in) })
	})
}

// change registers an operation that is one commit.
func change[I, O any](s *server, o op, handle func(*store.Tx, people.Caller, *I) (O, error)) {
	route(s, o, func(ctx context.Context, c call, in *I) (O, error) {
		return commit(ctx, s, c, o, in, func(tx *store.Tx) (O, error) { return handle(tx, c.caller, in) })
	})
}

// Paging is the part of a request that selects a page.
type Paging struct {
	Cursor string `query:"cursor" maxLength:"200" doc:"The next of the page before"`
	Limit  int    `query:"limit" default:"100" minimum:"1" maximum:"1000"`
}

func (p Paging) page() relay.Page { return relay.Page{Cursor: p.Cursor, Limit: p.Limit} }

// mapped never returns nil, since an empty list is [] and not null.
func mapped[T, U any](items []T, convert func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}

func listOf[T, U any](list relay.List[T], convert func(T) U) client.List[U] {
	return client.List[U]{Items: mapped(list.Items, convert), Next: list.Next}
}

// parseDuration reads an optional duration.
func parseDuration(name, text string) (time.Duration, error) {
	if text == "" {
		return 0, nil
	}
	d, err := timers.ParseDuration(text)
	if err != nil {
		return 0, fault.New(fault.Invalid, "invalid_duration", "%s is %.40q; %v", name, text, err)
	}
	return d, nil
}
