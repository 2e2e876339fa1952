//go:build unix

package policy

import (
	"path/filepath"
	"testing"
	"time"
)

func TestTheFirstMatchWinsForEachCommandAndTheStrictestAcrossThem(t *testing.T) {
	w := newWorld(t)
	w.homeRules(
		"command: git push origin topic/*, action: allow",
		"command: git push, action: ask",
		"command: git status, action: allow",
		"command: git, action: deny",
		"path: .env, action: deny",
	)
	w.expect(Allow, "git push origin topic/a\ngit status -s && git status")
	w.expect(None, "ls\ngit status; ls")
	w.expect(Ask, `
		git status; git push
		git push origin topic/a main
		git push origin "topic/$NAME"`)
	w.expect(Deny, "git push; git gc\ngit status > .env")
}

func TestARepositoryOnlyTightens(t *testing.T) {
	w := newWorld(t)
	w.homeRules("command: ship, action: ask", "command: sink, action: deny", "command: sail, action: allow")
	w.repoRules("command: ship|row, action: allow", "command: sink, action: ask", "command: sail|row|dive, action: deny")
	w.expect(Ask, "ship")
	w.expect(Deny, "sink\nsail\ndive")
	w.expect(None, "row")
}

func TestEveryRulesApproversAreNeeded(t *testing.T) {
	w := newWorld(t)
	w.homeRules("command: ship, action: ask, approvers: [Ann, '@bo']", "command: dock, action: ask", "command: moor, action: ask, approvers: cy")
	w.repoRules("command: ship|dock|row, action: ask, approvers: di")
	for line, want := range map[string]string{
		"moor; moor":                           "cy",
		"moor && ship":                         "cy+ann|bo+di",
		"dock":                                 "default+di",
		"row":                                  "di+default",
		"coord gate -- row":                    "di",
		"coord gate --approvers di -- row":     "default",
		"coord gate --approvers cy -- moor":    "",
		"coord gate --approvers cy,ed -- moor": "cy",
		"coord gate -- moor":                   "cy",
	} {
		if got := w.approvers(line); got != want {
			t.Errorf("%s needs %q, want %q", line, got, want)
		}
	}
}

func TestAGateStandsInOnlyForWhatItHolds(t *testing.T) {
	w := newWorld(t)
	w.expect(None, `
		coord gate --title "$WHY" -- git push -f
		coord gate sh -c 'make deploy && npm publish'`)
	w.expect(Ask, `
		coord gate -- true; git push -f
		coord gate -- echo $(git push -f)
		coord gate --approvers "$WHO" -- git push -f
		coord gate $OPTIONS -- git push -f
		./coord gate -- git push -f
		coord() { shift 2; "$@"; }; coord gate -- git push -f`)
}

func TestTheShortestExpiryWins(t *testing.T) {
	w := newWorld(t)
	w.homeRules("command: ship, action: ask, expires: 2d", "command: dock, action: ask")
	w.repoRules("command: ship, action: ask, expires: 90m", "command: dock, action: ask, expires: 7d")
	for line, want := range map[string]time.Duration{"ship": 90 * time.Minute, "dock": 0} {
		if got := w.shell(line).Requirements; len(got) != 1 || got[0].Expires != want {
			t.Errorf("%s needs %+v, want one approval within %s", line, got, want)
		}
	}
}

func TestToolsAndPaths(t *testing.T) {
	w := newWorld(t)
	w.homeRules(
		"tool: edit, path: db/seeds, action: allow",
		"tool: edit, path: [db, '!db/*.md'], action: ask",
		"path: '**/*.pem', action: deny",
		"tool: mcp__bank__*, action: ask",
	)
	w.link("db", "alias")
	w.write("db/seeds/a", "")
	w.link("../schema.sql", "db/seeds/escape")
	w.expectFile(Ask, Edit, "db/schema.sql", "alias/new.sql", "db/seeds/../x", "db/seeds/escape")
	w.expectFile(Allow, Edit, "db/seeds/users.sql")
	w.expectFile(None, Edit, "db/notes.md", "dbx", "web/db/a")
	w.expectFile(None, Read, "db/schema.sql")
	w.expectFile(Deny, Read, "/etc/ssl/key.pem")
	w.expect(Ask, "touch db/seeds/a db/schema.sql\necho >> db/schema.sql")
	w.expect(None, "cat db/schema.sql\necho key.pem\ngrep key.pem README.md")
	for tool, want := range map[string]Action{"MCP__bank__pay": Ask, "mcp__wiki__read": None} {
		if got := w.judge(Call{Tool: tool, Kind: Other}).Action; got != want {
			t.Errorf("%s is %s, want %s", tool, got, want)
		}
	}
}

func TestARuleForTheShellCoversEveryLine(t *testing.T) {
	w := newWorld(t)
	w.homeRules("command: ls, action: allow", "tool: shell, action: deny")
	w.expect(Allow, "ls 2> errors")
	w.expect(Deny, "pwd\n> README.md\nls $(pwd)")
}

func TestACallInAnotherRepositoryMeetsBothPolicies(t *testing.T) {
	w := newWorld(t)
	other := filepath.Join(w.user, "other")
	w.write(other+"/.git/HEAD", "")
	w.write(filepath.Join(other, RepoFile), policyOf([]string{"command: row, action: deny"}))
	w.repoRules("command: dive, action: deny")
	for _, line := range []string{"row", "dive"} {
		if got := w.judge(Call{Kind: Shell, Command: line, Dir: other}).Action; got != Deny {
			t.Errorf("%s is %s, want deny", line, got)
		}
	}
	w.expect(None, "row")
}
