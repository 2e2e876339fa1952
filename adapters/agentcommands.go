package adapters

import "github.com/coordigent/coordigent/internal/runs"

// askAgent handles "ask AGENT QUESTION". The answer comes to the private chat.
func (in *inbound) askAgent(args string) {
	target, text := nextWord(args)
	if text == "" {
		in.say(notice("Use it like this: `%s`", in.Platform.Command("ask AGENT QUESTION")), binding{})
		return
	}
	_, question, err := in.hub.Runs.Ask(in.tx, in.caller, runs.Question{Target: target, Text: text})
	if err != nil {
		in.refuse(err, binding{})
		return
	}
	putSeat(in.tx, question.Thread, in.caller.Person.ID, seat{Chat: in.chat(in.User), Private: true})
	in.say(notice("Asked %s. The answer will come in your private chat with me.", question.Recipients()), binding{})
}

func (in *inbound) pause(address string) {
	if whom, err := in.hub.Relay.Pause(in.tx, in.caller, address); err != nil {
		in.refuse(err, binding{})
	} else {
		in.say(notice("Paused %s: runs are ended, and tool calls refused until `%s`.", whom, in.Platform.Command("resume")), binding{})
	}
}

func (in *inbound) resume(address string) {
	if whom, err := in.hub.Relay.Resume(in.tx, in.caller, address); err != nil {
		in.refuse(err, binding{})
	} else {
		in.say(notice("Resumed %s.", whom), binding{})
	}
}
