package telegram

import "context"

type menuItem struct {
	Command     string `json:"command"`
	Description string `json:"description"`
}

var menu = []menuItem{
	{"pending", "List the requests that await a decision"},
	{"approve", "Approve a request: ID [NOTE]"},
	{"deny", "Deny a request: ID [NOTE]"},
	{"msg", "Write to an agent: AGENT TEXT"},
	{"ask", "Get one answer from an agent: AGENT QUESTION"},
	{"pause", "Stop an agent at once: AGENT or all"},
	{"resume", "Let it go on: AGENT or all"},
	{"agents", "List the agents"},
	{"mirror", "Show a namespace's threads here: NAMESPACE or off"},
	{"link", "Pair this account: CODE"},
	{"login", "Log your terminal in: CODE"},
	{"help", "Show what the bot can do"},
}

// setMenu lists the commands in Telegram's own menu. They work without it.
func (b *Bot) setMenu(ctx context.Context) {
	params := struct {
		Commands []menuItem `json:"commands"`
	}{menu}
	if err := b.api.call(ctx, request{method: "setMyCommands", params: params}, nil); err != nil {
		b.log.Debug("the command menu was not set", "cause", err)
	}
}
