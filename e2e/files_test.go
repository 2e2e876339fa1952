package e2e_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

const filesConfig = "src/config.ts"

// inWorktree starts a session in a new worktree of the gateway's repository.
func inWorktree(g *rig.Gateway, name, branch string) hookSession {
	g.TB.Helper()
	git := filepath.Join(".git", "worktrees", filepath.Base(branch))
	g.Write(filepath.Join(git, "HEAD"), "ref: refs/heads/"+branch+"\n")
	g.Write(filepath.Join(git, "commondir"), "../..\n")
	there := *g
	there.Dir = g.TB.TempDir()
	there.Write(".git", "gitdir: "+filepath.Join(g.Dir, git)+"\n")
	return hookBegin(&there, name)
}

// editing is the client's own call to change files.
func (s hookSession) editing(paths ...string) hookFields {
	file := filepath.Join(s.Dir, paths[0])
	switch s.client {
	case "codex":
		patch := "*** Begin Patch\n"
		for _, path := range paths {
			patch += "*** Update File: " + path + "\n@@\n-old\n+new\n"
		}
		return hookTool("apply_patch", hookFields{"command": patch + "*** End Patch\n"})
	case "gemini":
		return hookTool("replace", hookFields{"file_path": file, "old_string": "old", "new_string": "new"})
	case "kiro":
		return hookTool("fs_write", hookFields{"command": "create", "path": file, "file_text": "new"})
	}
	return hookTool("Write", hookFields{"file_path": file, "content": "new\n"})
}

func (s hookSession) edit(paths ...string) hookAnswer {
	s.TB.Helper()
	return s.fire(hookWords[s.client].before, s.editing(paths...))
}

func (s hookSession) asAgent() *client.Client { return s.gateway.Client().Being(s.agent.ID) }

func (s hookSession) states(task string) {
	s.TB.Helper()
	rig.Must(s.asAgent().SetTask(rig.Context(s.TB), task))(s.TB)
}

func (s hookSession) holds(paths ...string) {
	s.TB.Helper()
	var held []string
	for _, c := range rig.JSON[[]client.FileClaim](s.Shell, "files", "--agent", s.agent.ID) {
		held = append(held, c.Path)
	}
	relayEqual(s.TB, "the files held", strings.Join(held, " "), strings.Join(paths, " "))
}

// notices counts what has ever been sent to the session under a subject.
func (s hookSession) notices(subject string) (n int) {
	s.TB.Helper()
	for _, m := range rig.Must(s.gateway.Client().Inbox(rig.Context(s.TB), s.agent.ID, false, client.Page{}))(s.TB).Messages {
		if m.FromKind == "system" && strings.HasPrefix(m.Subject, subject) {
			n++
		}
	}
	return n
}

func TestTheSecondToEditAFileIsWarnedOnce(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g := hookGateway(t, rig.Options{Store: store})
		first, second := hookBegin(g, "claude"), inWorktree(g, "codex", "retries")
		first.states("Read `timeouts` from <b>env</b>")
		first.edit(filesConfig).silent()
		second.tell("earlier mail")

		warning := second.edit("README.md", filesConfig).is("deny", "`src/config.ts` is in use by `"+first.agent.Name, "alice's", "`fix-cart`",
			"`Read 'timeouts' from ‹b>env‹/b>`", "since", "coord msg shop/"+first.agent.Name, "make it again")
		hookLacks(t, warning.text, "README.md")
		second.holds()
		hookLacks(t, second.edit("README.md", filesConfig).is("", "earlier mail").text, "in use")
		second.edit(filesConfig).silent()
		first.edit(filesConfig).is("", second.agent.Name, "`retries`", "is about to edit `src/config.ts`, which you hold")
		first.edit(filesConfig).silent()

		first.edit("src/other.ts").silent()
		first.fire("SessionEnd", nil)
		second.edit("src/other.ts").silent()
		second.holds("README.md", filesConfig, "src/other.ts")
		second.fire("SessionEnd", nil)
		inWorktree(g, "claude", "third").edit(filesConfig).silent()
	})
}

func TestEveryClientsEditIsHeldBackOnce(t *testing.T) {
	t.Parallel()
	g := hookGateway(t, rig.Options{})
	first := hookBegin(g, "claude")
	for _, name := range []string{"claude", "codex", "gemini", "cursor", "kiro"} {
		file := "src/" + name + ".ts"
		first.edit(file)
		second := inWorktree(g, name, name)
		second.edit(file).is("deny", "is in use by", "make it again")
		second.holds()
		second.edit(file).silent()
		second.holds(file)
		relayEqual(t, "mail still waiting", second.now().Waiting, 0)
	}
}

func TestASubagentsParentHearsOfTheFileToo(t *testing.T) {
	t.Parallel()
	g := hookGateway(t, rig.Options{})
	first, second := hookBegin(g, "claude"), inWorktree(g, "claude", "retries")
	first.edit(filesConfig).silent()
	call := second.editing(filesConfig)
	call["agent_id"] = "a1b2"
	second.fire("PreToolUse", call).is("deny", "is in use by")
	second.fire("PreToolUse", call).silent()
	hookLacks(t, second.try("ls").answer().is("", "is in use by").text, "held back")
}

func TestThePolicyTurnsAWarningIntoMore(t *testing.T) {
	t.Parallel()
	begin := func(t *testing.T, setting string) (first, second hookSession) {
		t.Parallel()
		g := hookGateway(t, rig.Options{})
		first, second = hookBegin(g, "claude"), inWorktree(g, "claude", "retries")
		second.Write(".coordigent/policy.yaml", "files_in_use: "+setting+"\n")
		first.edit(filesConfig).silent()
		return first, second
	}
	t.Run("deny", func(t *testing.T) {
		first, second := begin(t, "Deny")
		second.edit(filesConfig).is("deny", first.agent.Name, "refuses the edit")
		second.Run("files", "claim", "--as", second.agent.ID, "src")
		second.edit(filesConfig).is("deny", first.agent.Name, "refuses the edit")
		first.edit(filesConfig).is("", "was refused an edit of")
		relayEqual(t, "what the holder was told", first.notices("In use"), 1)
		first.Run("files", "release", "--as", first.agent.ID, "--all")
		second.edit(filesConfig).silent()
		second.gateway.Kill()
		second.edit("src/new.ts").is("deny", "another agent holds")
	})
	t.Run("ask", func(t *testing.T) {
		first, second := begin(t, "ask")
		for _, verb := range []string{"deny", "approve"} {
			held := second.start("PreToolUse", second.editing(filesConfig))
			card := second.asked()
			relayHas(t, card.Detail+card.Action, first.agent.Name, "+new")
			second.holds()
			second.Run(verb, card.ID)
			held.answer().is(strings.Replace(verb, "approve", "allow", 1))
		}
		hookLacks(t, second.edit(filesConfig).is("", "is in use by").text, "needs a person")
		second.holds(filesConfig)
	})
	t.Run("an approval that comes after the hook has left", func(t *testing.T) {
		_, second := begin(t, "ask")
		second.with("--wait", "300ms").edit(filesConfig).is("deny", "still pending")
		second.Run("approve", second.asked().ID)
		second.edit(filesConfig).is("allow")
		second.holds(filesConfig)
	})
	t.Run("a repository cannot loosen it", func(t *testing.T) {
		_, second := begin(t, "warn")
		setPolicy(second.Shell, "files_in_use: deny\nrules: []\n")
		second.edit(filesConfig).is("deny", "refuses the edit")
		relayHas(t, second.Run("policy", "test", "--path", filesConfig), "If another agent holds the file: deny")
		second.Write(".coordigent/policy.yaml", "files_in_use: block\n")
		second.Fail(1, []string{"policy", "test", "ls"}, "line 1", "warn, ask or deny")
	})
}

func TestAnEditThatDoesNotHappenClaimsNothing(t *testing.T) {
	t.Parallel()
	s := hookBegin(hookGateway(t, rig.Options{}), "claude")
	s.edit("../outside.ts").silent()
	s.edit(".git/info/exclude").silent()
	s.edit("missing.ts").silent()
	s.fire("PostToolUseFailure", s.editing("missing.ts")).silent()
	held := s.start("PreToolUse", s.editing("prod/main.tf"))
	s.Run("deny", s.asked().ID)
	held.answer().is("deny")
	s.holds()

	held = s.start("PreToolUse", s.editing("prod/main.tf"))
	s.Run("approve", s.asked().ID)
	held.answer().is("allow")
	s.holds("prod/main.tf")
}

func TestOfEditsAtOnceAllButOneAreWarned(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		g := hookGateway(t, rig.Options{Store: store})
		var sessions []hookSession
		var runs []hookRun
		for i := range 4 {
			sessions = append(sessions, inWorktree(g, "claude", fmt.Sprint("try", i)))
		}
		for _, s := range sessions {
			runs = append(runs, s.start("PreToolUse", s.editing(filesConfig)))
		}
		warned := 0
		for _, run := range runs {
			if strings.Contains(run.answer().text, "is in use by") {
				warned++
			}
		}
		relayEqual(t, "the sessions warned", warned, 3)
	})
}

func TestFilesAreClaimedByHand(t *testing.T) {
	t.Parallel()
	g := hookGateway(t, rig.Options{})
	g.Run("agent", "create", "db")
	g.Run("agent", "create", "far", "--namespace", "elsewhere")
	g.Write("db/README.md", "")
	below := g.Shell
	below.Dir = filepath.Join(g.Dir, "db")
	relayHas(t, below.Run("files", "claim", "--as", "db", "migrations/*.sql", "../app/[id]", "--note", "renumbering"), "db/migrations/*.sql", "app/[id]")

	s := inWorktree(g, "claude", "retries")
	s.edit("db/migrations/README.md").silent()
	s.edit("app/i/page.tsx").silent()
	s.edit("db/migrations/007.sql").is("deny", "It has claimed `db/migrations/*.sql`", "`renumbering`")
	s.edit("db/migrations/007.sql").silent()
	s.edit("app/[id]/page.tsx").is("deny", "It has claimed `app/[id]`")
	relayHas(t, g.Run("files", "db/migrations/007.sql"), "db/migrations/*.sql", "shop/db", "db/migrations/007.sql", s.agent.Name)
	relayHas(t, g.Run("files", "claim", "--as", "db", "app/**"), "Others hold", "app/i/page.tsx")
	relayEqual(t, "what another namespace sees", len(rig.JSON[[]client.FileClaim](g.Shell, "files", "--as", "far")), 0)
	g.Fail(1, []string{"files", "--as", "far", "--namespace", "shop"}, "its own namespace")

	g.Fail(1, []string{"files", "claim", "src"}, "--as")
	g.Fail(1, []string{"files", "claim", "--as", "db", "ok.go", "../../etc"}, "outside the repository")
	g.Fail(1, []string{"files", "claim", "--as", "db", "{a,b"}, "not closed")
	g.Fail(1, []string{"files", "claim", "--as", "db", "src", "--for", "48h"}, "24h")
	g.Fail(1, []string{"files", "claim", "--as", "db", "src", "--for", "0s"}, "from 1s")
	relayEqual(t, "what is released", g.Run("files", "release", "--as", "db", "app"), "Released app/**\nReleased app/[id]\n")
	relayEqual(t, "a release of nothing", g.Run("files", "release", "--as", "db", "app", "--json"), "[]\n")
	g.Run("agent", "remove", "db")
	hookLacks(t, g.Run("files"), "shop/db")
}

func TestTwoAgentsWithOneJobGetOneNote(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, store rig.Store) {
		const subject = "Possibly the same job"
		g := hookGateway(t, rig.Options{Store: store})
		a, b := hookBegin(g, "claude"), inWorktree(g, "claude", "retries")
		a.fire("UserPromptSubmit", hookFields{"prompt": "my private prompt"})
		a.states("Add retries to the webhook sender")
		b.states("Translate the help pages")
		relayEqual(t, "notes about different jobs", a.notices(subject), 0)
		b.states("webhook sender: adding retry")
		b.states("PAY-142: add retries to the webhook sender")
		for _, s := range []hookSession{a, b} {
			note := s.try("ls").answer().is("", b.agent.Name, "adding retry", a.agent.Name, "Add retries", "task lines are alike")
			hookLacks(t, note.text, "private prompt")
			relayEqual(t, "notes", s.notices(subject), 1)
		}

		inWorktree(g, "codex", "fix/pay-142-backoff").try("ls").answer().is("", b.agent.Name, "both name `PAY-142`")
		a.fire("SessionEnd", nil)
		b.fire("SessionEnd", nil)
		c, d := inWorktree(g, "codex", "one"), inWorktree(g, "codex", "two")
		c.states("Add retries to the webhook sender")
		c.edit("a.go", "b.go", "c.go", "d.go").silent()
		d.edit("a.go", "b.go", "c.go", "d.go").is("deny")
		d.edit("a.go", "b.go").silent()
		d.edit("c.go")
		d.edit("d.go").is("", "most of their files are the same (3)")
		relayEqual(t, "notes", c.notices(subject), 1)
	})
}

func TestNotesOnFilesAndJobsAreMirrored(t *testing.T) {
	t.Parallel()
	g := hookGateway(t, rig.Options{Transports: []rig.Transport{rig.TelegramPolling}, Shared: true, Settings: map[string]string{"COORD_MIRROR": "shop"}})
	a, b := hookBegin(g, "claude"), inWorktree(g, "claude", "retries")
	a.edit(filesConfig)
	b.edit(filesConfig)
	a.states("PAY-142")
	b.states("PAY-142")
	for _, words := range []string{"is in use by", "which you hold", "may have the same job"} {
		relayAwaitIn(g.Chats[0], g.Chats[0].Group, words)
	}
}
