package api

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/version"
)

// CheckFunc reports on one part of the gateway.
type CheckFunc func(context.Context) []client.Check

// operationRoutes serves those who run the gateway.
func (s *server) operationRoutes(mux *http.ServeMux) {
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { writeOK(w) })

	// A chat platform that is down does not count: requests are still taken.
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if err := s.Store.View(r.Context(), func(tx *store.Tx) error { people.Admin(tx); return nil }); err != nil {
			s.problem(err).write(w)
			return
		}
		writeOK(w)
	})

	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		// The admin's token needs no store, so metrics are there when the store is not.
		if c := credentialsOf(r); !people.SameSecret(c.token, s.AdminToken) {
			if _, err := s.identifyNow(r.Context(), c); err != nil {
				s.problem(err).write(w)
				return
			}
		}
		s.Metrics.ServeHTTP(w, r)
	})

	route(s, op{route: "GET /api/health", id: "check-health", summary: "Check the store, the tasks, GitHub, the bots and the undelivered posts"},
		func(ctx context.Context, c call, _ *struct{}) (client.Health, error) {
			taskChecks, err := s.checkTasks(ctx, c.caller)
			if err != nil {
				return client.Health{}, err
			}
			ruleChecks, err := s.checkRules(ctx)
			if err != nil {
				return client.Health{}, err
			}
			findings, err := s.Chat.Check(ctx)
			return client.Health{
				Version: version.String(), Store: s.StoreKind,
				Platforms: append([]string{}, slices.Sorted(maps.Keys(s.Chat.Connected(ctx)))...),
				Checks: slices.Concat(s.CheckStore(ctx), ruleChecks, taskChecks, s.CheckGitHub(ctx, c.caller.Person), mapped(findings, func(f adapters.Finding) client.Check {
					return client.Check{Level: string(f.Level), Text: f.Text, Fix: f.Fix}
				})),
			}, err
		})
}

func writeOK(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintln(w, `{"status":"ok"}`)
}
