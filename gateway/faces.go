package gateway

import (
	"net/http"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/gateway/internal/web"
	"github.com/coordigent/coordigent/internal/mcpserver"
)

// withFaces adds /mcp and the website to the API. Both call it with the caller's
// token, as any other client would, so they pass the same checks.
func withFaces(api http.Handler, publicURL string) http.Handler {
	direct := &http.Client{Transport: directTransport{api}}
	connect := func(config client.Config) (*client.Client, error) {
		config.URL, config.HTTPClient = "http://gateway", direct
		return client.New(config)
	}
	tools := mcpserver.Handler(func(token, agent string) (*client.Client, error) {
		return connect(client.Config{Token: token, Agent: agent, Shell: "an MCP client"})
	})
	mux := http.NewServeMux()
	mux.Handle("/", api)
	mux.Handle("/mcp", tools)
	mux.Handle("/mcp/{$}", tools)
	web.Mount(mux, web.Config{
		API: api, PublicURL: publicURL,
		Connect: func(token string) (*client.Client, error) { return connect(client.Config{Token: token}) },
	})
	return mux
}
