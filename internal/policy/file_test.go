//go:build unix

package policy

import (
	"encoding/binary"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"
)

func TestAPolicyReadsTheSameHoweverItWasSaved(t *testing.T) {
	const plain = "rules:\n  - command: ship\n    action: ask\n    approvers: [ann]\n"
	wide := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(plain)) {
		wide = binary.LittleEndian.AppendUint16(wide, unit)
	}
	w := newWorld(t)
	for name, text := range map[string]string{
		"BOM": "\ufeff" + plain, "CRLF": strings.ReplaceAll(plain, "\n", "\r\n"), "UTF-16": string(wide),
		"blank lines": strings.ReplaceAll("\n"+plain, "\n", " \n\n"), "capitals": strings.ToUpper(plain), "markers": "---\n" + plain + "---\n",
	} {
		w.write(filepath.Join(w.home, HomeFile), text)
		if got := w.approvers("ship"); got != "ann" {
			t.Errorf("with %s, ship needs %q: %s", name, got, w.shell("ship").Reason)
		}
	}
}

func TestABrokenPolicyDeniesAndNamesTheCause(t *testing.T) {
	rule := func(text string) string { return policyOf([]string{text}) }
	for text, want := range map[string]string{
		"rules:\n\t- action: ask":                        "line 2",
		"- action: ask":                                  "starts with `rules:`",
		"```yaml\nrules: []\n```":                        "code fence",
		"rules:\n  - command: a\n    action:\u00a0ask\n": "line 3: it holds a no-break space",
		"rule: []":                                      `unknown key "rule"`,
		"files_in_use: block":                           "warn, ask or deny",
		"rules: []\n---\nrules: []":                     "second YAML document",
		"rules: [\xff]":                                 "UTF-8",
		"rules:\n  - path: *.pem":                       "quotes",
		rule("command: ship"):                           "no `action`",
		rule("comand: ship, action: allow"):             `line 2: unknown key "comand"`,
		rule("command: , action: allow"):                "`command` is empty",
		rule("command: [], action: allow"):              "lists 0 values",
		rule("action: permit"):                          "write allow, ask or deny",
		rule("action: deny, Action: allow"):             "given twice",
		rule("command: a && b, action: ask"):            "one command",
		rule("command: ^ship, action: ask"):             "not a regular expression",
		rule("path: '[a', action: ask"):                 "not a valid glob",
		rule("path: $TMP/a, action: ask"):               "no other variable",
		rule("action: ask, expires: 30"):                "with its unit",
		rule("action: ask, quorum: two"):                "whole number from 1",
		rule("action: ask, not_owner: maybe"):           "true or false",
		rule("action: ask, remind_every: 30"):           "such as 30m",
		rule("action: ask, escalate_to: []"):            "lists 0 values",
		rule("action: ask, channel: 'slack:C01'"):       "COORD_CHANNELS",
		rule("tool: edit, command: ship, action: deny"): "matches nothing",
	} {
		for _, inHome := range []bool{true, false} {
			w := newWorld(t)
			file := filepath.Join(w.repo, RepoFile)
			if inHome {
				file = filepath.Join(w.home, HomeFile)
			}
			w.write(file, text)
			if got := w.shell("ls"); got.Action != Deny || !strings.Contains(got.Reason, want) || !strings.Contains(got.Reason, file) {
				t.Errorf("%q gives %s: %s; want a denial that says %q", text, got.Action, got.Reason, want)
			}
		}
	}
}

func TestASettingAloneDoesNotTurnOffTheStarter(t *testing.T) {
	w := newWorld(t)
	w.write(filepath.Join(w.repo, RepoFile), "files_in_use: ask\n")
	if got := w.shell("ls"); got.Action != None || got.InUse != AskInUse {
		t.Errorf("in a repository's file it gives %+v", got)
	}
	w.write(filepath.Join(w.home, HomeFile), "files_in_use: ask\n")
	if got := w.shell("git push -f"); got.Action != Deny || !strings.Contains(got.Reason, "no `rules`") {
		t.Errorf("in one's own file it gives %+v", got)
	}
}

func TestAPolicyThatCannotBeFoundIsNotTakenForNone(t *testing.T) {
	for want, spoil := range map[string]func(w world){
		"is empty":              func(w world) { w.write(filepath.Join(w.home, HomeFile), "# nothing\n") },
		"rename it":             func(w world) { w.write(".coordigent/policy.yml", "rules: []") },
		"link to nothing":       func(w world) { w.link("gone", filepath.Join(w.home, HomeFile)) },
		".coordigent is a link": func(w world) { w.link("gone", ".coordigent") },
		"is a folder":           func(w world) { w.write(RepoFile+"/x", "") },
	} {
		w := newWorld(t)
		spoil(w)
		if got := w.shell("ls"); got.Action != Deny || !strings.Contains(got.Reason, want) {
			t.Errorf("got %s: %s; want a denial that says %q", got.Action, got.Reason, want)
		}
	}
}

func TestAPersonMayLetAnAgentMendARepositorysPolicy(t *testing.T) {
	w := newWorld(t)
	w.write(RepoFile, "rules: [")
	w.expectFile(Ask, Edit, RepoFile)
	w.expectFile(Ask, Read, RepoFile)
	w.expectFile(Deny, Edit, "README.md")
}
