package api

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/events"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/tasks"
	"github.com/coordigent/coordigent/relay"
)

const eventBatch = 200

type eventsInput struct {
	Cursor      string `query:"cursor" doc:"Resume after this event"`
	LastEventID string `header:"Last-Event-ID" doc:"The same, as browsers send it"`
}

func (s *server) eventRoutes() {
	o := op{route: "GET /api/events", id: "follow-events", summary: "Follow changes, as server-sent events"}.huma()
	schema := s.huma.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[client.Event](), true, "")
	o.Responses = map[string]*huma.Response{"200": {
		Description: "Each event's data is one Event",
		Content:     map[string]*huma.MediaType{"text/event-stream": {Schema: schema}},
	}}
	huma.Register(s.huma, o, func(ctx context.Context, in *eventsInput) (*huma.StreamResponse, error) {
		opening, err := store.Read(ctx, s.Store, func(tx *store.Tx) (client.Event, error) {
			return openingEvent(tx, cmp.Or(in.LastEventID, in.Cursor)), nil
		})
		if err != nil {
			return nil, s.problem(err)
		}
		c := callOf(ctx)
		leave, err := s.Waiters.enter(c.caller.Token, s.MaxWaiters)
		if err != nil {
			return nil, s.problem(err)
		}
		return &huma.StreamResponse{Body: func(stream huma.Context) {
			defer leave()
			stream.SetHeader("Content-Type", "text/event-stream")
			stream.SetHeader("Cache-Control", "no-store")
			stream.SetStatus(http.StatusOK)
			_, w := humago.Unwrap(stream)
			s.stream(ctx, w, c, opening)
		}}, nil
	})
}

func openingEvent(tx *store.Tx, cursor string) client.Event {
	switch {
	case cursor == "":
		return client.Event{Type: "ready", Cursor: events.Latest(tx), At: tx.Now()}
	case events.Resumable(tx, cursor):
		return client.Event{Type: "ready", Cursor: cursor, At: tx.Now()}
	}
	return client.Event{Type: "reset", Cursor: events.Latest(tx), At: tx.Now()}
}

// stream runs until the reader leaves, its token stops working, the store fails
// or the gateway closes. In each case the reader can resume by its cursor.
func (s *server) stream(ctx context.Context, w http.ResponseWriter, c call, opening client.Event) {
	watcher := events.Watch(s.Store, c.caller.WatchKeys()...)
	defer watcher.Stop()
	batch, cursor, more := []client.Event{opening}, opening.Cursor, true
	for writeEvents(w, batch) == nil {
		idle := false
		if !more {
			select {
			case <-watcher.C:
			case <-time.After(recheck):
				idle = true
			case <-s.Closing.Done():
				return
			case <-ctx.Done():
				return
			}
		}
		err := s.Store.View(ctx, func(tx *store.Tx) error {
			found := events.After(tx, cursor, eventBatch)
			batch, more = nil, len(found) == eventBatch
			tx.Prefetch(slices.Concat(mapped(found, subjectKey), c.caller.WatchKeys(), []string{relay.AgentID(c.caller.Agent).Key()})...)
			caller, err := s.identify(tx, c.credentials)
			for _, e := range found {
				if view, visible := eventView(tx, caller, e); visible {
					batch = append(batch, view)
				}
				cursor = e.Cursor
			}
			return err
		})
		if err != nil {
			return
		}
		if idle {
			fmt.Fprint(w, ": still here\n\n") // keeps proxies from closing the stream
		}
	}
}

func writeEvents(w http.ResponseWriter, batch []client.Event) error {
	for _, e := range batch {
		data, err := json.Marshal(e)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "id: %s\nevent: %s\ndata: %s\n\n", e.Cursor, e.Type, data)
	}
	return http.NewResponseController(w).Flush()
}

// subjectKey names the record that eventView reads first, if there is one.
func subjectKey(e events.Event) string {
	switch e.Type {
	case events.AgentChanged:
		return relay.AgentID(e.ID).Key()
	case events.MessageSent, events.MessageDelivered:
		return relay.MessageID(e.ID).Key()
	case events.ApprovalChanged:
		return approvals.ID(e.ID).Key()
	}
	return ""
}

// eventView fetches an event's subject with the caller's own rights.
func eventView(tx *store.Tx, caller people.Caller, e events.Event) (view client.Event, visible bool) {
	view = client.Event{Cursor: e.Cursor, Type: string(e.Type), At: e.At}
	switch e.Type {
	case events.AgentChanged:
		agent, ok := relay.GetAgent(tx, relay.AgentID(e.ID))
		view.Agent = new(agentView(tx, caller, agent))
		return view, ok
	case events.MessageSent, events.MessageDelivered:
		m, err := relay.GetMessage(tx, caller, relay.MessageID(e.ID))
		view.Message = new(messageView(tx)(m))
		return view, err == nil
	case events.ApprovalChanged:
		r, err := approvals.Get(tx, caller, approvals.ID(e.ID))
		view.Approval = new(approvalView(tx, r))
		return view, err == nil
	case events.TasksChanged:
		return view, tasks.NewsFor(caller, people.ID(e.ID))
	case events.MeshChanged:
		return view, true
	}
	return view, false
}
