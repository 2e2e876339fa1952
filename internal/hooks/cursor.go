package hooks

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"github.com/coordigent/coordigent/internal/policy"
)

func cursor() *dialect {
	return &dialect{
		name: "cursor",
		moments: map[string]moment{
			"sessionstart": start, "beforesubmitprompt": prompt, "userpromptsubmit": prompt, "pretooluse": beforeTool,
			"posttooluse": afterTool, "posttoolusefailure": toolFailed, "stop": stop, "sessionend": end,
		},
		tools: map[string]policy.Kind{
			"shell": policy.Shell, "bash": policy.Shell,
			"read": policy.Read, "grep": policy.Read, "glob": policy.Read,
			"write": policy.Edit, "edit": policy.Edit, "strreplace": policy.Edit, "delete": policy.Edit, "applypatch": policy.Edit,
		},
		folderFields: []string{"working_directory", "cwd"},
		chances:      []moment{afterTool},
		wait:         25 * time.Second, // Cursor does not state its time-out
		amend: func(e *event, p payload, _ func(string) string) {
			e.session = cmp.Or(p.ConversationID, e.session)
			for i, root := range p.WorkspaceRoots {
				if inside, err := filepath.Rel(root, e.dir); i == 0 || err == nil && filepath.IsLocal(inside) {
					e.project = root
				}
			}
		},
		render: renderCursor,
	}
}

type cursorReply struct {
	Permission   string `json:"permission,omitempty"`
	UserMessage  string `json:"user_message,omitempty"`
	AgentMessage string `json:"agent_message,omitempty"`
	Context      string `json:"additional_context,omitempty"`
	Continue     bool   `json:"continue,omitempty"`
}

// renderCursor always prints an object, since failClosed blocks on no output.
func renderCursor(e event, a answer) output {
	switch a.decision {
	case undecided:
		return jsonOutput(cursorReply{Context: a.text, Continue: e.moment == prompt})
	case denied:
		return jsonOutput(cursorReply{Permission: "deny", UserMessage: a.text, AgentMessage: a.text})
	}
	return jsonOutput(cursorReply{Permission: "allow"})
}

// cursorHasOwnHook reports whether Cursor, which also runs Claude Code's hooks,
// is sure to run `coord hook cursor` for the same event.
func cursorHasOwnHook(d *dialect, e event) bool {
	user, _ := os.UserHomeDir()
	for _, dir := range []string{e.project, user} {
		var file struct {
			Hooks map[string][]struct{ Command, Matcher string }
		}
		data, _ := os.ReadFile(filepath.Join(dir, ".cursor", "hooks.json"))
		if data, err := hujson.Standardize(data); dir == "" || err != nil || json.Unmarshal(data, &file) != nil {
			continue
		}
		for name, hooks := range file.Hooks {
			for _, hook := range hooks {
				if d.moments[strings.ToLower(name)] == e.moment && strings.Contains(hook.Command, " hook cursor") &&
					slices.Contains([]string{"", "*", ".*"}, hook.Matcher) {
					return true
				}
			}
		}
	}
	return false
}
