package slack

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/standin"
)

func (r *rig) answerWith(answer adapters.Content) {
	r.onEvent(func(adapters.Event) (adapters.Content, error) { return answer, nil })
}

func TestAClickIsTheClickersNotTheAuthors(t *testing.T) {
	t.Parallel()
	r := newRig(t, overHTTP).listen()
	w := r.deliver(pathInteractions, url.Values{"payload": {`{"type":"block_actions","user":{"id":"UANN"},"message":{"user":"U0BOT"},
		"container":{"channel_id":"C1","message_ts":"1700000002.000200","thread_ts":"1700000001.000100"},
		"actions":[{"action_id":"pick_2","value":"agent-7","action_ts":"1700000003.000300"}]}`}}.Encode())
	equal(t, "status", w.Code, http.StatusOK)
	equal(t, "event", next(t, r.events), adapters.Event{
		ID: "tap:UANN:C1:1700000002.000200:1700000003.000300", Kind: adapters.Tap, Chat: "C1", User: "UANN",
		Message: "1700000002.000200", Thread: "1700000001.000100", At: time.UnixMicro(1700000003000300),
		Origin: adapters.Typed, Verb: "pick", Ref: "agent-7",
	})
}

func TestTheAnswerToAClickOnARootShowsInTheChannel(t *testing.T) {
	t.Parallel()
	onBothTransports(t, func(t *testing.T, r *rig) {
		r.listen().answerWith(adapters.Content{Text: richtext.Text("Not yours to decide.")})
		root := r.post(r.channel, card)
		r.reply(root, "hm")
		r.sim.Tap(r.alice, root, "Approve")
		answer := r.await(func(m standin.Message) bool { return m.OnlyFor == r.alice })
		equal(t, "text and thread", [2]string{answer.Text, answer.Thread}, [2]string{"Not yours to decide.", ""})
	})
}

func TestACommandIsAnsweredInItsAckWithWorkingButtons(t *testing.T) {
	t.Parallel()
	onBothTransports(t, func(t *testing.T, r *rig) {
		r.listen().answerWith(card)
		r.sim.Command(r.alice, r.alice, "msg api see a.com && <b>")
		got := next(t, r.events)
		equal(t, "event", got, adapters.Event{
			ID: got.ID, Kind: adapters.Command, Chat: r.alice, Private: true, User: r.alice,
			Origin: adapters.Typed, Text: "msg api see a.com && <b>",
		})
		answer := r.await(func(m standin.Message) bool { return m.OnlyFor == r.alice })
		equal(t, "calls to postEphemeral", r.callsTo("chat.postEphemeral"), 0)

		r.sim.Tap(r.alice, answer, "Deny")
		tap := next(t, r.events)
		equal(t, "tap", [3]string{string(tap.Verb), tap.Ref, string(tap.Message)}, [3]string{"deny", "req-1", ""})
	})
}

func TestAnAnswerTooLargeForAnAckIsPosted(t *testing.T) {
	t.Parallel()
	onBothTransports(t, func(t *testing.T, r *rig) {
		long := strings.Repeat("<", richtext.MaxLen) // six bytes each in JSON
		r.listen().answerWith(adapters.Content{Text: richtext.Text(long)})
		r.sim.Command(r.alice, r.channel, "list")
		equal(t, "text", r.await(func(m standin.Message) bool { return m.OnlyFor == r.alice }).Text, long)
		equal(t, "calls to postEphemeral", r.callsTo("chat.postEphemeral"), 1)
	})
}

func TestAnAnswerGoesToTheDirectChatWhereTheBotIsNotInvited(t *testing.T) {
	t.Parallel()
	r := newRig(t, overSocket).listen()
	r.answerWith(card)
	r.sim.Block(r.channel, true)
	r.sim.Command(r.alice, r.channel, "list")
	r.sim.Tap(r.alice, r.await(func(m standin.Message) bool { return m.Chat == r.channel }), "Approve")
	equal(t, "seen by", r.await(func(m standin.Message) bool { return m.Chat == r.alice }).OnlyFor, r.alice)
}

func TestACommandBetweenTwoPeopleDoesNotRedirectCards(t *testing.T) {
	t.Parallel()
	r := newRig(t, overHTTP).listen()
	r.deliver(pathCommands, url.Values{"user_id": {r.alice}, "channel_id": {"DWITHBOB"}, "trigger_id": {"1.2"}, "text": {"help"}}.Encode())
	equal(t, "chat of the command", next(t, r.events).Chat, r.alice)
	equal(t, "chat of the card", r.post(r.alice, card).Chat, r.alice)
}
