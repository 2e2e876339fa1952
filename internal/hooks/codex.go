package hooks

import (
	"time"

	"github.com/coordigent/coordigent/internal/policy"
)

func codex() *dialect {
	return &dialect{
		name: "codex",
		moments: map[string]moment{
			"sessionstart": start, "userpromptsubmit": prompt, "pretooluse": beforeTool, "permissionrequest": permission,
			"posttooluse": afterTool, "stop": stop, "sessionend": end,
		},
		tools:        map[string]policy.Kind{"bash": policy.Shell, patchTool: policy.Edit, "view_image": policy.Read},
		folderFields: []string{"workdir"},
		chances:      []moment{prompt, beforeTool, afterTool},
		wait:         9 * time.Minute,
		promptWaits:  true,
		amend: func(e *event, _ payload, _ func(string) string) {
			// One daemon runs the sessions of all terminals, so clearing one says nothing of the others.
			e.cleared = e.cleared && e.moment != start
		},
		render: renderCodex,
	}
}

func renderCodex(e event, a answer) output {
	if e.moment == beforeTool && a.decision == allowed {
		a.decision = approved // Codex counts an "allow" here as a failure of the hook
	}
	return renderClaude(e, a)
}
