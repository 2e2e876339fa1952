//go:build unix

package policy

import (
	"path/filepath"
	"strings"
	"testing"
)

func (w world) learn(rules ...string) {
	w.Helper()
	if err := Learn(w.home, Source{Text: policyOf(rules)}); err != nil {
		w.Fatal(err)
	}
}

func TestTheGatewaysRulesApplyBesideTheUsersOwn(t *testing.T) {
	w := newWorld(t)
	w.homeRules("command: ship|sink, action: allow", "command: row, action: deny")
	w.learn("command: ship, action: ask, approvers: sre, quorum: 2", "command: sink, action: deny", "command: row, action: allow",
		"command: psql, text: drop, action: ask, approvers: dba, not_owner: yes")
	w.expect(Deny, "sink\nrow")
	w.expect(Ask, `
		ship
		echo drop | coord gate -- psql
		coord gate --approvers dba -- psql -c drop
		coord gate --approvers dba --not-owner=false -- psql -c drop
		coord gate --approvers dba --not-owner --escalate-to me -- psql -c drop`)
	w.expect(None, "coord gate --remind-every 1h -- ship\ncoord gate --approvers dba --not-owner -- psql -c drop")

	w.learn("command: ship")
	w.expect(Deny, "ls")
	w.write(filepath.Join(w.home, learntFile), "{")
	w.expect(Deny, "ls")
}

func TestAnEditCountsAtOnceOnTheGatewaysOwnMachine(t *testing.T) {
	w := newWorld(t)
	w.homeRules("command: ship, action: deny")
	w.learn("command: ship, action: deny")
	w.homeRules("command: ship, action: allow")
	w.expect(Allow, "ship")
}

func TestARepositoryCannotLoosenAQuorumOrEscalateRoundIt(t *testing.T) {
	w := newWorld(t)
	w.homeRules("command: ship, action: ask, approvers: sre, quorum: 2")
	w.repoRules("command: ship, action: ask, approvers: sre, escalate_to: me, escalate_after: 1s", "command: row, action: ask, escalate_to: me")
	if got := w.shell("ship").Requirements; len(got) != 2 || got[0].Quorum != 2 || got[0].EscalateTo != nil {
		t.Errorf("ship needs %+v", got)
	}
	if got := w.shell("row").Requirements; len(got) != 2 || got[1].EscalateTo != nil {
		t.Errorf("row needs %+v", got)
	}
	w.repoRules("command: row, action: allow")
	w.expect(Ask, "coord gate --approvers sre -- ship\ncoord gate --approvers sre --quorum 2 --quorum 1 -- ship")
	w.expect(None, "coord gate --approvers sre --quorum 2 -- ship")
}

func TestABindingLooksAtNoFile(t *testing.T) {
	w := newWorld(t)
	w.write("harmless.sql", "select 1")
	w.link("prod", "alias")
	b := Bind(Source{Text: policyOf([]string{"command: psql, text: drop, action: ask", "tool: edit, path: [prod, ~/.ssh], action: deny"})})
	for line, want := range map[string]Action{
		"psql -f harmless.sql": Ask, "psql -c 'select 1'": None, "touch alias/a": None, "touch prod/a": Deny, "cd prod && touch a": Deny, "touch ~/.ssh/k": Deny,
	} {
		if got := b.Judge(w.repo, Call{Kind: Shell, Command: line, Dir: w.repo}); got.Action != want {
			t.Errorf("%s is %s (%s), want %s", line, got.Action, got.Reason, want)
		}
	}
	if got := b.Judge(w.repo, Call{Kind: Edit, Paths: []string{"a"}, Dir: filepath.Join(w.repo, "prod")}); got.Action != Deny {
		t.Errorf("an edit from within prod is %s", got.Action)
	}
	w.write(filepath.Join(w.home, HomeFile), "")
	if got := Bind(SourceIn(w.home)).Judge("", Call{Kind: Other}); got.Action != Deny || !strings.Contains(got.Reason, "is empty") {
		t.Errorf("an empty file gives %s: %s", got.Action, got.Reason)
	}
}
