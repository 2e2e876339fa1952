// Package web is the gateway's website. It is a client of the API like any other,
// calling it with the visitor's token, so it can show and do no more than they may.
//
// Pages are rendered here and work with no script. The one script, static/live.js,
// fetches a page again when the event stream says that something has changed.
package web

import (
	"embed"
	"net/http"

	"github.com/coordigent/coordigent/client"
)

//go:embed static
var static embed.FS

// Config is what the website is made from.
type Config struct {
	API http.Handler
	// Connect returns a client of that API.
	Connect   func(token string) (*client.Client, error)
	PublicURL string
}

type site struct {
	Config

	guard guard
}

// Mount adds the website's routes to mux.
func Mount(mux *http.ServeMux, config Config) {
	s := &site{config, newGuard(config.PublicURL)}
	handle := func(pattern string, handler http.HandlerFunc) { mux.Handle(pattern, s.guard.around(handler)) }
	for route, p := range map[string]page{
		"/{$}":            {"/", showNeeds, markRead},
		"/approvals/{id}": {"/", showApproval, decide},
		"/agents":         {"/agents", showAgents, nil},
		"/agents/{id}":    {"/agents", showAgent, tendAgent},
		"/threads":        {"/threads", showThreads, nil},
		"/threads/{id}":   {"/threads", showThread, reply},
		"/mesh":           {"/mesh", showMesh, changeMesh},
		"/tasks":          {"/tasks", showTasks, createTask},
		"/tasks/{id}":     {"/tasks", showTask, tendTask},
		"/audit":          {"/audit", showAudit, nil},
	} {
		handle("GET "+route, s.serve(p))
		if p.act != nil {
			handle("POST "+route, s.serve(p))
		}
	}
	handle("GET /sign-in", s.signInByLink)
	handle("POST /sign-in", s.signInByToken)
	handle("POST /sign-out", s.signOut)
	handle("GET /events", s.events)
	handle("GET /static/{file}", serveStatic)
}

// events is the API's stream for a browser, which can send a cookie and no header.
func (s *site) events(w http.ResponseWriter, r *http.Request) {
	_, token := s.session(r)
	r = r.Clone(r.Context())
	r.URL.Path, r.URL.RawPath, r.URL.RawQuery = "/api/events", "", ""
	r.Header = http.Header{"Authorization": {"Bearer " + token}}
	s.API.ServeHTTP(w, r)
}
