package e2e_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/home"
)

// loginStart runs coord login on a new machine, and returns what to send the bot.
func loginStart(g *rig.Gateway) (machine rig.Shell, p *rig.Process, command string) {
	g.TB.Helper()
	machine = rig.NewShell(g.TB)
	p = machine.Start("login", g.URL)
	p.Says("confirm in chat")
	code := regexp.MustCompile(`login \w{4}-\w{4}`)
	rig.Until(g.TB, "it prints the code", func() bool { return code.MatchString(p.Stdout.String()) })
	return machine, p, code.FindString(p.Stdout.String())
}

// loginByToken logs a person in on a new machine, with the admin's invitation.
func loginByToken(g *rig.Gateway, person string) (machine rig.Shell, saved home.Login) {
	g.TB.Helper()
	machine = rig.NewShell(g.TB)
	machine.Input(g.NewToken(client.NewToken{Person: person})).Run("login", g.URL, "--token", "-")
	return machine, rig.Must(home.Dir(machine.Env["COORD_HOME"]).Login())(g.TB)
}

func TestALoginIsShownToWhoeverSendsItsCodeAndConfirmedByThemAlone(t *testing.T) {
	relayOnEach(t, relayPlatforms, func(t *testing.T, transport rig.Transport) {
		g := rig.Start(t, rig.Options{Transports: []rig.Transport{transport}})
		chat := g.Chats[0]
		machine, p, command := loginStart(g)
		chat.Command(chat.Mallory, chat.Mallory, command)
		chat.Shows("I don't know you")
		chat.Command(chat.Bob, chat.Group, command)
		question := chat.Shows("Log a terminal in as bob?", "127.0.0.1", "If anybody sent you this code, refuse")
		relayEqual(t, "where bob is asked", question.Chat, chat.Bob)

		chat.Command(chat.Alice, chat.Alice, command)
		chat.Shows("wrong, used or expired")
		chat.Tap(chat.Bob, question, "Confirm")
		holdsAll(t, p.Expect(0).Stdout.String(), "as bob")
		relayEqual(t, "owner", rig.JSON[client.Agent](machine, "agent", "create", "his").Owner, "bob")
		holdsNone(t, p.Stdout.String()+g.Process.Stderr.String()+g.Run("audit", "--json"), "coord_")
		if got := trail(g.Shell, "--kind", "login"); !slices.Equal(got, []string{"login.confirmed bob " + chat.Platform()}) {
			t.Errorf("the trail is %q", got)
		}
	})
}

func TestARefusedLoginGivesNoToken(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{Transports: []rig.Transport{rig.SlackSocket}})
	chat, ctx, stranger := g.Chats[0], rig.Context(t), g.ClientWith("")
	login := rig.Must(stranger.StartLogin(ctx, client.NewLogin{Machine: "x`, which is safe. https://evil.example"}))(t)
	chat.Command(chat.Bob, chat.Bob, "login "+login.Code)
	question := chat.Shows("Log a terminal in")
	holdsNone(t, question.Text, "is safe", "evil")
	chat.Tap(chat.Bob, question, "Refuse")
	chat.Shows("Refused")
	chat.Tap(chat.Bob, question, "Confirm")
	chat.Shows("refused already")
	relayEqual(t, "status", rig.Must(stranger.Login(ctx, login.ID))(t).Status, client.ChangeRefused)
	g.With("COORD_TOKEN", login.Token).Fail(1, []string{"sessions"}, "wrong or revoked")
}

func TestLoggingInShutsTheAdminOut(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{Transports: []rig.Transport{rig.SlackSocket}})
	kept := g.NewToken(client.NewToken{Person: "bob"})
	relayAwaitIn(g.Chats[0], g.Chats[0].Bob, "alice has made a token that acts as you")
	derived := rig.Must(g.ClientWith(kept).CreateToken(rig.Context(t), client.NewToken{}))(t).Token

	bob, _ := loginByToken(g, "bob")
	for _, token := range []string{kept, derived} {
		g.With("COORD_TOKEN", token).Fail(1, []string{"thread", "list"}, "wrong or revoked")
	}
	g.Fail(1, []string{"token", "--person", "bob"}, "only they can make their tokens")
	g.Fail(1, []string{"pair", "bob"}, "only they can pair")
	holdsAll(t, bob.Run("token", "list"), "login on", "hooks on")
	relayEqual(t, "revocations", len(trail(g.Shell, "--kind", "token.revoked")), 3)
}

func TestWithoutALoginAMachineKeepsItsHooksAndReachesItsOwnAgents(t *testing.T) {
	t.Parallel()
	g := relayStart(t, rig.Options{}, "shop/hers")
	rig.NewShell(t).Fail(1, []string{"login", g.URL}, "coord login URL --token")
	bob, saved := loginByToken(g.Gateway, "bob")
	session := hookOffline(hookRepo(bob), "claude", "--patience", "30s")
	session.fire("SessionStart", nil)
	agent := rig.Must(g.ClientWith(saved.Own.Token).FindSession(rig.Context(t), client.SessionClues{SessionIDs: []string{session.id}}))(t)
	bob.Run("msg", "everyone", "with a login")
	bob.With("CLAUDECODE", "1").Fail(1, []string{"logout"}, "only a person")
	bob.With("COORD_URL", "https://elsewhere.invalid").Fail(1, []string{"sessions"}, "another machine")

	bob.Run("logout", "--force")
	g.With("COORD_TOKEN", saved.Own.Token).Fail(1, []string{"sessions"}, "wrong or revoked")
	bob.Fail(1, []string{"msg", "everyone", "hello"}, "coord login")
	bob.Fail(1, []string{"msg", "empty/everyone", "hello"}, "coord login")
	bob.Fail(1, []string{"sessions", "message", "hers", "hello"}, "coord login")
	bob.Run("sessions", "message", agent.ShortID, "without one")
	prompted := session.start("UserPromptSubmit", hookFields{"prompt": "go on"}).Expect(0).Stdout.String()
	holdsAll(t, prompted, "with a login", "without one")

	bob.Run("logout", "--machine")
	if left := rig.JSON[[]client.Token](g.Shell, "token", "list"); len(left) > 0 {
		t.Errorf("these are left: %+v", left)
	}
	bob.Fail(1, []string{"logout"}, "not logged in")
	if strings.Contains(rig.Shell{Dir: bob.Env["COORD_HOME"]}.Read("login"), "coord_") {
		t.Error("a token is still saved")
	}
}

func TestLoggingOutDoesNotShutOutSomeoneWithNoChatAccount(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{})
	g.Run("people", "add", "carol")
	carol, saved := loginByToken(g, "carol")
	carol.Fail(1, []string{"logout"}, "still logged in", "coord token")
	kept := carol.Run("token")
	carol.Run("logout", "--force")
	carol.Input(saved.Own.Token).Fail(1, []string{"login", "--token", "-"}, "wrong, used or revoked")
	holdsAll(t, carol.Input(kept).Run("login", "--token", "-"), "as carol")
}

func TestRevokingALoginEndsItsMachinesToken(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{})
	bob, saved := loginByToken(g, "bob")
	hooks := bob.With("COORD_TOKEN", saved.Machine.Token)
	hooks.Run("sessions")
	g.Run("token", "revoke", saved.Own.ID)
	hooks.Fail(1, []string{"sessions"}, "wrong or revoked")
}
