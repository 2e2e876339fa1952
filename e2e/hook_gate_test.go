package e2e_test

import (
	"net"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

func TestHookGatesEachClient(t *testing.T) {
	// Codex takes an "allow" for a failure, and the others have no use for one.
	allow := map[string]string{"claude": "allow", "cursor": "allow"}
	relayOnEach(t, hookClients(), func(t *testing.T, name string) {
		g := hookGateway(t, rig.Options{})
		s := hookBegin(g, name)
		s.try("git status").answer().silent()
		s.try("sudo shutdown now").answer().is("deny", "the machine is shared")

		run := s.try(hookForce)
		g.Run("deny", s.asked().ID, "open a PR instead")
		run.answer().is("deny", "alice", "open a PR instead")
		relayEqual(t, "the mail left after a denial", s.now().Waiting, 0)

		run = s.try(hookForce)
		id := s.asked().ID
		g.Run("approve", id, "tag it afterwards")
		told := run.answer().is(allow[name]).text + s.ran(hookForce).text
		if name == "kiro" {
			told = rig.Must(g.Client().Being(s.agent.ID).Mail(rig.Context(t)))(t).Messages[0].Text
		}
		relayEqual(t, "times that the agent is told the note", strings.Count(told, "tag it afterwards"), 1)
		relayEqual(t, "progress", s.request(id).Progress, "The call ran")
	})
}

func TestHookWithoutAGateway(t *testing.T) {
	relayOnEach(t, []string{"down", "swallowing"}, func(t *testing.T, state string) {
		addr := rig.FreeAddr(t)
		if state == "swallowing" {
			listener := rig.Must(net.Listen("tcp", addr))(t)
			defer listener.Close()
		}
		shell := hookRepo(rig.NewShell(t).With("COORD_LISTEN", addr))
		var gated []hookRun
		for _, name := range hookClients() {
			gated = append(gated, hookOffline(shell, name).try(hookForce))
		}
		for _, name := range hookClients() {
			run := hookOffline(shell, name).try("git status")
			run.answer().silent()
			if state == "swallowing" {
				run.Says("no answer within 150ms")
			}
		}
		s := hookOffline(shell, "claude", "--patience", "50ms")
		s.try("shutdown").answer().is("deny", "the machine is shared")
		s.fire("UserPromptSubmit", hookFields{"prompt": "go on"}).silent()
		s.fire("Stop", nil).silent()
		if state == "down" {
			s.fire("PermissionRequest", s.command("make")).silent()
		}
		for _, run := range gated {
			run.answer().is("deny", "it rewrites history", "unavailable", addr, "coord serve")
		}
	})
}

func TestHookDeniesWhatItCannotJudge(t *testing.T) {
	t.Parallel()
	s := hookOffline(hookRepo(rig.NewShell(t).With("COORD_LISTEN", rig.FreeAddr(t))), "claude")
	for _, input := range []string{"", "not JSON", "{}", "[]"} {
		s.Input(input).Fail(2, s.args(), "cannot be read")
	}
	cutShort := hookRun{s.Input(`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_in`).Start(s.args()...), s}
	cutShort.answer().is("deny", "cannot be read")
	s.fire("PreToolUse", nil).is("deny", "names no tool")
	s.fire("PreToolUse", hookTool("Bash", hookFields{"command": []string{"git", "push", "-f"}})).is("deny", "command as text")
	s.fire("PreToolUse", hookTool("Write", hookFields{"content": "x"})).is("deny", "which file")
	s.fire("PreToolUse", hookTool("Bash", hookFields{"command": "shutdown", "Command": "ls"})).is("deny", "forbids")
	s.fire("PreToolUse", hookTool("Monitor", hookFields{"command": "shutdown"})).is("deny", "forbids")
	s.fire("AnEventOfTomorrow", nil).silent()

	s.Write(".coordigent/policy.yaml", "rules: [")
	s.try("ls").answer().is("deny", "policy.yaml")
}

func TestHookPendingThenARetrySpendsTheGrantOnce(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g := hookGateway(t, rig.Options{Store: store})
		s := hookBegin(g, "claude", "--wait", "300ms")
		first := s.try(hookForce).answer()
		id := s.asked().ID
		first.is("deny", "pending", id)
		s.try(hookForce).answer().is("deny", "pending", id)
		s.fire("Stop", nil).silent()
		s.is("waiting")

		listener := s.with("--wake").start("Stop", nil)
		g.Run("approve", id, "just this once")
		listener.Expect(2)
		s.fire("UserPromptSubmit", hookFields{"prompt": "any news?"}).is("", `from="alice"`, "approved", "just this once", "make it again")
		s.try(hookForce+" origin").answer().is("deny", "pending")

		allowed := 0
		for _, run := range []hookRun{s.try(hookForce), s.try(hookForce), s.try(hookForce)} {
			if a := run.answer(); a.decision == "allow" {
				allowed++
			} else {
				hookLacks(t, a.is("deny", "pending").text, id)
			}
		}
		relayEqual(t, "retries that were allowed", allowed, 1)
	})
}

func TestHookHoldsThroughARestartOfTheGateway(t *testing.T) {
	t.Parallel()
	g := hookGateway(t, rig.Options{})
	s := hookBegin(g, "claude")
	run := s.try(hookForce)
	id := s.asked().ID
	g.Kill()
	g.Serve()
	g.Run("approve", id)
	run.answer().is("allow")
}

func TestHookEndsWithoutAnApproval(t *testing.T) {
	t.Parallel()
	g := hookGateway(t, rig.Options{})
	s := hookBegin(g, "claude")

	run := s.try(hookForce)
	id := s.asked().ID
	run.Signal(syscall.SIGTERM)
	run.answer().is("deny", "interrupted")
	relayEqual(t, "an interrupted call's request", s.request(id).Status, client.Cancelled)

	run = s.try(hookForce)
	g.Run("message", "send", "--thread", s.asked().ThreadID, "--to", s.agent.ID, "--text", "which branch is that?")
	run.answer().is("deny", "pending", "which branch is that?")

	s.Write(".coordigent/policy.yaml", "rules: [{command: make release, action: ask, expires: 1s}]")
	s.try("make release").answer().is("deny", "expired", "not a denial")

	s.Write(".coordigent/policy.yaml", "rules: [{command: make release, action: ask, approvers: [nobody]}]")
	s.try("make release").answer().is("deny", "nobody")
}

func TestHookApprovalCoversOnlyTheScriptThatWasShown(t *testing.T) {
	t.Parallel()
	g := hookGateway(t, rig.Options{})
	s := hookBegin(g, "claude")
	s.Write("ship.sh", "#!/bin/sh\necho one\n")
	run := s.try("./ship.sh && " + hookForce)
	first := s.asked().ID
	s.Write("ship.sh", "#!/bin/sh\necho two\n")
	g.Run("approve", first)
	g.Run("deny", s.asked().ID)
	run.answer().is("deny")
}

func TestHookNeedsEveryRuleThatMatches(t *testing.T) {
	t.Parallel()
	g := hookGateway(t, rig.Options{})
	bob := g.With("COORD_TOKEN", g.NewToken(client.NewToken{Person: "bob"}))
	s := hookBegin(g, "claude", "--wait", "300ms")
	const both = hookForce + " && terraform apply"

	// The agent asks ahead for the whole line, of someone whom only one rule names,
	// while the gateway has no rules with which to add the other.
	setPolicy(g.Shell, "rules: []")
	ahead := rig.Must(g.Client().Being(s.agent.ID).RequestApproval(rig.Context(t), client.ApprovalRequest{
		Title: "Tidy up", Scope: client.Scope{Action: both, Dir: s.Dir}, Approvers: []string{"everyone"},
	}))(t)
	g.Run("approve", ahead.ID)
	setPolicy(g.Shell, hookPolicy)
	s.try(both).answer().is("deny", "pending")
	asked := s.requests(client.Pending)
	if len(asked) != 1 || strings.Join(asked[0].Approvers, " ") != "bob" {
		t.Fatalf("the pending requests are %+v, want one for bob", asked)
	}
	g.Fail(1, []string{"approve", asked[0].ID}, "bob")
	bob.Run("approve", asked[0].ID)
	s.try(both).answer().is("allow")

	// With nothing asked ahead there are two cards, and one denial ends both.
	run := s.with("--wait", "1m").try(both)
	rig.Until(t, "both are asked", func() bool { return len(s.requests(client.Pending)) == 2 })
	for _, a := range s.requests(client.Pending) {
		if a.Approvers[0] == "bob" {
			bob.Run("deny", a.ID)
		}
	}
	run.answer().is("deny", "bob")
	relayEqual(t, "requests left pending", len(s.requests(client.Pending)), 0)
}

func TestHookOneCardForARuleAndThePrompt(t *testing.T) {
	relayOnEach(t, []string{"claude", "codex"}, func(t *testing.T, name string) {
		g := hookGateway(t, rig.Options{})
		s := hookBegin(g, name)
		run := s.try("terraform apply")
		rig.Must(g.ClientWith(g.NewToken(client.NewToken{Person: "bob"})).Approve(rig.Context(t), s.asked().ID, ""))(t)
		run.answer().silent() // bob's word does not switch off the permissions of alice's client
		s.fire("PermissionRequest", s.command("terraform apply")).is("allow")
		relayEqual(t, "requests", len(s.requests("")), 1)

		s.with("--wait", "300ms").fire("PermissionRequest", s.command("terraform apply")).silent()
	})
}

func TestHookApproveForThisSessionAndRevoke(t *testing.T) {
	relayOnEach(t, relayPlatforms, func(t *testing.T, transport rig.Transport) {
		g := hookGateway(t, rig.Options{Transports: []rig.Transport{transport}})
		chat, s := g.Chats[0], hookBegin(g, "claude")
		run := s.try(hookForce)
		card := g.Card(hookForce)
		chat.Tap(chat.Alice, card, "Approve for this session (1 h)")
		run.answer().is("allow")
		s.try(hookForce).answer().is("allow")
		card = chat.Becomes(card, "may repeat exactly this until", "repeats: 1")

		s = s.with("--wait", "300ms")
		s.try(hookForce+" origin").answer().is("deny", "pending")
		hookBegin(g, "claude", "--wait", "300ms").try(hookForce).answer().is("deny", "pending")

		chat.Tap(chat.Alice, card, "Revoke")
		id := s.requests(client.Approved)[0].ID
		rig.Until(t, "it is revoked", func() bool { return !s.request(id).Allowance.Open })
		s.try(hookForce).answer().is("deny", "pending")
	})
}

func TestHookRunOnceWhenCursorBorrowsIt(t *testing.T) {
	t.Parallel()
	s := hookOffline(hookRepo(rig.NewShell(t).With("COORD_LISTEN", rig.FreeAddr(t))), "cursor")
	borrowed := func() hookAnswer {
		return hookRun{s.Input(s.payload("preToolUse", s.command("shutdown"))).Start("hook", "claude"), s}.answer()
	}
	borrowed().is("deny", "the machine is shared")
	s.Write(".cursor/hooks.json", `{"version":1,"hooks":{"preToolUse":[{"command":"coord hook cursor","matcher":"Write"}]}}`)
	borrowed().is("deny", "the machine is shared")
	s.Write(".cursor/hooks.json", `{"version":1,"hooks":{"preToolUse":[{"command":"coord hook cursor"}]}}`)
	borrowed().silent()
}

func TestHookDeniesByStatusWhenItCannotPrint(t *testing.T) {
	t.Parallel()
	s := hookOffline(hookRepo(rig.NewShell(t).With("COORD_LISTEN", rig.FreeAddr(t))), "claude")
	s.Write("read-only", "")
	cmd := s.Input(s.payload("PreToolUse", s.command("shutdown"))).Command(rig.Binary, s.args()...)
	stdout := rig.Must(os.Open(s.Dir + "/read-only"))(t)
	defer stdout.Close()
	cmd.Stdout = stdout
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != 2 {
		t.Fatalf("the hook ended with %v, want status 2", err)
	}
}

func TestHookGatesEachClientsEdits(t *testing.T) {
	const file, text = "prod/app.env", "replicas=3\n"
	edits := map[string]hookFields{
		"claude": hookTool("Write", hookFields{"file_path": file, "content": text}),
		"codex":  hookTool("apply_patch", hookFields{"command": "*** Begin Patch\n*** Add File: " + file + "\n+" + text + "*** End Patch"}),
		"gemini": hookTool("write_file", hookFields{"file_path": file, "content": text}),
		"cursor": hookTool("Write", hookFields{"path": file, "contents": text}),
		"kiro":   hookTool("fs_write", hookFields{"command": "create", "path": file, "file_text": text}),
	}
	relayOnEach(t, hookClients(), func(t *testing.T, name string) {
		s := hookBegin(hookGateway(t, rig.Options{}), name, "--wait", "300ms")
		s.fire(hookWords[name].before, edits[name]).is("deny", "pending")
		relayHas(t, s.asked().Action, file, "+replicas=3")
	})
}
