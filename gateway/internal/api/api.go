// Package api is the gateway's HTTP face. It authenticates, translates between
// the wire types of package client and the rules, and holds no rule itself.
package api

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/claims"
	"github.com/coordigent/coordigent/internal/discover"
	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/runs"
	"github.com/coordigent/coordigent/internal/sessions"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/tasks"
	"github.com/coordigent/coordigent/internal/version"
	"github.com/coordigent/coordigent/relay"
)

// Config is what the API serves.
type Config struct {
	Store      *store.Store
	StoreKind  string
	CheckStore CheckFunc
	Relay      *relay.Relay
	Approvals  *approvals.Service
	Sessions   *sessions.Tracker
	Claims     *claims.Service
	Runs       *runs.Service
	Tasks      *tasks.Service
	TaskFolder *tasks.Folder
	Discovery  discover.Scope
	Chat       *adapters.Hub
	Home       home.Dir
	PublicURL  string
	AdminToken string
	Team       *people.Team
	Waiters    *Waiters
	MaxWaiters int // for each token

	// CheckGitHub says whether news of a person's pull requests can arrive.
	CheckGitHub func(context.Context, people.Person) []client.Check
	// Webhooks are the platforms' own routes, which check their own signatures.
	Webhooks map[string]http.Handler
	Metrics  http.Handler
	// Observe is told of each call to an operation.
	Observe func(operation string, status int, took time.Duration)
	// Closing ends waits and streams early, once it is done.
	Closing context.Context
	Log     *slog.Logger
}

type server struct {
	Config

	huma huma.API
}

// New returns the handler of every route.
func New(config Config) http.Handler {
	useProblems()
	mux := http.NewServeMux()
	spec := huma.DefaultConfig("Coordigent", version.String())
	spec.Info.Description = "A chat-ops gateway for coding agents. Errors are RFC 9457 problems with a stable `code`."
	spec.DocsPath, spec.SchemasPath, spec.CreateHooks = "", "", nil
	spec.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	spec.Security = []map[string][]string{{"token": {}}}

	s := &server{Config: config, huma: humago.New(mux, spec)}
	s.huma.UseMiddleware(s.observe, s.authenticate)
	s.approvalRoutes()
	s.clearanceRoutes()
	s.sessionRoutes()
	s.agentRoutes()
	s.discoveryRoutes()
	s.fileRoutes()
	s.runRoutes()
	s.taskRoutes()
	s.messageRoutes()
	s.peopleRoutes()
	s.teamRoutes()
	s.loginRoutes()
	s.auditRoutes()
	s.backupRoutes()
	s.eventRoutes()
	s.operationRoutes(mux)
	for route, handler := range config.Webhooks {
		mux.Handle("POST "+route, handler)
	}
	mux.HandleFunc("/", unknownRoute(mux))
	return detachable(mux)
}

// useProblems has huma's own refusals take the shape of ours. It is a setting
// of the whole process.
var useProblems = sync.OnceFunc(func() { huma.NewError = fromHuma })

func (s *server) observe(ctx huma.Context, next func(huma.Context)) {
	began := time.Now()
	next(ctx)
	s.Observe(ctx.Operation().OperationID, ctx.Status(), time.Since(began))
	s.Log.Debug("served", "operation", ctx.Operation().OperationID, "status", ctx.Status(), "took", time.Since(began))
}
