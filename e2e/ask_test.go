package e2e_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/standin"
)

func TestAskIsAnsweredWhileTheTargetIsBusy(t *testing.T) {
	t.Parallel()
	for _, store := range rig.Stores {
		t.Run(string(store), func(t *testing.T) {
			t.Parallel()
			g := rig.Start(t, rig.Options{Store: store, Transports: []rig.Transport{rig.TelegramPolling}})
			api := newResident(g.Shell, "api", `[ "$COORDIGENT_MESSAGE_KIND" = question ] && { cat >question; echo "port 8080"; exit; }; `+worksForEver, "--namespace", "backend")
			api.files.Write("soul.md", "You look after the API.")
			tell(g, client.NewMessage{To: "api", Text: "a private plan"})
			api.pid()
			session := liveSession(g, client.SessionEvent{Type: client.SessionPrompt, Dir: api.folder.Dir})

			if out := g.Run("ask", "api", "which", "port?"); out != "port 8080\n" {
				t.Errorf("ask printed %q", out)
			}
			holdsAll(t, api.folder.Read("question"), "You look after the API.", "which port?")
			holdsNone(t, api.folder.Read("question"), "a private plan")
			first, second := rig.JSON[client.Answer](g.Shell, "ask", "project/backend", "x"), rig.JSON[client.Answer](g.Shell, "ask", "project/API", "x")
			if first.From != "backend/api" || second.Reply != "port 8080" || first.ThreadID == second.ThreadID {
				t.Errorf("the answers are %+v and %+v", first, second)
			}
			if mail := rig.Must(g.Client().Being(session).Mail(rig.Context(t)))(t); len(mail.Messages) > 0 {
				t.Errorf("the live session got %+v", mail.Messages)
			}

			chat := g.Chats[0]
			g.Run("agent", "share", "api", "bob")
			chat.Say(standin.Say{User: chat.Bob, Chat: chat.Group, Text: "/ask api which port?"})
			if answer := chat.Shows("port 8080"); answer.Chat != chat.Bob {
				t.Errorf("the first answer in chat went to %s, and not to the one who asked there", answer.Chat)
			}
		})
	}
}

func TestAskSaysWhyThereIsNoAnswer(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{})
	g.Fail(1, []string{"ask", "helth", "x"}, "coord agent create")
	newResident(g.Shell, "health", `echo broken >&2; exit 4`)
	newResident(g.Shell, "mute", `true`)
	slow := newResident(g.Shell, "slow", worksForEver)
	g.Run("agent", "create", "mailbox")

	g.Fail(1, []string{"ask", "helth", "x"}, "the nearest are default/health")
	g.Fail(1, []string{"ask", "project/nowhere", "x"}, "the nearest are")
	g.Fail(1, []string{"ask", "project/default", "x"}, "could mean")
	g.Fail(1, []string{"ask", "mailbox", "x"}, "nothing can start")
	g.Fail(1, []string{"ask", "health", "x"}, "exit status 4", "broken")
	g.Fail(1, []string{"ask", "mute", "x"}, "without a word")
	g.Fail(1, []string{"ask", "health", strings.Repeat("x", 2049)}, "2048")

	asking := g.Start("ask", "slow", "x")
	slow.pid()
	asking.Kill()
	slow.isGone()
}

func TestACycleOfQuestionsEndsAtTheHopLimit(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{Settings: map[string]string{"COORD_MAX_RUNS": "1"}})
	newResident(g.Shell, "ping", `echo ping; coord ask pong again 2>&1 || true`)
	newResident(g.Shell, "pong", `echo pong; coord ask ping again 2>&1 || true`, "--namespace", "other")
	holdsAll(t, g.Run("ask", "ping", "go"), "ping\npong\nping\npong\nping\npong\ncoord: ", "hop 6", "the limit is 5")
}

func TestAQuestionCanChangeNothingAndSeesNoMail(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{})
	newResident(g.Shell, "api", `for try in "msg owner hello" "message inbox" "thread list" "gate -- touch ran"; do coord $try 2>&1 || true; done`)
	if out := g.Run("ask", "api", "x"); strings.Count(out, "only answers a question") != 4 {
		t.Errorf("the run was told:\n%s", out)
	}
}

func TestWhoMayAskAcrossNamespaces(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{})
	newResident(g.Shell, "health", `echo fine`, "--namespace", "life")
	bob := g.With("COORD_TOKEN", g.NewToken(client.NewToken{Person: "bob"}))
	g.Run("agent", "create", "mine", "--namespace", "work")
	bob.Run("agent", "create", "his", "--namespace", "team")

	g.Run("ask", "--as", "mine", "health", "x")
	g.Run("access", "deny", "work", "life")
	g.Fail(1, []string{"ask", "--as", "mine", "health", "x"}, "may not ask")

	bob.Fail(1, []string{"ask", "--as", "his", "health", "x"}, "coord access allow --ask-only team life")
	g.Run("access", "allow", "--ask-only", "team", "life")
	answer := rig.JSON[client.Answer](bob, "ask", "--as", "his", "health", "x")
	holdsAll(t, bob.Run("thread", "show", answer.ThreadID), "fine")
	holdsNone(t, bob.Run("message", "inbox", "--as", "his"), answer.ThreadID)
	bob.Fail(1, []string{"message", "send", "--as", "his", "--to", "health", "--text", "do it"}, "coord access allow team life")
}

func TestAnExpertIsGivenTheRightSectionAndItsGoals(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{})
	for i := range 199 {
		g.Write(fmt.Sprintf("notes/day-%d.md", i), fmt.Sprintf("# Day %d\n\nSlept well and walked %d steps.\n\n## Meals\n\nThe usual.\n", i, 4000+i))
	}
	g.Write("notes/labs/blood.md", "# Blood work\n\n## Lipids\n\nAll in range.\n\n## Iron\n\nFerritin was low in March; supplements until June.\n")
	health := rig.JSON[client.Agent](g.Shell, "agent", "create", "health", "--run", "cat", "--knowledge", "notes")
	rig.Shell{TB: t, Dir: g.Env["COORD_HOME"]}.Write("agents/"+health.ID+"/goal.md", "Run a marathon.")

	prompt := g.Run("ask", "health", "How long should I take the supplement for my ferritin?")
	holdsAll(t, prompt, `file="labs/blood.md"`, "Iron", "supplements until June", "Run a marathon.")
	holdsNone(t, prompt, "All in range")
}

func TestAGoProgramIsAnAgentThatParks(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{})
	c := g.Client()
	g.Run("agent", "create", "ceo")
	early := tell(g, client.NewMessage{To: "ceo", Text: "hire"})

	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() {
		served <- c.Serve(ctx, "ceo", func(ctx context.Context, a client.Assignment) (string, error) {
			switch {
			case a.Message.Text == "crash":
				panic("on purpose")
			case a.Question:
				return strings.ToUpper(a.Message.Text), nil
			case a.Resumes != "":
				outcome, err := a.Client.Approval(ctx, a.Resumes)
				return "it was " + string(outcome.Status), err
			}
			_, err := a.Client.RequestApproval(ctx, client.ApprovalRequest{Title: "Hire"})
			return "", err
		})
	}()
	var pending []client.Approval
	rig.Until(t, "it asks", func() bool {
		pending = rig.JSON[[]client.Approval](g.Shell, "approval", "list")
		return len(pending) == 1
	})
	if answer := rig.Must(c.Ask(rig.Context(t), "ceo", "why"))(t); answer.Reply != "WHY" {
		t.Errorf("the answer is %+v", answer)
	}
	_, err := c.Ask(rig.Context(t), "ceo", "crash")
	if refusal, ok := errors.AsType[*client.Error](err); !ok || refusal.Code != "no_answer" {
		t.Errorf("a handler's crash gave %v", err)
	}
	g.Run("approve", pending[0].ID)
	threadGets(g, early.ThreadID, "it was approved")
	if stop(); <-served != nil {
		t.Error("Serve did not end cleanly")
	}
}
