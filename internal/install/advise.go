package install

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/install/jsonedit"
)

// setting returns a value as the first of the files to have it writes it, and
// that file.
func (r *run) setting(path jsonedit.Path, files ...string) (value, file string) {
	for _, file := range files {
		if raw := r.open(file).json().Raw(path); raw != "" {
			return raw, file
		}
	}
	return "", ""
}

func (r *run) adviseClaude(c *client) {
	hooks := c.parts[0]
	files := []string{hooks.local, filepath.Join(r.root, ".claude", "settings.json"), hooks.user}
	if value, file := r.setting(jsonedit.Path{"disableAllHooks"}, files...); value == "true" {
		r.note(Problem, c.name, "Claude Code skips every hook, because "+file+" sets disableAllHooks", "delete that setting")
	}
	for _, file := range files {
		if slices.Contains(r.open(file).json().Strings(jsonedit.Path{"disabledMcpjsonServers"}), serverName) {
			r.note(Warning, c.name, "Claude Code does not start the coord MCP server, because "+file+" lists it in disabledMcpjsonServers", "take it off that list")
		}
	}
	r.note(Info, c.name, "Claude Code skips the hooks under --bare, or if your organisation's managed settings forbid them",
		"start it without --bare; /hooks lists those in force")
}

func (r *run) adviseGemini(c *client) {
	hooks := c.parts[0]
	files := []string{hooks.local, hooks.user}
	if value, file := r.setting(jsonedit.Path{"hooksConfig", "enabled"}, files...); value == "false" {
		r.note(Problem, c.name, "Gemini CLI skips every hook, because "+file+" turns hooksConfig.enabled off", "delete that setting")
	}
	for _, file := range files {
		if slices.Contains(r.open(file).json().Strings(jsonedit.Path{"hooksConfig", "disabled"}), serverName) {
			r.note(Problem, c.name, "Gemini CLI skips coord's hooks, because "+file+" lists them in hooksConfig.disabled",
				"type `/hooks enable coord` in Gemini CLI")
		}
	}
	if !r.Global && !r.geminiTrusts(c) {
		r.note(Warning, c.name, "Gemini CLI skips the hooks until you trust "+r.root,
			"start `gemini` there and choose \"Trust folder\", or type /permissions")
	}
	if local := r.open(hooks.local); local != r.open(hooks.user) && hooks.shared(local) {
		r.note(Info, c.name, "Gemini CLI finds the hooks only when it is started in "+r.root+" itself", "for other folders, use `coord init --global`")
	}
}

// geminiTrusts follows Gemini CLI: the rule for the nearest folder counts.
func (r *run) geminiTrusts(c *client) bool {
	enabled, _ := r.setting(jsonedit.Path{"security", "folderTrust", "enabled"}, c.parts[0].user)
	if enabled == "false" || r.getenv("GEMINI_CLI_TRUST_WORKSPACE") == "true" {
		return true
	}
	rules := r.open(cmp.Or(r.getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), filepath.Join(c.userDir, "trustedFolders.json"))).json()
	nearest, trusted := "", false
	for _, folder := range rules.Keys(nil) {
		rule, covers := rules.String(jsonedit.Path{folder}), folder
		if rule == "TRUST_PARENT" {
			covers = filepath.Dir(folder)
		}
		if _, ok := within(follow(covers), r.root); ok && len(folder) > len(nearest) {
			nearest, trusted = folder, strings.HasPrefix(rule, "TRUST_")
		}
	}
	return trusted
}

func (r *run) adviseCodex(c *client) {
	hooks, server := c.parts[0], c.parts[1]
	user := r.open(server.user)
	config := user.codexConfig()
	for _, f := range []*file{r.open(server.local), user} {
		if on, set := f.codexConfig().hooksOn(); set {
			if !on {
				r.note(Problem, c.name, "Codex skips every hook, because "+f.path+" turns them off under [features]", "delete that setting")
			}
			break
		}
	}
	for _, f := range r.hooked(c) {
		trust := cmp.Or(config.text("projects", r.root, "trust_level"), config.text("projects", hooks.root, "trust_level"))
		if f != r.open(hooks.user) && trust != "trusted" {
			r.note(Warning, c.name, "Codex skips the hooks and the MCP server until you trust the project "+hooks.root,
				"start `codex` there, and say that you trust the folder")
		}
		switch trusted, changed, disabled, all := r.codexTrust(f, config); {
		case disabled > 0:
			r.note(Problem, c.name, fmt.Sprintf("Codex skips %d of coord's hooks, which are turned off in %s", disabled, user.path),
				"type /hooks in Codex and turn them on")
		case changed > 0:
			r.note(Warning, c.name, "Codex silently skips the hooks in "+f.path+", which have changed since you trusted them",
				"type /hooks in Codex and trust them again")
		case trusted < all:
			r.note(Warning, c.name, "Codex silently skips the hooks in "+f.path+" until you trust them", "type /hooks in Codex and trust coord's")
		}
	}
}
