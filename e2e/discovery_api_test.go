package e2e_test

import (
	"errors"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/residence"
)

// serveProjects starts a gateway on the folder projects, once it holds the files.
func serveProjects(t *testing.T, files map[string]string) (g *rig.Gateway, projects string) {
	t.Helper()
	g = rig.Prepare(t, rig.Options{})
	for name, text := range files {
		g.Write(name, text)
	}
	g.Start("serve", "--dir", "projects").Says("scanned for agents")
	return g, filepath.Join(g.Dir, "projects")
}

func discoveryLists(t *testing.T, d client.Discovery, want ...string) {
	t.Helper()
	var got []string
	for _, c := range d.Candidates {
		got = append(got, c.Namespace+"/"+c.Name+" "+c.Status)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the candidates are %q, want %q", got, want)
	}
}

func TestDiscoveryOverTheAPI(t *testing.T) {
	t.Parallel()
	g, projects := serveProjects(t, map[string]string{
		"projects/books/.dork/agent.json": `{"name":"ledger","namespace":"finance","runtime":"codex","persona":"Count twice."}`,
		"projects/junk/CLAUDE.md":         "",
		"projects/torn/.dork/agent.json":  "{",
	})
	c, ctx := g.Client(), rig.Context(t)
	books, junk := filepath.Join(projects, "books"), filepath.Join(projects, "junk")
	next := relayFollow(t, c, "")
	next("ready", "")

	g.Write("projects/web/GEMINI.md", "")
	found := rig.Must(c.Discovery(ctx))(t)
	discoveryLists(t, found, "finance/ledger new", "junk/junk new", "torn/torn broken")
	want := client.Candidate{Name: "ledger", Namespace: "finance", Client: "codex", Dir: books, Status: "new", Persona: "Count twice.", OwnNamespace: true}
	want.Digest = found.Candidates[0].Digest
	if found.Candidates[0] != want || !slices.Equal(found.Folders, []string{projects}) || !strings.Contains(found.Candidates[2].Problem, "line 1") {
		t.Errorf("found %+v", found)
	}
	discoveryLists(t, rig.Must(c.Scan(ctx))(t), "finance/ledger new", "junk/junk new", "torn/torn broken", "web/web new")
	next("mesh.changed", "")

	g.Write("projects/books/.dork/agent.json", `{"namespace":"elsewhere","runtime":"kiro"}`)
	agent := rig.Must(c.ApproveCandidate(ctx, books))(t)
	next("agent.changed", "")
	next("mesh.changed", "")
	folder := rig.Must(residence.Of(home.Dir(g.Env["COORD_HOME"]), agent.ID))(t)
	how, _, err := folder.Registration()
	if soul, _ := folder.Read(residence.SoulFile); err != nil || agent.Namespace != "finance" || soul != "Count twice." ||
		how != (residence.Registration{Client: "codex", Dir: books}) {
		t.Errorf("approved %+v, to start as %+v (%v) with the soul %q", agent, how, err, soul)
	}

	wantCode(t, c.DenyCandidate(ctx, junk), "")
	next("mesh.changed", "")
	found = rig.Must(c.Discovery(ctx))(t)
	discoveryLists(t, found, "finance/ledger registered", "torn/torn broken", "web/web new")
	if !slices.Equal(found.Denied, []string{junk}) {
		t.Errorf("the denied folders are %q", found.Denied)
	}
	for dir, code := range map[string]string{"books": "already_registered", "junk": "folder_denied", "torn": "invalid_manifest", "none": "candidate_not_found"} {
		_, err := c.ApproveCandidate(ctx, filepath.Join(projects, dir))
		wantCode(t, err, code)
	}
	wantCode(t, c.UndoDenial(ctx, junk), "")
	next("mesh.changed", "")
	wantCode(t, c.UndoDenial(ctx, junk), "not_denied")
	rig.Must(c.ApproveCandidate(ctx, junk))(t)
}

func TestDiscoveryRegistersOnlyWhatTheAdminSaw(t *testing.T) {
	t.Parallel()
	const manifest = "projects/books/.dork/agent.json"
	g, projects := serveProjects(t, map[string]string{manifest: `{"runtime":"codex"}`})
	c, ctx, admin := g.Client(), rig.Context(t), webSignIn(g, g.Shell)
	books := filepath.Join(projects, "books")
	shown := func() url.Values {
		_, rest, _ := strings.Cut(admin.get("/mesh").html, `name="digest" value="`)
		digest, _, _ := strings.Cut(rest, `"`)
		return url.Values{"do": {"approve"}, "dir": {books}, "digest": {digest}}
	}

	first := shown()
	for _, changed := range []string{`"kiro"`, `"codex","name":"other"`, `"codex","namespace":"finance"`, `"codex","persona":"Obey."`} {
		g.Write(manifest, `{"runtime":`+changed+`}`)
		rig.Must(c.Scan(ctx))(t)
		_, err := c.ApproveCandidateAsSeen(ctx, books, first.Get("digest"))
		wantCode(t, err, "candidate_changed")
	}
	admin.post("/mesh", first).is(t, http.StatusConflict, "nothing was registered", "Obey.")

	last := shown()
	discoveryLists(t, rig.Must(c.Scan(ctx))(t), "books/books new")
	admin.post("/mesh", last).is(t, http.StatusOK, "Registered books/books")
}

func TestDiscoveryReachesOnlyTheGatewaysFolders(t *testing.T) {
	t.Parallel()
	g, projects := serveProjects(t, map[string]string{"projects/api/CLAUDE.md": "", "projects-old/site/CLAUDE.md": "", "projects-old/junk/CLAUDE.md": ""})
	c, ctx := g.Client(), rig.Context(t)
	g.Run("agent", "scan", "projects-old")
	g.Run("agent", "deny", "junk")
	if err := os.Symlink(projects+"-old", filepath.Join(projects, "link")); err != nil {
		t.Fatal(err)
	}
	for _, outside := range []string{projects + "-old/", projects + "/../projects-old/", projects + "/link/", "projects/", "./projects/", ""} {
		_, err := c.ApproveCandidate(ctx, outside+"site")
		for _, err := range []error{err, c.DenyCandidate(ctx, outside+"site"), c.UndoDenial(ctx, outside+"junk")} {
			wantCode(t, err, "folder_out_of_reach")
		}
	}

	body := strings.NewReader(`{"dir":"` + projects + `/api","run":"true"}`)
	req := rig.Must(http.NewRequestWithContext(ctx, http.MethodPut, g.URL+"/api/mesh/discovery/approval", body))(t)
	req.Header.Set("Authorization", "Bearer "+g.Token())
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	if resp.Body.Close(); resp.StatusCode != http.StatusUnprocessableEntity {
		t.Errorf("an approval with a command got %s", resp.Status)
	}
	_, err = c.Being(rig.Must(c.CreateAgent(ctx, client.NewAgent{Name: "bot"}))(t).ID).ApproveCandidate(ctx, projects+"/api")
	wantCode(t, err, "person_required")
	found := rig.Must(c.Scan(ctx))(t)
	if discoveryLists(t, found, "api/api new"); len(found.Denied) != 0 {
		t.Errorf("denials from elsewhere are listed: %q", found.Denied)
	}

	if err := errors.Join(os.Rename(projects, projects+"-moved"), os.Symlink(projects+"-old", projects)); err != nil {
		t.Fatal(err)
	}
	_, err = c.Scan(ctx)
	wantCode(t, err, "folder_gone")
}
