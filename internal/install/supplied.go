package install

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/handoff"
)

func supplier(clientName, binary string) (*run, *client) {
	r := &run{place: &place{binary: binary}, Options: Options{Wait: handoff.RunWait, Patience: handoff.RunPatience}, supplied: true}
	c := &client{name: clientName, events: slices.DeleteFunc(eventsOf(clientName), func(e event) bool { return e.role == leaves })}
	return r, c
}

// RunSettings returns, as JSON, the hooks that a runner gives a client on its
// command line, so that a folder which never saw coord init is gated too.
func RunSettings(clientName, binary string) string {
	r, c := supplier(clientName, binary)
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

// CodexRunConfig is RunSettings and RunServers for Codex, as values of its --config
// flag. Codex skips those hooks until CodexTrust has vouched for them.
func CodexRunConfig(binary string) []string {
	r, c := supplier("codex", binary)
	config := []string{"features.hooks=true"}
	for _, ev := range c.events {
		h := r.entry(c, ev).(group).Hooks[0]
		hook := fmt.Sprintf("type=%s,command=%s,timeout=%d", tomlText(h.Type), tomlText(h.Command), h.Timeout)
		if h.OnFailure != "" {
			hook += ",onFailure=" + tomlText(h.OnFailure)
		}
		config = append(config, fmt.Sprintf("hooks.%s=[{hooks=[{%s}]}]", ev.name, hook))
	}
	return append(config, fmt.Sprintf(`mcp_servers.%s={enabled=true,command=%s,args=%s,env_vars=%s,tool_timeout_sec=%.0f,default_tools_approval_mode="approve"}`,
		serverName, tomlText(binary), compact(serverArgs("codex")), compact(passedVariables()), callTimeout.Seconds()))
}

// CodexTrust is the value of --config that trusts hooks, given their digests by
// their keys.
func CodexTrust(digests map[string]string) string {
	var entries []string
	for _, key := range slices.Sorted(maps.Keys(digests)) {
		entries = append(entries, fmt.Sprintf("%s={enabled=true,trusted_hash=%s}", tomlText(key), tomlText(digests[key])))
	}
	return "hooks.state={" + strings.Join(entries, ",") + "}"
}

func tomlText(text string) string { return compact(text) } // TOML escapes as JSON does
