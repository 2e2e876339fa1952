package slack

import (
	"fmt"
	"strings"

	"github.com/coordigent/coordigent/adapters"
)

const slashCommand = "/coordigent"

// scopes are those that the calls of this package need, and no more.
var scopes = []struct {
	name, use string
	ifMissing adapters.Level
}{
	{"chat:write", "post cards", adapters.LevelProblem},
	{"commands", "take " + slashCommand, adapters.LevelProblem},
	{"channels:history", "hear replies in public channels", adapters.LevelProblem},
	{"groups:history", "hear replies in private channels", adapters.LevelWarning},
	{"im:history", "hear replies in direct chats", adapters.LevelProblem},
	{"im:write", "find a direct chat again after a restart", adapters.LevelWarning},
	{"users:read", "show the names of people who are mentioned", adapters.LevelWarning},
	{"files:write", "attach a command too long for its card", adapters.LevelWarning},
	{"reactions:write", "mark messages as queued and delivered", adapters.LevelWarning},
}

// app_mention is left out: message events cover it, and every edit fires it again.
const manifestFormat = `display_information:
  name: Coordigent
  description: Approve and steer coding agents from Slack
features:
  bot_user:
    display_name: coordigent
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  slash_commands:
    - command: %s
      description: Message agents and answer their requests
      usage_hint: help
      should_escape: true%s
oauth_config:
  scopes:
    bot:%s
settings:
  event_subscriptions:%s
    bot_events:
      - message.channels
      - message.groups
      - message.im
  interactivity:
    is_enabled: true%s
  socket_mode_enabled: %t
`

// Manifest returns the YAML from which Slack creates the app. publicURL is
// where Slack can reach the gateway, or "" for Socket Mode.
func Manifest(publicURL string) string {
	urlLine := func(key, path string) string {
		if publicURL == "" {
			return ""
		}
		return fmt.Sprintf("\n%s: %q", key, strings.TrimRight(publicURL, "/")+path)
	}
	var scopeLines strings.Builder
	for _, s := range scopes {
		scopeLines.WriteString("\n      - " + s.name)
	}
	return fmt.Sprintf(manifestFormat, slashCommand, urlLine("      url", pathCommands), scopeLines.String(),
		urlLine("    request_url", pathEvents), urlLine("    request_url", pathInteractions), publicURL == "")
}
