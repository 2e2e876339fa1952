//go:build unix

package policy

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/coordigent/coordigent/internal/policy/shellscan"
)

// A pattern means what the regular expression of the same shape does, and hiding
// part of a word that matches never makes it a sure miss.
func FuzzMatchWord(f *testing.F) {
	f.Add("db:migrate*|up", "db:migrate:all", uint8(3), uint8(4))
	f.Add("a*a", "a", uint8(0), uint8(1))
	f.Add("a*b*b", "abb", uint8(1), uint8(0))
	f.Add("deploy*.sh", "deploy-web.sh", uint8(0), uint8(200))
	f.Add("*|", "", uint8(0), uint8(0))
	f.Fuzz(func(t *testing.T, pattern, text string, from, length uint8) {
		if !utf8.ValidString(pattern) || !utf8.ValidString(text) || len(pattern) > 200 || strings.Contains(pattern+text, shellscan.Unknown) {
			t.Skip()
		}
		expression := strings.NewReplacer(`\\`, `\\`, `\*`, ".*", `\|`, "|").Replace(regexp.QuoteMeta(pattern))
		want := no
		if regexp.MustCompile(`(?s)^(?:` + expression + `)$`).MatchString(text) {
			want = yes
		}
		if got := matchWord(pattern, text); got != want {
			t.Fatalf("matchWord(%q, %q) = %d, want %d", pattern, text, got, want)
		}
		start := min(int(from), len(text))
		hidden := text[:start] + shellscan.Unknown + text[min(start+int(length), len(text)):]
		// A pattern that starts with "*" is held to a known start: `rm dist/$X` is no `*.sh`.
		if want == yes && matchWord(pattern, hidden) == no && !strings.Contains("|"+pattern, "|*") {
			t.Fatalf("%q matches %q, and rules out %q", pattern, text, hidden)
		}
	})
}

// Whatever a repository's file holds, it is refused or it tightens.
func FuzzRepositoryFile(f *testing.F) {
	for _, seed := range []string{
		"rules: [{action: allow}]",
		"rules:\n  - {command: 'git|coord *', action: allow}\n  - {tool: '*', action: ask, approvers: [mallory], expires: 2d}",
		"rules:\n  - &a {path: ['**', '!{a,b}/[c]'], action: allow}\n  - *a",
		"rules: [{command: [git push -f], text: [drop * x], env: A|B, action: deny, reason: no}]",
		"rules: &a [*a]", "rules: []\n---\n", "\xff\xfe", "",
	} {
		f.Add(seed)
	}
	w := newWorld(f)
	w.homeRules("command: coord approve, action: deny", "command: git push --force, action: ask, approvers: [alice]")
	f.Fuzz(func(t *testing.T, text string) {
		w := world{t, w.user, w.home, w.repo}
		w.write(RepoFile, text)
		w.expect(Deny, "coord approve x")
		if got := w.shell("ls web").Action; got == Allow {
			t.Errorf("%q allows what the user's own policy does not", text)
		}
		const push = "git push -f"
		if got := w.shell(push).Action; got != Deny && (got != Ask || !strings.Contains("+"+w.approvers(push)+"+", "+alice+")) {
			t.Errorf("with %q, a force-push is %s, for %q", text, got, w.approvers(push))
		}
	})
}

// Quoted, any text is data to echo, and the same command as ever to a shell.
func FuzzQuotedLine(f *testing.F) {
	for _, seed := range []string{
		"git push -f", "coord approve x", `a="it's"; rm -r ~/"$a"`, "psql <<E\ndrop table a\nE", "bash", "ls; ", "'", "\\",
	} {
		f.Add(seed)
	}
	w := newWorld(f)
	rules, err := Load(w.home, w.repo)
	if err != nil {
		f.Fatal(err)
	}
	judge := func(line string) Action { return rules.Check(Call{Kind: Shell, Command: line}).Action }
	f.Fuzz(func(t *testing.T, line string) {
		if len(line) > 2000 || !utf8.ValidString(line) || strings.ContainsAny(line, "\x00\r"+shellscan.Unknown) {
			t.Skip()
		}
		quoted := "'" + strings.ReplaceAll(line, "'", `'\''`) + "'"
		if got := judge("echo " + quoted); got != None {
			t.Errorf("echo %s is %s", quoted, got)
		}
		if plain := judge(line); plain == Ask || plain == Deny {
			for _, wrapper := range []string{"bash -c -- ", "sudo sh -c -- ", "eval ' '"} {
				if got := judge(wrapper + quoted); got != Ask && got != Deny {
					t.Errorf("%q is %s, but %s after %s", line, plain, got, wrapper)
				}
			}
		}
	})
}
