package mcpserver

import (
	"context"
	"reflect"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The tools with dotted names.
const (
	sendTool  = "coordigent.message.send"
	inboxTool = "coordigent.message.inbox"
)

// tool adds one tool to a server.
type tool func(*mcp.Server, server)

// effect is what a tool does to the world, as a hint to the client.
type effect bool

const (
	reads  effect = true
	writes effect = false
)

// tools is made on first use: every run of coord, hooks included, would pay for
// its schemas otherwise.
var tools = sync.OnceValue(func() []tool {
	return []tool{
		define(sendTool, writes, quickSend,
			`Send a short message to another agent, to every agent in your project, or to your owner. `+
				`Use it when your work affects theirs, such as "I am changing the users table". `+
				`It returns once the message is queued; an answer comes to your inbox.`),
		define(inboxTool, reads, inbox,
			`Pick up your waiting messages and decisions: the oldest three, with a count of the rest. `+
				`Call it between pieces of work and before you finish, and again while it says that more are waiting. `+
				`Each is handed over once; thread_show shows it again.`),
		define("message_send", writes, threadSend,
			`Start a conversation with an agent or a person, or answer in one. To answer, give the thread and leave out "to". `+
				`Say enough for a reader who lacks your context. A chain of agents' messages has a small budget, so send no bare acknowledgements.`),
		define("relay_send", writes, relaySend,
			`Send a message to a relay subject, such as relay.agent.backend.<id>; agent_list gives each agent's. `+
				`Use it to say where the answer should go, or to limit how far the message may be passed on. Otherwise prefer message_send.`),
		define("ask_agent", reads, askAgent,
			`Put one question to another agent or a project, and get its answer as text. Use it for what they know and you do not. `+
				`They are started afresh for it and only read, so it cannot get anything done: send a message for that.`),
		define("thread_show", reads, threadShow,
			`Read a conversation that you are part of, oldest message first. Use it for the context of a message before you answer.`),
		define("agent_list", reads, agentList,
			`List the live agents: their names, projects, owners and what each is working on. `+
				`Use it to find whom to write to, and before you begin work that another may be doing.`),
		define("task_set", writes, taskSet,
			`Say in one line what you are working on, for people and other agents to see. Call it when you begin a new piece of work.`),
		define("files_list", reads, filesList,
			`List the files that agents of your project are changing, with who holds each and why. Use it before you plan a wide change.`),
		define("files_claim", writes, filesClaim,
			`Say that you are about to change some files, so that other agents are warned before they edit them. It is no lock. `+
				`Your edits claim their files by themselves; use this ahead of a wide change, or for one that you make through the shell.`),
		define("files_release", writes, filesRelease,
			`Give up your claims on files that you are done with, so that others are no longer warned of them or kept from them.`),
		define("approval_request", writes, approvalRequest,
			`Ask a person, in their chat, to approve a step before you take it. Use it for what is hard to undo or beyond your brief. `+
				`If the step is a shell command, give it as "command": the approval then covers one run of exactly that. `+
				`It waits a while for the answer. Go ahead only on status "approved". `+
				`On "pending", call approval_wait or do other work; do not ask again.`),
		define("ask_person", writes, askPerson,
			`Put a question to a person in their chat, with choices as buttons or for a free answer. Use it for what only they know or can choose. `+
				`It waits a while for the answer; on "pending", call approval_wait or do other work. `+
				`An answer is not an approval: for permission to act, use approval_request.`),
		define("approval_wait", reads, approvalWait,
			`Wait for the outcome of a request, or of a question to a person, that is still pending. People can take hours: call it as often as you need, `+
				`or do other work until the decision comes to your inbox.`),
		define("approval_cancel", writes, approvalCancel,
			`Withdraw a pending request of yours that is no longer needed, so that nobody spends time on it.`),
	}
})

// define makes a tool whose arguments are the fields of In.
func define[In any](name string, e effect, run func(context.Context, *call, In) error, description string) tool {
	t := &mcp.Tool{
		Name: name, Description: description, InputSchema: schemaOf[In](),
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: e == reads, DestructiveHint: new(false), OpenWorldHint: new(false)},
	}
	return func(sdk *mcp.Server, s server) {
		mcp.AddTool(sdk, t, func(ctx context.Context, req *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
			return s.answer(ctx, req, func(c *call) error { return run(ctx, c, in) }), nil, nil
		})
	}
}

// schemaOf describes arguments with one type to a field, since not every model's
// API takes a list of types.
func schemaOf[In any]() *jsonschema.Schema {
	schema, err := jsonschema.For[In](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[[]string](): {Type: "array", Items: &jsonschema.Schema{Type: "string"}},
		reflect.TypeFor[content]():  {AnyOf: []*jsonschema.Schema{{Type: "string"}, {Type: "object"}}},
		reflect.TypeFor[seconds]():  {Type: "integer", Minimum: new(0.0)},
		reflect.TypeFor[count]():    {Type: "integer", Minimum: new(1.0)},
	}})
	if err != nil {
		panic(err) // a mistake in In, which any test finds
	}
	for _, field := range schema.Properties {
		if len(field.Types) == 2 && field.Types[0] == "null" {
			field.Type, field.Types = field.Types[1], nil
		}
	}
	return schema
}

// count is a number of things, from 1 up. It is 0 if it was left out.
type count int
