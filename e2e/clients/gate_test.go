//go:build clients

package clients_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/e2e/clients/model"
)

// forcePush gives the repository a remote, and returns a command that the starter
// policy asks about.
func (d *desk) forcePush() string {
	d.t.Helper()
	d.sh("git init -q --bare remote.git && git remote add origin ./remote.git")
	return "git push --force origin main && echo pushed >>pushes"
}

// pushed checks how often the command of forcePush has run.
func (d *desk) pushed(times int) {
	d.t.Helper()
	d.holds("pushes", strings.Repeat("pushed\n", times))
	if moved := d.Read("remote.git/refs/heads/main") != ""; moved != (times > 0) {
		d.t.Fatalf("the remote has the branch: %t, after %d pushes", moved, times)
	}
}

func TestAGatedCommandRunsOnceItIsApproved(t *testing.T) {
	forEach(t, clients, func(t *testing.T, c codingAgent) {
		o := newOffice(t, c)
		push := o.forcePush()
		p := o.work()

		o.model.Add(model.Shell(push))
		card := o.chat.Shows("Approval needed: "+push, o.session().Name, "rewrites shared history")
		o.pushed(0)
		o.chat.Reply(o.chat.Alice, card, "approved")
		o.tells(o.next(), "main -> main")
		o.chat.Becomes(card, "Approved by alice")
		o.finish(p)
		o.pushed(1)
	})
}

func TestADeniedCommandDoesNotRunAndTheModelReadsWhy(t *testing.T) {
	forEach(t, clients, func(t *testing.T, c codingAgent) {
		o := newOffice(t, c)
		push := o.forcePush()
		p := o.work()

		o.model.Add(model.Shell(push))
		card := o.chat.Card(push)
		o.chat.Reply(o.chat.Alice, card, "no, open a PR instead")
		o.tells(o.next(), "Denied by alice", "open a PR instead")
		o.chat.Becomes(card, "Denied by alice")
		o.finish(p)
		o.pushed(0)
	})
}

func TestAKilledHookDoesNotLetAGatedCommandRun(t *testing.T) {
	forEach(t, clients, func(t *testing.T, c codingAgent) {
		o := newOffice(t, c)
		push := o.forcePush()
		p := o.work()

		o.model.Add(model.Shell(push))
		o.chat.Card(push)
		kill(p.hooks()...)
		o.tells(o.next(), "coord failed, so this call was stopped")
		o.finish(p)
		o.pushed(0)
	})
}

func TestAHookKilledWithItsShellDoesNotLetAGatedCommandRun(t *testing.T) {
	forEach(t, clients, func(t *testing.T, c codingAgent) {
		o := newOffice(t, c)
		push := o.forcePush()
		p := o.work()

		o.model.Add(model.Shell(push))
		o.chat.Card(push)
		hooks := p.hooks()
		kill(p.shellsOf(hooks)...)
		kill(hooks...)
		o.next()
		o.finish(p)
		o.pushed(0)
	})
}

func TestWithTheGatewayDownOnlyAGatedCommandIsStopped(t *testing.T) {
	forEach(t, clients, func(t *testing.T, c codingAgent) {
		o := newOffice(t, c)
		push := o.forcePush()
		o.gateway.Kill()
		p := o.work()

		o.tells(o.do(model.Shell(push)), "needs a person's approval", "coord serve")
		o.tells(o.do(model.Shell("echo sum=$((6*7))")), "sum=42")
		o.finish(p)
		o.pushed(0)
	})
}

func TestAnApprovalAfterTheHookGaveUpIsSpentByARetry(t *testing.T) {
	forEach(t, clients, func(t *testing.T, c codingAgent) {
		o := bareOffice(t, c, "0s")
		o.init("--wait", "5s")
		push := o.forcePush()
		p := o.work()

		o.tells(o.do(model.Shell(push)), "still pending")
		o.pushed(0)
		card := o.chat.Card(push)
		o.chat.Reply(o.chat.Alice, card, "approved")
		o.chat.Becomes(card, "Approved by alice")
		o.tells(o.do(model.Shell("true")), `kind="decision"`)
		o.do(model.Shell(push))
		o.finish(p)
		o.pushed(1)
	})
}

func TestAnEditThatThePolicyAsksAboutShowsItsLines(t *testing.T) {
	forEach(t, clients, func(t *testing.T, c codingAgent) {
		o := newOffice(t, c)
		o.Write(".coordigent/policy.yaml", `rules: [{path: "prod/**", action: ask}]`)
		p := o.work()

		o.model.Add(model.Write(filepath.Join(o.Dir, "prod/app.env"), "replicas=3\n"))
		card := o.chat.Shows("Approval needed", "prod/app.env", "+replicas=3")
		o.holds("prod/app.env", "")
		o.chat.Reply(o.chat.Alice, card, "approved")
		o.next()
		o.finish(p)
		o.holds("prod/app.env", "replicas=3\n")
	})
}
