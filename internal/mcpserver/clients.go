package mcpserver

import (
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/coordigent/coordigent/internal/handoff"
	"github.com/coordigent/coordigent/internal/hooks"
	"github.com/coordigent/coordigent/internal/names"
)

// The coding clients that need care, named as `coord hook` names them.
const (
	cursor = "cursor"
	kiro   = "kiro"
)

// anyClient stands for a client that gives no name.
const anyClient = "mcp"

// shortName turns what a client calls itself, such as codex-mcp-client, into the
// name that its sessions get.
func shortName(given string) string {
	if strings.TrimSpace(given) == "" {
		return ""
	}
	const longest = 32
	name := names.Slug(given)
	first, _, _ := strings.Cut(name, "-")
	switch {
	case name == "claude-ai": // the desktop app, which has no hooks
		return name
	case hasHooks(first):
		return first
	case name == "q-dev-cli": // Kiro's command line, by its former name
		return kiro
	}
	return strings.TrimRight(name[:min(len(name), longest)], "-")
}

// announcedName is the short name of the client by its own account, or "".
func announcedName(req mcp.Request) string {
	var info *mcp.Implementation
	if params, ok := req.GetParams().(*mcp.InitializeParams); ok && params != nil {
		info = params.ClientInfo
	} else if r, ok := req.(interface{ ClientInfo() *mcp.Implementation }); ok {
		info = r.ClientInfo()
	}
	if info == nil {
		return ""
	}
	return shortName(info.Name)
}

func hasHooks(name string) bool { return slices.Contains(hooks.Clients, name) }

// refusesDots reports whether a client drops or garbles a tool with a dotted name.
func refusesDots(name string) bool { return name == cursor || name == kiro }

func undotted(tool string) string { return strings.ReplaceAll(tool, ".", "_") }

// sessionIDs returns the client's own ids for the session that makes a call. A
// known client is not judged by another's variable, which it can only have
// inherited from the shell that started it.
func sessionIDs(name string, meta mcp.Meta, getenv func(string) string) []string {
	var ids []string
	add := func(id string) {
		if id != "" && len(id) <= 200 && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	for _, key := range []string{"sessionId", "threadId"} {
		id, _ := meta[key].(string)
		add(id)
	}
	for _, m := range handoff.ShellMarkers {
		if m.Name == name || !hasHooks(name) {
			for _, id := range m.Sessions(getenv) {
				add(id)
			}
		}
	}
	return ids
}
