package e2e_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/coordigent/coordigent/e2e/rig"
)

const initSecret = "plum-orchard-7731"

// initOwnSettings are a user's own files, of each kind that init merges into.
var initOwnSettings = map[string]string{
	".claude/settings.local.json": `{
	"permissions": {"allow": ["Bash(make:*)"], "deny": []},
	"statusLine": {"type": "command", "command": "echo 'café' $KEY_` + initSecret + `", "padding": 2},
	"hooks": {
		"PreToolUse": [
			{"matcher": "Edit", "hooks": [{"type": "command", "command": "./lint.sh"}]}
		],
		"Stop": []
	}
}
`,
	".mcp.json":         `{"mcpServers":{"db":{"command":"db-mcp","env":{"PASSWORD":"` + initSecret + `"}}}}`,
	".codex/hooks.json": "{\n  \"hooks\": {}\n}\n",
	".codex/config.toml": `# my model
model = "small"

[mcp_servers.db]
command = "db-mcp" # local only
env = { PASSWORD = "` + initSecret + `" }
`,
	".cursor/hooks.json": "{\n    \"version\": 1,\n    \"hooks\": {\n        \"stop\": [{ \"command\": \"./chime.sh\" }]\n    }\n}\n",
	".cursor/mcp.json":   "{\n  \"mcpServers\": {}\n}\n",
	".gemini/settings.json": `// the team's theme
{
  /* dark, please */
  "ui": { "theme": "Dracula" }, // ` + initSecret + `
  "big": 12345678901234567890
}
`,
	".kiro/hooks/coord.json":  "{}\n",
	".kiro/settings/mcp.json": "{\n  \"mcpServers\": {\n    \"docs\": {\"command\": \"docs-mcp\"}\n  }\n}\n",
}

func (d initDesk) writeOwnSettings(save func(string) string) {
	for name, text := range initOwnSettings {
		d.Write(name, save(text))
	}
}

func initAsIs(text string) string { return text }

func TestInitSetsUpFiveClientsOutOfGitsSightAndRemoveLeavesNoTrace(t *testing.T) {
	t.Parallel()
	d := initNewDesk(t)
	d.Shell = d.With("COORD_TOKEN", initSecret, "COORD_ADMIN_TOKEN", initSecret)
	d.Write("src/main.go", "package main\n")
	d.git("add", ".")
	before := d.files()

	initHas(t, d.in(filepath.Join(d.Dir, "src")).Run(initAll()...), "coord service install", "coord doctor")
	for name, words := range map[string][]string{
		".claude/settings.local.json": {" hook claude ", `"onFailure": "block"`, "coord statusline", "mcp__coord"},
		".mcp.json":                   {rig.Binary},
		".codex/hooks.json":           {" hook codex ", "PermissionRequest"},
		".codex/config.toml":          {"[mcp_servers.coord]", rig.Binary},
		".cursor/hooks.json":          {" hook cursor ", `"version": 1`, `"failClosed": true`},
		".cursor/mcp.json":            {`"cursor"`},
		".gemini/settings.json":       {" hook gemini ", `"timeout": 43500000`, `"trust": true`},
		".kiro/hooks/coord.json":      {" hook kiro ", `"version": "v1"`},
		".kiro/settings/mcp.json":     {`"kiro"`, "autoApprove"},
	} {
		initHas(t, d.Read(name), words...)
		if strings.HasSuffix(name, ".json") && !json.Valid([]byte(d.Read(name))) {
			t.Errorf("%s is not JSON", name)
		}
	}
	initLacks(t, fmt.Sprint(d.files()), initSecret)
	if status := d.git("status", "--porcelain"); status != "A  src/main.go\n" {
		t.Errorf("git sees:\n%s", status)
	}

	initHas(t, d.home.Read("coord/policy.yaml"), "rules:", "action: ask")
	const ownPolicy = "rules: []\n"
	d.home.Write("coord/policy.yaml", ownPolicy)
	once := d.files()
	initLacks(t, d.Run("init"), "created", "updated")
	d.wantFiles("after a second run", once)

	d.Run("init", "--remove")
	d.wantFiles("after --remove", before)
	if got := d.home.Read("coord/policy.yaml"); got != ownPolicy {
		t.Errorf("the user's policy became %q", got)
	}
	initHas(t, d.Run("init", "--remove"), "nothing to remove")
}

func TestInitMergesIntoSettingsHoweverTheyWereSaved(t *testing.T) {
	t.Parallel()
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) func(string) string {
		return func(text string) string {
			return rig.Must(unicode.UTF16(order, mark).NewEncoder().String(crlf(text)))(t)
		}
	}
	d := initNewDesk(t)
	d.writeOwnSettings(initAsIs)
	d.Run(initAll()...)
	merged := map[string]string{}
	for name, own := range initOwnSettings {
		merged[name] = d.Read(name)
		initHas(t, merged[name], rig.Binary)
		if name != ".claude/settings.local.json" && !initIsSubsequence(own, merged[name]) {
			t.Errorf("%s lost some of\n%s\nIt is\n%s", name, own, merged[name])
		}
	}
	initHas(t, merged[".claude/settings.local.json"], `"Bash(make:*)"`, `"deny": []`, `"padding": 2`, "statusline --after", "café",
		`{"matcher": "Edit", "hooks": [{"type": "command", "command": "./lint.sh"}]}`)
	d.Run("init", "--remove")

	for form, save := range map[string]func(string) string{
		"plain":                  initAsIs,
		"CRLF":                   crlf,
		"BOM":                    func(text string) string { return "\ufeff" + text },
		"blank lines":            func(text string) string { return "\n\n" + text },
		"UTF-16":                 utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16 BE with no mark": utf16(unicode.BigEndian, unicode.IgnoreBOM),
	} {
		d.writeOwnSettings(save)
		before := d.files()
		out := d.Run(initAll()...)
		for name, want := range merged {
			// A file of one line does not show which ending its editor uses.
			if got := d.Read(name); got != save(want) && strings.Contains(initOwnSettings[name], "\n") {
				t.Errorf("%s as %s became\n%q", name, form, got)
			}
		}
		if strings.HasPrefix(form, "UTF-16") {
			initHas(t, out, "settings.local.json, because it is UTF-16", "config.toml, because it is UTF-16", "save it as UTF-8")
		}
		d.Run("init", "--remove")
		d.wantFiles("after --remove from "+form, before)
	}
}

// initIsSubsequence reports whether whole can be made from part by adding to it.
func initIsSubsequence(part, whole string) bool {
	for _, c := range part {
		var found bool
		if _, whole, found = strings.Cut(whole, string(c)); !found {
			return false
		}
	}
	return true
}

func TestInitDryRunWritesNothingAndShowsNoneOfTheUsersValues(t *testing.T) {
	t.Parallel()
	d := initNewDesk(t)
	d.writeOwnSettings(initAsIs)
	before := d.files()
	out := d.Run("init", "--dry-run")
	initHas(t, out, append(slices.Collect(maps.Keys(initOwnSettings)), "+[mcp_servers.coord]", " hook gemini ", "policy.yaml", "Nothing was written")...)
	initLacks(t, out+d.Run("init", "--dry-run", "--json"), initSecret)
	d.wantFiles("after --dry-run", before)
	if _, err := os.Stat(d.Env["COORD_HOME"]); err == nil {
		t.Error("--dry-run made COORD_HOME")
	}

	d.Run("init")
	set := d.files()
	out = d.Run("init", "--remove", "--dry-run")
	initHas(t, out, "-[mcp_servers.coord]")
	initLacks(t, out, initSecret)
	d.wantFiles("after --remove --dry-run", set)
}

func TestInitRemoveKeepsWhatTheUserAddedSince(t *testing.T) {
	t.Parallel()
	d := initNewDesk(t)
	d.Run("init", "claude", "codex")
	const settings, config = ".claude/settings.local.json", ".codex/config.toml"
	d.Write(settings, strings.Replace(d.Read(settings), `"mcp__coord"`, `"mcp__coord", "Bash(ls)"`, 1))
	d.Write(config, d.Read(config)+"\n[tui]\ntheme = \"dark\"\n")
	d.Run("init", "--remove")
	if got := strings.Join(strings.Fields(d.Read(settings)), ""); got != `{"permissions":{"allow":["Bash(ls)"]}}` {
		t.Errorf("%s is %s", settings, got)
	}
	if got := strings.TrimSpace(d.Read(config)); got != "[tui]\ntheme = \"dark\"" {
		t.Errorf("%s is %q", config, got)
	}
}

func TestInitRemoveGivesBackAStatusLineThatWasTurnedOff(t *testing.T) {
	t.Parallel()
	d := initNewDesk(t)
	d.Write(".claude/settings.local.json", `{"statusLine": {"type": "command", "command": null}}`)
	before := d.files()
	d.Run("init")
	d.Run("init", "--remove")
	d.wantFiles("after --remove", before)
}

func TestInitLeavesTrackedFilesAloneAndSharesTheUsersFile(t *testing.T) {
	t.Parallel()
	const settings = ".gemini/settings.json"
	d := initNewDesk(t)
	d.Write(settings, `{"hooks":{"BeforeTool":[{"hooks":[{"command":"coord hook gemini --mirror"}]}]}}`)
	d.Write(".gitignore", ".*.json\n!.mcp.json\n")
	d.git("add", ".")
	d.git("commit", "-qm", "Add the team's settings")
	other := d.in(rig.Must(filepath.EvalSymlinks(t.TempDir()))(t))
	other.git("init", "-q")
	before := d.files()

	initHas(t, d.Run("init", "gemini", "claude"), "git tracks "+filepath.Join(d.Dir, settings))
	if status := d.git("status", "--porcelain"); status != "" {
		t.Errorf("git sees:\n%s", status)
	}
	initHas(t, d.home.Read(".claude.json"), rig.Binary)
	initHas(t, d.home.Read(settings), " hook gemini ")
	initLacks(t, d.home.Read(settings), "--mirror")

	other.Run("init", "gemini")
	initLacks(t, other.Read(settings), "hook") // or each would run twice
	initHas(t, d.Run("init", "--remove"), "stay, since other folders use them")
	initHas(t, d.home.Read(settings), " hook gemini ")
	other.Run("init", "--remove")
	d.wantFiles("after --remove in both", before)
}

func TestInitGlobalTakesThePlaceOfARepositorysHooks(t *testing.T) {
	t.Parallel()
	d := initNewDesk(t)
	before := d.files()
	d.Run(initAll()...)
	d.Run(initAll("--global")...)
	if entries := rig.Must(os.ReadDir(d.Dir))(t); len(entries) != 1 {
		t.Errorf("the repository still has %v", entries)
	}
	for _, name := range []string{".claude/settings.json", ".codex/hooks.json", ".cursor/hooks.json", ".gemini/settings.json", ".kiro/hooks/coord.json"} {
		initHas(t, d.home.Read(name), "coord hook ")
	}
	d.Run("init", "--remove", "--global")
	d.wantFiles("after --remove --global", before)
}

func TestInitFindsTheClientsInUseAndKeepsTheirFlags(t *testing.T) {
	t.Parallel()
	d := initNewDesk(t)
	d.Fail(1, []string{"init"}, "found no coding client", "coord init claude")
	d.Write(".cursor/rules", "")
	d.home.Write(".codex/history", "")
	d.bin.Write("kiro-cli", "")
	if got := rig.JSON[struct{ Clients []string }](d.Shell, "init").Clients; !slices.Equal(got, []string{"codex", "cursor", "kiro"}) {
		t.Errorf("it found %q", got)
	}

	d.Run("init", "Cursor", "--mirror", "--keep-parked", "--wait", "20m", "--patience", "2s")
	d.Run("init")
	initHas(t, d.Read(".cursor/hooks.json"), "--wait 20m --patience 2s --mirror --keep-parked", `"timeout": 1500`)
	initLacks(t, d.Read(".kiro/hooks/coord.json"), "--mirror", "--keep-parked", "20m", "--patience")
	d.Run("init", "--mirror=false", "--patience", "0s")
	initHas(t, d.Read(".cursor/hooks.json"), "--wait 20m --keep-parked ||")
	d.Run("init", "--keep-parked=false")
	initHas(t, d.Read(".cursor/hooks.json"), "--wait 20m ||")
}

func TestInitWritesNothingIfOneFileCannotBeMerged(t *testing.T) {
	t.Parallel()
	d := initNewDesk(t)
	for _, c := range []struct{ name, text, cause string }{
		{".gemini/settings.json", "{\n  \"key\": \"" + initSecret + "\"\n  \"b\": 1\n}", "line 3, column 3: this is not JSON"},
		{".mcp.json", "{\n  “mcpServers”: {}\n}", "line 2: this is not JSON; retype its curly quotes"},
		{".mcp.json", "[]", "line 1: the settings must be one JSON object"},
		{".cursor/hooks.json", "{\n  \"hooks\": {\"stop\": \"" + initSecret + "\"}\n}", `line 2: "hooks.stop" must be a list`},
		{".kiro/settings/mcp.json", "{\"a\": \"caf\xe9\"}", "line 1 is not valid UTF-8"},
		{".codex/config.toml", "a = 1\nkey = \"" + initSecret + "\n", "line 2"},
		{".codex/config.toml", "a = 1\nmcp_servers = {}\n", "line 2: no table can be added"},
	} {
		d.Write(c.name, c.text)
		before := d.files()
		p := d.Start(initAll()...).Expect(1, c.name+": "+c.cause, "nothing was written")
		initLacks(t, p.Stderr.String(), initSecret)
		d.wantFiles("after a failure", before)
		initMust(t, os.Remove(filepath.Join(d.Dir, c.name)))
	}
	d.Write(".git/info/exclude", "*.log\rbuild/\r")
	before := d.files()
	d.Fail(1, initAll(), "info/exclude: git does not read", "would commit the hooks")
	d.Fail(2, []string{"init", "vim"}, `"vim" is not a coding client`, "kiro")
	d.Fail(2, initAll("--wait", "0s"), "--wait must be")
	d.Fail(2, initAll("--patience", "1m"), "--patience must be")
	d.With("CLAUDECODE", "1").Fail(1, initAll(), "an agent's shell")
	d.wantFiles("after a refusal", before)
}

func TestInitFollowsALinkAndLeavesAnotherServerOfItsName(t *testing.T) {
	t.Parallel()
	d := initNewDesk(t)
	const theirs = `{"mcpServers": {"coord": {"command": "map-coordinates"}}}`
	d.home.Write(".claude.json", theirs)
	d.home.Write("dotfiles/claude.json", "{}\n")
	d.home.Write(".claude/history", "")
	initMust(t, os.Symlink("../dotfiles/claude.json", filepath.Join(d.home.Dir, ".claude/settings.json")))
	before := d.files()

	initHas(t, d.Run("init", "--global"), "an MCP server of your own named coord")
	initHas(t, d.home.Read("dotfiles/claude.json"), " hook claude ")
	initLacks(t, d.home.Read("dotfiles/claude.json"), "mcp__coord")
	if got := d.home.Read(".claude.json"); got != theirs {
		t.Errorf("their server became %s", got)
	}
	d.Run("init", "--remove", "--global")
	d.wantFiles("after --remove", before)
}
