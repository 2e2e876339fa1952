package install

import (
	"encoding/json"
	"slices"
	"time"
)

// suppliedWait is how long a run's hook rides out a gateway that is away. It never
// waits for a person.
const suppliedWait = 2 * time.Minute

// suppliedPatience suits a distant gateway, since nobody watches a run's steps.
const suppliedPatience = 5 * time.Second

// RunSettings returns, as JSON, the hooks that a runner gives a client on its
// command line, so that a folder which never saw coord init is gated too.
func RunSettings(clientName, binary string) string {
	r := &run{place: &place{binary: binary}, Options: Options{Wait: suppliedWait, Patience: suppliedPatience}, supplied: true}
	c := &client{name: clientName, events: slices.DeleteFunc(eventsOf(clientName), func(e event) bool { return e.role == leaves })}
	settings := struct {
		// A repository's own settings could otherwise turn them off.
		DisableAllHooks bool           `json:"disableAllHooks"`
		Hooks           map[string]any `json:"hooks"`
	}{Hooks: map[string]any{}}
	for _, ev := range c.events {
		settings.Hooks[ev.name] = []any{r.entry(c, ev)}
	}
	return compact(settings)
}

// RunServers is RunSettings for the MCP server.
func RunServers(clientName, binary string) string {
	type server struct {
		Command string   `json:"command"`
		Args    []string `json:"args"`
		Timeout int64    `json:"timeout"`
	}
	return compact(struct {
		Servers map[string]server `json:"mcpServers"`
	}{map[string]server{serverName: {binary, serverArgs(clientName), callTimeout.Milliseconds()}}})
}

func compact(value any) string {
	data, _ := json.Marshal(value) // plain values cannot fail
	return string(data)
}
