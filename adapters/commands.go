package adapters

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/coordigent/coordigent/approvals"
	rt "github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/relay"
)

// chatCommand is one verb that people can give the bot.
type chatCommand struct {
	verb, args, does string
	run              func(in *inbound, args string)
	open             bool // strangers may use it
}

func chatCommands() []chatCommand {
	return []chatCommand{
		{verb: "pending", does: "list the requests that wait for you", run: (*inbound).listPending},
		{verb: "approve", args: "ID [NOTE]", does: "approve a request", run: func(in *inbound, args string) { in.decideNamed(true, args) }},
		{verb: "deny", args: "ID [NOTE]", does: "deny a request", run: func(in *inbound, args string) { in.decideNamed(false, args) }},
		{verb: "msg", args: "AGENT|everyone TEXT", does: "write to an agent, privately", run: (*inbound).writeTo},
		{verb: "ask", args: "AGENT QUESTION", does: "get one answer from an agent, which changes nothing for it", run: (*inbound).askAgent},
		{verb: "pause", args: "AGENT|all", does: "stop an agent at once", run: (*inbound).pause},
		{verb: "resume", args: "AGENT|all", does: "let it go on", run: (*inbound).resume},
		{verb: "agents", does: "list the live agents", run: (*inbound).listAgents},
		{verb: "mirror", args: "NAMESPACE|off", does: "show a namespace's threads here (admin)", run: (*inbound).setMirror},
		{verb: "link", args: "CODE", does: "pair this account, with a code from coord pair", run: (*inbound).link, open: true},
		{verb: "login", args: "CODE", does: "log a terminal in, with the code that your own coord login shows", run: (*inbound).login},
		{verb: "help", does: "show this list", run: func(in *inbound, _ string) { in.help() }, open: true},
	}
}

// nextWord splits off the first word and leaves the rest as it was typed.
func nextWord(text string) (word, rest string) {
	text = strings.TrimSpace(text)
	if i := strings.IndexFunc(text, unicode.IsSpace); i >= 0 {
		return text[:i], strings.TrimSpace(text[i:])
	}
	return text, ""
}

func parseCommand(text string) (command chatCommand, args string, ok bool) {
	verb, args := nextWord(text)
	if strings.EqualFold(verb, "coordigent") {
		verb, args = nextWord(args)
	}
	switch verb = strings.ToLower(verb); {
	case verb == "start" && args != "": // how Telegram delivers a pairing link
		verb = "link"
	case verb == "start" || verb == "":
		verb = "help"
	}
	all := chatCommands()
	if i := slices.IndexFunc(all, func(c chatCommand) bool { return c.verb == verb }); i >= 0 {
		return all[i], args, true
	}
	return chatCommand{verb: verb}, args, false
}

// isCommand tells a command from a message that only starts with a slash, such
// as a path, and from an "/approve" that names no request and is a typed reply.
func (in *inbound) isCommand(text string, about binding) bool {
	command, args, ok := parseCommand(text)
	if command.verb == "approve" || command.verb == "deny" {
		word, _ := nextWord(args)
		_, named := approvals.Load(in.tx, approvals.ParseID(word))
		return named || args != "" && about.Request == ""
	}
	ours := strings.HasPrefix(strings.ToLower(text), "coordigent")
	return ok || ours || in.Private && about == binding{} && !strings.ContainsAny(command.verb, "/.")
}

func (in *inbound) runCommand(text string) {
	command, args, ok := parseCommand(text)
	switch {
	case !ok:
		in.say(notice("I have no command %.40q. `%s` lists them.", command.verb, in.Platform.Command("help")), binding{})
	case !command.open && !in.requireKnown("Nothing was done", binding{}):
	case command.args != "" && args == "":
		in.say(notice("Use it like this: `%s`", in.Platform.Command(command.verb+" "+command.args)), binding{})
	default:
		command.run(in, args)
	}
}

func (in *inbound) help() {
	text := rt.Text("I bring you your agents' requests and messages. Reply to one to answer it, or use a command:")
	for _, c := range chatCommands() {
		text = append(text, rt.Line(rt.Mono(in.Platform.Command(strings.TrimSpace(c.verb+" "+c.args))), rt.Plain(" "+c.does)))
	}
	if !in.known {
		text = append(text, notice("I don't know you yet. To pair, have the admin run `coord pair`, and send me the code.").Text[0].Spaced())
	}
	in.say(Content{Text: text}, binding{})
}

func (in *inbound) decideNamed(approve bool, args string) {
	id, note := nextWord(args)
	in.decide(approvals.ParseID(id), approvals.Decision{Approve: approve, Note: note})
}

func (in *inbound) listPending(string) {
	list := approvals.List(in.tx, in.caller, approvals.Pending, relay.Page{Limit: 200}).Items
	list = slices.DeleteFunc(list, func(r approvals.Request) bool { return !r.Awaits(in.caller.Person.ID) })
	if len(list) == 0 {
		in.sayPrivately(notice("Nothing is waiting for you."))
		return
	}
	in.sayPrivately(choice("Waiting for you:", list))
}

func (in *inbound) listAgents(string) {
	list := relay.Agents(in.tx, relay.AgentFilter{}, relay.Page{Limit: 200})
	if len(list.Items) == 0 {
		in.sayPrivately(notice("There are no live agents. `coord agent create NAME` makes one."))
		return
	}
	slices.SortFunc(list.Items, func(a, b relay.Agent) int { return strings.Compare(a.Party().String(), b.Party().String()) })
	var lines []string
	for _, agent := range list.Items {
		text := fmt.Sprintf("%s  %s  %s's", relay.ShortID(in.tx, agent.ID), agent.Party(), agent.Owner.Name)
		if n := relay.WaitingCount(in.tx, agent.Party()); n > 0 && agent.Party().OpenTo(in.caller) {
			text += fmt.Sprintf("  ✉ %d waiting", n)
		}
		lines = append(lines, text)
	}
	all := strings.Join(lines, "\n")
	text := rt.Doc{rt.Pre(rt.Cut(all, rt.MaxLen-100))}
	if list.Next != "" || text.String() != all {
		text = append(text, rt.Line(rt.Plain("There are more: "), rt.Mono("coord agent list"), rt.Plain(" shows all.")))
	}
	in.sayPrivately(Content{Text: text})
}
