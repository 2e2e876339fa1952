package gateway

import (
	"bytes"
	"cmp"
	"io"
	"net/http"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/mcpserver"
)

// withMCP adds /mcp to the API. Its tools call the API with the caller's token,
// as any other client would, so they pass the same checks.
func withMCP(api http.Handler) http.Handler {
	direct := &http.Client{Transport: directTransport{api}}
	tools := mcpserver.Handler(func(token, agent string) (*client.Client, error) {
		return client.New(client.Config{URL: "http://gateway", Token: token, Agent: agent, Shell: "an MCP client", HTTPClient: direct})
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/mcp" || r.URL.Path == "/mcp/" {
			tools.ServeHTTP(w, r)
			return
		}
		api.ServeHTTP(w, r)
	})
}

// directTransport serves a request without a network. It cannot stream.
type directTransport struct{ handler http.Handler }

func (t directTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context()) // handlers change it
	if r.Body == nil {
		r.Body = http.NoBody
	}
	defer r.Body.Close()
	answer := &bufferedAnswer{header: http.Header{}}
	t.handler.ServeHTTP(answer, r)
	status := cmp.Or(answer.status, http.StatusOK)
	return &http.Response{
		StatusCode: status, Status: http.StatusText(status), Header: answer.header, Body: io.NopCloser(&answer.Buffer), Request: r,
	}, nil
}

type bufferedAnswer struct {
	bytes.Buffer

	header http.Header
	status int
}

func (a *bufferedAnswer) Header() http.Header { return a.header }

func (a *bufferedAnswer) WriteHeader(status int) { a.status = cmp.Or(a.status, status) }
