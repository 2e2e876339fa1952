package install

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/coordigent/coordigent/internal/hooks"
)

// client is a coding client, with its paths on this machine.
type client struct {
	name     string
	title    string
	programs []string
	userDir  string
	events   []event
	parts    []part // the hooks come first
	advise   func() // adds the client's own reasons to skip the hooks
}

// The names of the parts.
const (
	hooksPart    = "hooks"
	serverPart   = "server"
	approvalPart = "approval"
	statusPart   = "statusline"
)

// part is something that coord adds to a client, in one of two files.
type part struct {
	name        string
	root        string // the repository of local
	local, user string
	edit        func(edit)
	// shared reports whether a file has the part in a form that serves this folder.
	shared func(*file) bool
}

// role is what a hook does at an event.
type role int

const (
	watches role = iota // answers at once
	gates               // may hold a tool call, which must not run if the hook fails
	prompts             // may hold the client's own prompt, which remains if the hook fails
	leaves              // runs while the client is quitting
)

type event struct {
	name string
	role role
}

// timeout is how long the client lets the hook run.
func (r *run) timeout(role role) time.Duration {
	switch role {
	case gates, prompts:
		return r.Wait + 5*time.Minute
	case leaves:
		return 3 * time.Second // the most that Codex allows
	}
	return 30 * time.Second
}

// CheckClients refuses a name that is not among [hooks.Clients].
func CheckClients(names []string) error {
	for _, name := range names {
		if !slices.Contains(hooks.Clients, name) {
			return fmt.Errorf("%.40q is not a coding client that coord knows; choose from %s", name, strings.Join(hooks.Clients, ", "))
		}
	}
	return nil
}

func (r *run) clients() []*client {
	return []*client{r.claude(), r.codex(), r.cursor(), r.gemini(), r.kiro()}
}

// eventsOf returns the events of Claude Code or of Codex, which has all but one of them.
func eventsOf(client string) []event {
	return slices.DeleteFunc([]event{
		{"SessionStart", watches}, {"UserPromptSubmit", watches}, {"PreToolUse", gates}, {"PermissionRequest", prompts},
		{"PostToolUse", watches}, {"PostToolUseFailure", watches}, {"Stop", watches}, {"SessionEnd", leaves},
	}, func(e event) bool { return client == "codex" && e.name == "PostToolUseFailure" })
}

func (r *run) claude() *client {
	c := &client{
		name: "claude", title: "Claude Code", programs: []string{"claude"},
		userDir: r.dirFrom("CLAUDE_CONFIG_DIR", filepath.Join(r.userHome, ".claude")),
		events:  eventsOf("claude"),
	}
	local, user := filepath.Join(r.root, ".claude", "settings.local.json"), filepath.Join(c.userDir, "settings.json")
	server := r.server(c, filepath.Join(r.root, ".mcp.json"), filepath.Join(r.dirFrom("CLAUDE_CONFIG_DIR", r.userHome), ".claude.json"))
	c.parts = []part{r.hooks(c, r.root, local, user), server, r.approval(server, local, user), r.statusLine(local, user)}
	c.advise = func() { r.adviseClaude(c) }
	return c
}

func (r *run) codex() *client {
	c := &client{
		name: "codex", title: "Codex", programs: []string{"codex"},
		userDir: r.dirFrom("CODEX_HOME", filepath.Join(r.userHome, ".codex")),
		events:  eventsOf("codex"),
	}
	// In a linked worktree, Codex reads the hooks of the main one.
	main := mainCheckout(r.root)
	c.parts = []part{
		r.hooks(c, main, filepath.Join(main, ".codex", "hooks.json"), filepath.Join(c.userDir, "hooks.json")),
		r.codexServer(filepath.Join(r.root, ".codex", "config.toml"), filepath.Join(c.userDir, "config.toml")),
	}
	c.advise = func() { r.adviseCodex(c) }
	return c
}

func (r *run) gemini() *client {
	c := &client{
		name: "gemini", title: "Gemini CLI", programs: []string{"gemini"},
		userDir: filepath.Join(r.dirFrom("GEMINI_CLI_HOME", r.userHome), ".gemini"),
		events: []event{
			{"SessionStart", watches}, {"BeforeAgent", watches}, {"BeforeTool", gates}, {"Notification", watches},
			{"AfterTool", watches}, {"AfterAgent", watches}, {"SessionEnd", leaves},
		},
	}
	c.parts = r.usualParts(c, "settings.json", "settings.json")
	c.advise = func() { r.adviseGemini(c) }
	return c
}

func (r *run) cursor() *client {
	c := &client{
		name: "cursor", title: "Cursor", programs: []string{"cursor", "cursor-agent"},
		userDir: filepath.Join(r.userHome, ".cursor"),
		events: []event{
			{"sessionStart", watches}, {"beforeSubmitPrompt", watches}, {"preToolUse", gates},
			{"postToolUse", watches}, {"stop", watches}, {"sessionEnd", leaves},
		},
	}
	c.parts = r.usualParts(c, "hooks.json", "mcp.json")
	c.advise = func() {
		r.note(Info, c.name, "Cursor needs your trust in the workspace, and asks before it first uses the coord MCP server",
			"accept both when it asks; without a terminal, pass --trust and --approve-mcps")
	}
	return c
}

// kiro has no SessionEnd: it is not known to exist, and a trigger that Kiro does
// not know could cost the whole file.
func (r *run) kiro() *client {
	c := &client{
		name: "kiro", title: "Kiro", programs: []string{"kiro", "kiro-cli"},
		userDir: filepath.Join(r.userHome, ".kiro"),
		events: []event{
			{"SessionStart", watches}, {"UserPromptSubmit", watches}, {"PreToolUse", gates},
			{"PostToolUse", watches}, {"Stop", watches},
		},
	}
	c.parts = r.usualParts(c, "hooks/coord.json", "settings/mcp.json")
	c.advise = func() {
		r.note(Info, c.name, "Kiro CLI 2.x takes hooks only from an agent's file, and skips these", "use a later Kiro CLI, or the IDE")
	}
	return c
}

// usualParts is for a client whose folder is laid out alike in a repository and
// in the user's home.
func (r *run) usualParts(c *client, hooks, servers string) []part {
	dir := filepath.Join(r.root, "."+c.name)
	return []part{
		r.hooks(c, r.root, filepath.Join(dir, hooks), filepath.Join(c.userDir, hooks)),
		r.server(c, filepath.Join(dir, servers), filepath.Join(c.userDir, servers)),
	}
}

func (r *run) inUse(c *client) bool {
	return exists(filepath.Join(r.root, "."+c.name)) || exists(c.userDir) ||
		slices.ContainsFunc(c.programs, func(name string) bool { return len(r.onPath(name)) > 0 })
}

// choose returns the clients that were named, or else those in use.
func (r *run) choose() ([]*client, error) {
	if err := CheckClients(r.Clients); err != nil {
		return nil, err
	}
	chosen := slices.DeleteFunc(r.clients(), func(c *client) bool {
		if len(r.Clients) > 0 {
			return !slices.Contains(r.Clients, c.name)
		}
		return !r.inUse(c) && !slices.ContainsFunc(r.ledger.Records, func(rec *record) bool { return r.Remove && rec.Client == c.name })
	})
	if len(chosen) == 0 && !r.Remove {
		return nil, fmt.Errorf("found no coding client in this folder, in your home or on PATH; install one, or name it, as in `coord init claude` (%s)", strings.Join(hooks.Clients, ", "))
	}
	return chosen, nil
}
