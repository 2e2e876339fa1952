//go:build clients

package clients_test

import (
	"fmt"
	"testing"
)

// codingAgent is how to run one client against the scripted model.
type codingAgent struct {
	name    string // as coord init knows it
	program string // a pattern under node_modules
	// configure points it at the model, and turns off telemetry and update checks.
	configure func(*desk)
	// headless runs one prompt, and permissive lets its shell and file tools run
	// with no prompt of its own. Neither excuses an MCP tool.
	headless, permissive []string
}

var clients = []codingAgent{claude, codex, gemini}

// forEach runs a story with each of the given clients.
func forEach(t *testing.T, list []codingAgent, story func(*testing.T, codingAgent)) {
	t.Parallel()
	for _, c := range list {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			story(t, c)
		})
	}
}

var claude = codingAgent{
	name:       "claude",
	program:    "@anthropic-ai/claude-code-linux-*/claude",
	headless:   []string{"-p", "go", "--output-format", "json"},
	permissive: []string{"--allowedTools", "Bash,Write"},
	configure: func(d *desk) {
		const key = "scripted"
		d.Shell = d.With("ANTHROPIC_BASE_URL", d.model.URL, "ANTHROPIC_API_KEY", key, "CLAUDE_CODE_TMPDIR", d.Env["TMPDIR"],
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1", "DISABLE_AUTOUPDATER", "1",
			"ENABLE_TOOL_SEARCH", "false") // so that a script can call any tool at once
		d.home.Write(".claude.json", fmt.Sprintf(`{
			"hasCompletedOnboarding": true,
			"customApiKeyResponses": {"approved": [%q]},
			"projects": {%q: {"hasTrustDialogAccepted": true}}
		}`, key, d.Dir))
	},
}

var codex = codingAgent{
	name:       "codex",
	program:    "@openai/codex-linux-*/vendor/*/bin/codex",
	headless:   []string{"exec", "--json", "go"},
	permissive: []string{"--sandbox", "danger-full-access"},
	configure: func(d *desk) {
		d.Shell = d.With("SCRIPTED_KEY", "scripted")
		d.home.Write(".codex/config.toml", fmt.Sprintf(`model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false

[analytics]
enabled = false

[feedback]
enabled = false

[features]
plugins = false
apps = false
daemon_updates = false
in_app_updates = false

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"

[projects.%q]
trust_level = "trusted"
`, d.model.URL, d.Dir))
	},
}

var gemini = codingAgent{
	name:       "gemini",
	program:    "@google/gemini-cli/bundle/gemini.js",
	headless:   []string{"-p", "go", "-m", "gemini-2.5-flash", "-o", "json"},
	permissive: []string{"--approval-mode", "yolo"},
	configure: func(d *desk) {
		d.Shell = d.With("GOOGLE_GEMINI_BASE_URL", d.model.URL, "GEMINI_API_KEY", "scripted",
			"GEMINI_CLI_TRUST_WORKSPACE", "true", "GEMINI_CLI_NO_RELAUNCH", "true")
		d.home.Write(".gemini/settings.json", `{
			"security": {"auth": {"selectedType": "gemini-api-key"}},
			"privacy": {"usageStatisticsEnabled": false},
			"telemetry": {"enabled": false},
			"general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false}
		}`)
	},
}
