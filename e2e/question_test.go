package e2e_test

import (
	"strings"
	"testing"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

func TestAnAgentAsksAPersonThroughMCP(t *testing.T) {
	mcpEachWay(t, func(_ *testing.T, g mcpTeam) {
		api, chat := g.connect("test", "api"), g.Chats[0]
		wait := api.start("ask_person", mcpArgs{"question": "Which region?", "choices": []string{"eu-west", "us-east"}})
		card := chat.Shows("Question: Which region?")
		chat.Tap(chat.Alice, card, "2. us-east")
		wait().says(`"status":"answered"`, `"answer":"us-east"`, `"answered_by":"alice"`).lacks(`"approved"`)
		chat.Becomes(card, "Answered by alice", "us-east")

		id := mcpValue[struct{ ID string }](api.call("ask_person", mcpArgs{"question": "What name?", "to": []string{"bob"}, "wait_seconds": 0}).says(`"status":"pending"`)).ID
		g.Fail(1, []string{"approve", id, "mine"}, "for bob")
		chat.Reply(chat.Bob, chat.Shows("Question: What name?"), "no idea, try List<User>")
		chat.Shows("Answered: What name?")
		api.inbox().says("approves no action", "Answer: no idea, try List").lacks("is approved")

		wait = api.start("ask_person", mcpArgs{"question": "Why?"})
		chat.Tap(chat.Alice, chat.Shows("Question: Why?"), "Decline to answer")
		wait().says(`"status":"declined"`)
		api.call("ask_person", mcpArgs{"question": "Quick?", "expires": "1s"}).says(`"status":"expired"`, "Do not assume")
		api.call("ask_person", mcpArgs{"question": " "}).fails("blank")
	}, rig.TelegramPolling)
}

func TestAProgramAsksAPersonALongQuestion(t *testing.T) {
	t.Parallel()
	g := gateStart(t, gateOn(rig.SlackSocket))
	chat, ctx := g.Chats[0], rig.Context(t)
	q := client.PersonQuestion{Question: "Which one? " + strings.Repeat("There is much to weigh. ", 20) + "So which?", Key: "which"}
	asked := rig.Must(g.Client().AskPerson(ctx, q))(t)
	chat.Reply(chat.Alice, chat.Shows("Question: Which one?", "So which?"), "the second")
	relayEqual(t, "the answer", rig.Must(g.Client().WaitApproval(ctx, asked.ID, time.Minute, 0))(t).Answer, "the second")
	again := rig.Must(g.Client().AskPerson(ctx, q))(t)
	if again.Answer != "the second" || again.Grant != nil {
		t.Errorf("asking again gives %+v", again)
	}
}

func TestAQuestionParksARunAndItsAnswerResumesIt(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, gateOn(rig.TelegramPolling))
	chat := g.Chats[0]
	infra := newResident(g.Shell, "infra", `echo $$ >pid
[ "$COORDIGENT_MESSAGE_KIND" = decision ] && { grep Answer:; exit; }
mkfifo in
coord mcp <in >out &
exec 3>in
echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"sh","version":"1"}}}' >&3
echo '{"jsonrpc":"2.0","method":"notifications/initialized"}' >&3
echo '{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"ask_person","arguments":{"question":"Which region?"}}}' >&3
until grep -q 'End your turn' out; do sleep 0.05; done`)
	sent := tell(g, client.NewMessage{To: "infra", Text: "deploy it"})
	card := chat.Shows("Question: Which region?")
	g.Process.Says(`"status":"parked"`)
	infra.isGone()

	g.Kill()
	chat.Reply(chat.Alice, card, "eu-west")
	g.Serve()
	threadGets(g, sent.ThreadID, "Answer: eu-west")
}
