package mcpserver

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/wire"
)

const sessionHeader = "Mcp-Session-Id"

// Handler serves the tools over streamable HTTP. connect returns a client of the
// gateway with a caller's token, and the agent that the caller says it is, if any.
//
// It keeps nothing between requests, so a client outlives a restart and may be
// served by any replica.
func Handler(connect func(token, agent string) (*client.Client, error)) http.Handler {
	var (
		turns   turns
		schemas = mcp.NewSchemaCache()
	)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		l := &httpLink{ResponseWriter: w, request: r}
		if err := l.admit(connect); err != nil {
			writeProblem(w, err)
			return
		}
		sdk := newServer(l, &turns, schemas)
		sdk.AddReceivingMiddleware(l.follow)
		mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return sdk }, &mcp.StreamableHTTPOptions{
			Stateless: true, JSONResponse: true,
			// It would refuse a reverse proxy on the same machine, and a page that
			// rebinds its name has no token.
			DisableLocalhostProtection: true,
		}).ServeHTTP(l, r)
	})
}

// httpLink is one request, and the writer of its answer.
type httpLink struct {
	http.ResponseWriter

	request *http.Request
	token   string
	gateway *client.Client
	caller  client.Identity

	mu       sync.Mutex
	receipts []receipt
	dotless  string // the client's name, if later requests will need it
}

// admit authenticates the caller, and only then reads the body.
func (l *httpLink) admit(connect func(token, agent string) (*client.Client, error)) (err error) {
	r := l.request
	l.token = wire.BearerToken(r.Header.Get("Authorization"))
	if l.gateway, err = connect(l.token, r.Header.Get("Coord-Agent")); err != nil {
		return &client.Error{Status: http.StatusUnauthorized, Code: "invalid_token", Detail: err.Error()}
	}
	if l.caller, err = l.gateway.Me(r.Context()); err != nil {
		return err
	}
	body, err := io.ReadAll(http.MaxBytesReader(l.ResponseWriter, r.Body, maxMessage))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return &client.Error{Status: http.StatusRequestEntityTooLarge, Code: "body_too_large", Detail: "the body is over the limit of 1 MiB; send less"}
	} else if err != nil {
		return &client.Error{Status: http.StatusBadRequest, Code: "malformed_request", Detail: "the body was cut short; send it again"}
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	return nil
}

func writeProblem(w http.ResponseWriter, err error) {
	problem, ok := errors.AsType[*client.Error](err)
	if !ok {
		problem = &client.Error{Status: http.StatusServiceUnavailable, Code: "unavailable", Detail: "the call was cut short; try again"}
	}
	problem.Title = http.StatusText(problem.Status)
	if problem.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.Header().Set("Content-Type", "application/problem+json")
	w.WriteHeader(problem.Status)
	_ = json.NewEncoder(w).Encode(problem) // it fails only if the caller has gone
}

// follow ends a call when its client hangs up, which the SDK does only for the
// newest protocol. It also notes the name of a client that says it only once.
func (l *httpLink) follow(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if name := announcedName(req); method == "initialize" && refusesDots(name) {
			l.mu.Lock()
			l.dotless = name
			l.mu.Unlock()
		}
		ctx, cancel := context.WithCancel(ctx)
		context.AfterFunc(l.request.Context(), cancel)
		return next(ctx, method, req)
	}
}

// Write sends a whole answer, since none is streamed.
func (l *httpLink) Write(data []byte) (n int, err error) {
	l.mu.Lock()
	receipts := l.receipts
	l.receipts = nil
	if l.dotless != "" {
		// The client sends this back with each request, so the server need not remember.
		l.Header().Set(sessionHeader, l.dotless+"."+rand.Text())
	}
	l.mu.Unlock()
	err = writeThenRecord(receipts, func() error {
		if n, err = l.ResponseWriter.Write(data); err != nil {
			return err
		}
		return http.NewResponseController(l.ResponseWriter).Flush()
	})
	return n, err
}

func (l *httpLink) Unwrap() http.ResponseWriter { return l.ResponseWriter }

func (l *httpLink) expect(_ *mcp.CallToolRequest, r receipt) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.receipts = append(l.receipts, r)
}

func (l *httpLink) clientName(req mcp.Request) string {
	remembered, _, _ := strings.Cut(l.request.Header.Get(sessionHeader), ".")
	return cmp.Or(shortName(l.request.URL.Query().Get("client")), announcedName(req), shortName(remembered), anyClient)
}

// agent gives a person's token one session for each address that it calls.
func (l *httpLink) agent(ctx context.Context, _ *mcp.CallToolRequest) (agent, error) {
	if l.caller.Agent != nil {
		return being(l.gateway, *l.caller.Agent), nil
	}
	query := l.request.URL.Query()
	start := client.SessionEvent{Type: client.SessionStart, Client: cmp.Or(shortName(query.Get("client")), anyClient), Namespace: query.Get("namespace")}
	digest := sha256.Sum256(fmt.Appendf(nil, "mcp session %q %q", l.token, start.Namespace))
	start.SessionID = fmt.Sprintf("http-%x", digest[:8])
	a, err := startSession(ctx, l.gateway, start)
	return being(l.gateway, a), err
}

func (l *httpLink) fileName(path string) string { return path }

// scope takes the caller's word. The command's files are on another machine, and
// this one's are not the caller's to read.
func (l *httpLink) scope(_ agent, command, dir string) (client.Scope, error) {
	return client.Scope{Action: command, Dir: dir}, nil
}
