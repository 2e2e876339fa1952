package e2e_test

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/creack/pty"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

// escapes holds CSI, OSC, their C1 forms, a carriage return, a backspace, DEL and
// two changes of direction.
const escapes = "\x1b[2J\x1b]2;x\a\u009b2J\u009d2;x\u009c\rx\b\x7f\u202ex\u2066x"

// planted is the text of a field, by which it can be found again.
func planted(field string) string { return field + escapes }

func obeysNothing(t *testing.T, what, output string) {
	t.Helper()
	for line := range strings.Lines(strings.ReplaceAll(output, "\r\n", "\n")) {
		if strings.ContainsFunc(line, func(r rune) bool {
			return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control)
		}) {
			t.Errorf("%q lets an escape through: %q", what, line)
		}
	}
}

// onTerminal runs coord with a terminal for its output, and returns what that got.
func onTerminal(s rig.Shell, args ...string) string {
	s.TB.Helper()
	master, terminal, err := pty.Open()
	if err != nil {
		s.TB.Fatal(err)
	}
	defer master.Close()
	cmd := s.Command(rig.Binary, args...)
	cmd.Stdout, cmd.Stderr = terminal, terminal
	err = cmd.Start()
	terminal.Close()
	if err != nil {
		s.TB.Fatal(err)
	}
	var got bytes.Buffer
	_, _ = io.Copy(&got, master) // Linux ends it with an error
	_ = cmd.Wait()
	return got.String()
}

func TestNoCommandObeysEscapes(t *testing.T) {
	t.Parallel()
	g := gateStart(t, rig.Options{}, "shop/api", "shop/web")
	hookRepo(g.Shell)
	setPolicy(g.Shell, `rules: [{command: shutdown, action: deny, reason: "reason\e[2J\x9b\r\u202e"}]`)
	ctx, alice := rig.Context(t), g.Client()
	session := hookBegin(g.Gateway, "claude")
	agent := alice.Being(session.agent.ID)

	rig.Must(agent.SetTask(ctx, planted("line")))(t)
	rig.Must(alice.SetCheckout(ctx, "web", client.Checkout{Branch: planted("branch"), Remote: planted("remote")}))(t)
	rig.Must(alice.CreateAgent(ctx, client.NewAgent{Name: "odd", Dir: "/" + planted("folder"), Client: planted("client")}))(t)
	rig.Must(agent.ClaimFiles(ctx, client.NewFileClaim{Paths: []string{"path\u202ex"}, Note: planted("claim")}))(t)
	rig.Must(alice.CreateTask(ctx, client.NewTask{
		Name: "nightly", Target: "api", DisplayName: planted("display"), Description: planted("description"), Prompt: planted("prompt"),
	}))(t)
	sent := rig.Must(agent.Send(ctx, client.NewMessage{To: "owner", Subject: planted("subject"), Text: planted("text")}))(t)
	request := func() string {
		return rig.Must(agent.RequestApproval(ctx, client.ApprovalRequest{
			Title: planted("title"), Detail: planted("detail"),
			Scope: client.Scope{
				Action: planted("action"), Dir: "/" + planted("folder"),
				Scripts: []client.Script{{Path: planted("script"), SHA256: strings.Repeat("0", 64)}},
			},
		}))(t).ID
	}
	pending, denied := request(), request()
	question := rig.Must(agent.AskPerson(ctx, client.PersonQuestion{Question: planted("question"), Choices: []string{planted("choice"), "no"}}))(t).ID
	obeysNothing(t, "deny", g.Run("deny", denied, planted("note")))
	g.Write("found/"+planted("project")+"/CLAUDE.md", planted("readme"))

	// Each command must show the fields that follow it, or it has proved nothing.
	for _, c := range [][2]string{
		{"", "title action line branch text"},
		{"sessions", "line branch"},
		{"agent list", "line branch"},
		{"agent show " + session.agent.ID, "line"},
		{"agent show web", "branch remote"},
		{"agent show odd", "folder"},
		{"agent scan found", "project"},
		{"files", "path claim"},
		{"approval list", "title question"},
		{"approval show " + pending, "title detail action folder script"},
		{"approval show " + denied, "note"},
		{"approval show " + question, "question choice"},
		{"approval wait " + denied, "note"},
		{"message inbox", "subject"},
		{"message show " + sent.MessageID, "subject text"},
		{"thread list", "subject"},
		{"thread show " + sent.ThreadID, "subject text"},
		{"task list", ""},
		{"task show nightly", "description prompt"},
		{"audit", "title"},
		{"policy test shutdown", "reason"},
		{"statusline", "question"},
		{"doctor", ""},
	} {
		for _, flag := range []string{"", " --json"} {
			output := onTerminal(g.Input(session.payload("Status", nil)), strings.Fields(c[0]+flag)...)
			obeysNothing(t, c[0]+flag, output)
			for field := range strings.FieldsSeq(c[1]) {
				if !strings.Contains(output, field+"‹U+") && !strings.Contains(output, field+`\u`) {
					t.Errorf("%q does not show the %s: %s", c[0]+flag, field, output)
				}
			}
		}
	}

	// Go's %#q leaves the second as it is.
	for _, bad := range []string{planted("bad"), "bad\u009b2J\u202e"} {
		for _, args := range [][]string{
			{bad}, {"--" + bad}, {"help", bad}, {"agent", bad}, {"agent", "show", bad}, {"agent", "create", bad}, {"agent", "scan", bad},
			{"approve", bad}, {"msg", bad, "hi"}, {"thread", "show", bad}, {"task", "show", bad}, {"files", bad}, {"people", "add", bad},
			{"access", "allow", bad, bad}, {"policy", "test", bad}, {"gate", "--", bad}, {"restore", bad}, {"hook", bad}, {"init", bad},
		} {
			for _, args := range [][]string{args, slices.Concat([]string{"--json"}, args)} {
				obeysNothing(t, strings.Join(args, " "), onTerminal(g.Shell, args...))
			}
		}
	}

	waiter := g.park("--title", planted("title"))
	g.Run("deny", waiter.id, planted("note"))
	obeysNothing(t, "gate", waiter.Expect(77, "note‹U+").Stderr.String())

	for _, line := range []string{planted("shutdown "), "ls"} {
		rig.Must(alice.Send(ctx, client.NewMessage{To: session.agent.ID, Text: planted("text")}))(t)
		for _, event := range []string{"PreToolUse", "PostToolUse"} {
			obeysNothing(t, "hook", onTerminal(g.Input(session.payload(event, session.command(line))), session.args()...))
		}
	}
	obeysNothing(t, "serve", g.Process.Stderr.String())
}
