package hooks

import (
	"cmp"
	"strings"
	"time"

	"github.com/coordigent/coordigent/internal/policy"
)

func gemini() *dialect {
	return &dialect{
		name: "gemini",
		moments: map[string]moment{
			"sessionstart": start, "beforeagent": prompt, "beforetool": beforeTool,
			"aftertool": afterTool, "afteragent": stop, "sessionend": end,
		},
		tools: map[string]policy.Kind{
			"run_shell_command": policy.Shell, "write_file": policy.Edit, "replace": policy.Edit,
			"read_file": policy.Read, "read_many_files": policy.Read, "list_directory": policy.Read,
			"glob": policy.Read, "grep_search": policy.Read, "search_file_content": policy.Read,
		},
		folderFields: []string{"dir_path"},
		chances:      []moment{afterTool},
		wait:         50 * time.Second,
		// Gemini CLI has no setting to fail closed, but reads stderr when stdout is empty.
		lastWord: encode(reply{Decision: "deny", Reason: "Coordigent's hook was killed while this call waited for approval, so it was not run."}) + "\n",
		amend: func(e *event, p payload, getenv func(string) string) {
			e.project = getenv("GEMINI_PROJECT_DIR")
			if p.Name == "Notification" && p.NotificationType == "ToolPermission" {
				e.moment, e.text = attention, strings.TrimSpace(p.Message+"\n"+cmp.Or(p.Details.Command, p.Details.FilePath))
			}
		},
		render: renderGemini,
	}
}

func renderGemini(e event, a answer) output {
	switch {
	case a.decision == denied:
		return jsonOutput(reply{Decision: "deny", Reason: a.text})
	case a.decision != undecided: // an answer on stdout, in place of lastWord
		return jsonOutput(reply{})
	case a.text == "" || e.moment == beforeTool: // which takes no context
		return output{}
	}
	return jsonOutput(reply{Specific: specificReply{Event: e.name, Context: a.text}})
}
