package e2e_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

// claudeLines returns the shell lines that Claude Code would run.
func (d initDesk) claudeLines() (hook func(event string, i int) string, status string) {
	type command struct{ Command string }
	var settings struct {
		Hooks      map[string][]struct{ Hooks []command }
		StatusLine command
	}
	initMust(d.TB, json.Unmarshal([]byte(d.Read(".claude/settings.local.json")), &settings))
	return func(event string, i int) string { return settings.Hooks[event][0].Hooks[i].Command }, settings.StatusLine.Command
}

func TestInitsLinesRunFromAnyPathAndOnlyTheGateFailsClosed(t *testing.T) {
	t.Parallel()
	const odd = `it's 100% "$HOME" & more`
	g := rig.Prepare(t, rig.Options{})
	g.Shell = g.With("COORD_HOME", filepath.Join(g.Env["HOME"], odd))
	g.Serve()
	d := initDeskOf(g.Shell)
	d.home.Write(".claude/settings.json", `{"statusLine": {"type": "command", "command": "echo \"mine: 'a  b'\""}}`)
	binary := d.copyOfCoord(odd)
	rig.Spawn(t, d.Command(binary, "init", "--patience", "25s")).Expect(0)
	hook, status := d.claudeLines()

	// A client need not have COORD_HOME, or coord on its PATH.
	bare := d.With("PATH", "/usr/bin:/bin")
	delete(bare.Env, "COORD_HOME")
	run := func(line, event string) *rig.Process {
		input := `{"hook_event_name":"` + event + `","session_id":"s1","cwd":"` + d.Dir + `","tool_name":"Bash","tool_input":{"command":"ls"}}`
		return rig.Spawn(t, bare.Input(input).Command("/bin/sh", "-c", line))
	}
	run(hook("PreToolUse", 0), "PreToolUse").Expect(0)
	if sessions := rig.JSON[[]client.Agent](d.Shell, "sessions"); len(sessions) != 1 {
		t.Errorf("the sessions are %+v, want one", sessions)
	}
	initHas(t, run(status, "").Expect(0).Stdout.String(), "mine: 'a  b'")

	initMust(t, os.Remove(binary))
	run(hook("PreToolUse", 0), "PreToolUse").Expect(2, "this call was stopped", "coord doctor")
	run(hook("Stop", 0), "Stop").Expect(0, "coord failed")
	run(hook("Stop", 1), "Stop").Expect(0) // 2 would wake the session at the end of every turn

	initHas(t, d.Start("doctor").Expect(1).Stdout.String(), "which is no longer there", "coord init claude")
	d.Run("init")
	initLacks(t, d.Read(".claude/settings.local.json")+d.Read(".mcp.json"), filepath.Dir(filepath.Dir(binary)))
	initHas(t, d.Run("doctor"), "Claude Code has coord's hooks")
}

func TestInitAndDoctorSayWhyAClientWillSkipTheHooks(t *testing.T) {
	t.Parallel()
	d := initDeskOf(rig.Start(t, rig.Options{}).Shell)
	// found returns a command's findings, each as "level: text; fix".
	found := func(command string) []string {
		p := d.Start(command, "--json")
		p.Wait()
		var report struct{ Findings, Checks []client.Check }
		initMust(t, json.Unmarshal([]byte(p.Stdout.String()), &report))
		var lines []string
		for _, c := range slices.Concat(report.Findings, report.Checks) {
			lines = append(lines, c.Level+": "+c.Text+"; "+c.Fix)
		}
		return lines
	}
	both := func(check func(testing.TB, string, ...string), words ...string) {
		t.Helper()
		for _, command := range []string{"init", "doctor"} {
			check(t, strings.Join(found(command), "\n"), words...)
		}
	}
	d.home.Write(".codex/history", "")
	initHas(t, strings.Join(found("doctor"), "\n"), "info: Codex is not set up in this folder; run `coord init codex`")

	d.Run(initAll()...)
	untrusted := []string{"warning: Codex skips the hooks and the MCP server until you trust the project", "warning: Gemini CLI skips the hooks until you trust"}
	both(initHas, append(untrusted, "warning: Codex silently skips the hooks", "type /hooks in Codex", "info: Kiro CLI 2.x", "info: Cursor needs your trust")...)

	project := "[projects.\"" + d.Dir + "\"]\ntrust_level = \"trusted\"\n"
	d.home.Write(".codex/config.toml", project)
	d.home.Write(".gemini/trustedFolders.json", `{"`+d.Dir+`": "TRUST_FOLDER"}`)
	both(initLacks, untrusted...)

	// Codex knows its keys in one case only.
	d.home.Write(".codex/config.toml", strings.Replace(project, "trust_level", "Trust_Level", 1)+"[Features]\nhooks = false\n")
	both(initHas, untrusted[0])
	both(initLacks, "Codex skips every hook")

	d.home.Write(".codex/config.toml", project+"[hooks.state.\""+d.Dir+"/.codex/hooks.json:pre_tool_use:0:0\"]\ntrusted_hash = \"sha256:00\"\n")
	both(initHas, "changed since you trusted them")

	d.home.Write(".codex/config.toml", "[features]\nhooks = false\n")
	d.home.Write(".claude/settings.json", `{"disableAllHooks": true}`)
	d.home.Write(".gemini/settings.json", `{"hooksConfig": {"enabled": false}}`)
	d.Write(".mcp.json", "// mine\n"+d.Read(".mcp.json"))
	both(initHas, "problem: Codex skips every hook", "problem: Claude Code skips every hook", "problem: Gemini CLI skips every hook",
		".mcp.json, because it has comments")
	d.Start("doctor").Expect(1)
}
