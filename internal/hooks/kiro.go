package hooks

import (
	"cmp"
	"time"

	"github.com/coordigent/coordigent/internal/policy"
)

// kiro has no chances: it gets its mail with the answers of the MCP tools.
func kiro() *dialect {
	return &dialect{
		name: "kiro",
		moments: map[string]moment{
			"sessionstart": start, "agentspawn": start, "userpromptsubmit": prompt, "pretooluse": beforeTool,
			"posttooluse": afterTool, "stop": stop, "sessionend": end,
		},
		tools: map[string]policy.Kind{
			"execute_bash": policy.Shell, "execute_cmd": policy.Shell, "shell": policy.Shell,
			"fs_read": policy.Read, "read": policy.Read, "read_file": policy.Read, "grep": policy.Read, "glob": policy.Read,
			"fs_write": policy.Edit, "write": policy.Edit, "fs_append": policy.Edit, "str_replace": policy.Edit, "delete_file": policy.Edit,
		},
		folderFields: []string{"working_dir", "cwd"},
		wait:         50 * time.Second,
		amend: func(e *event, _ payload, getenv func(string) string) {
			e.session = cmp.Or(e.session, getenv("KIRO_SESSION_ID"))
		},
		render: renderKiro,
	}
}

func renderKiro(e event, a answer) output {
	switch {
	case a.decision == denied:
		return output{stderr: a.text + "\n", status: blocking}
	case a.text == "" || e.moment == beforeTool:
		return output{}
	}
	return output{stdout: a.text + "\n"}
}
