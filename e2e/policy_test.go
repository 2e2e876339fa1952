package e2e_test

import (
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/policy"
)

func TestPolicyTestExplainsAVerdict(t *testing.T) {
	t.Parallel()
	shell := rig.NewShell(t)
	shell.Write(".git/HEAD", "")
	shell.Write(policy.RepoFile, `rules:
  - {command: touch, action: ask, approvers: [ann], expires: 1h, reason: it leaves a mark}
  - {tool: mcp__bank__*, action: deny}
`)
	type explanation struct {
		Action       policy.Action
		Requirements []client.Requirement
		Matches      []policy.Match
	}
	for want, calls := range map[policy.Action][][]string{
		policy.None:  {{"echo touch"}, {"--tool", "Read", "--path", policy.RepoFile}},
		policy.Allow: {{"cargo publish --dry-run"}},
		policy.Ask:   {{"nice git push -f upstream"}, {"--tool", "run_shell_command", "touch mark"}},
		policy.Deny:  {{"--path", policy.RepoFile}, {"--tool", "mcp__bank__pay"}, {"--tool", "read", "--path", "~/coord/token"}},
	} {
		for _, args := range calls {
			got := rig.JSON[explanation](shell, append([]string{"policy", "test"}, args...)...)
			if got.Action != want || got.Matches == nil || got.Requirements == nil {
				t.Errorf("%q gives %+v, want %s and no null", args, got, want)
			}
		}
	}

	out := shell.Run("policy", "test", "ls && touch mark --password=hunter2hunter2")
	for _, want := range []string{"ask: it leaves a mark", "ann, within 1h", "the default approvers", "touch mark", "policy.yaml, line 2"} {
		if !strings.Contains(out, want) {
			t.Errorf("the explanation lacks %q:\n%s", want, out)
		}
	}
	if strings.Contains(out, "hunter2") {
		t.Errorf("the explanation shows a password:\n%s", out)
	}

	shell.Fail(2, []string{"policy", "test"}, "give a command")
	shell.Fail(2, []string{"policy", "test", "git", "push"}, "one word too many")
	shell.Fail(2, []string{"policy", "test", "ls", "--path", "a"}, "not both")

	shell.Write(policy.RepoFile, "rules:\n  - {command: ls, action: allow, channel: slack:C01}\n")
	broken := shell.Start("policy", "test", "ls", "--json").Expect(1, "policy.yaml, line 2", "COORD_CHANNELS")
	if out := broken.Stdout.String(); !strings.Contains(out, `"action":"deny"`) {
		t.Errorf("a broken policy prints %s, want a denial", out)
	}
}
