package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/handoff"
)

// call is one call of a tool, and its result so far.
type call struct {
	server

	self    agent
	result  mcp.CallToolResult
	receipt receipt
	hasTurn bool
	hasMail bool // the inbox has been read for this result
	// decided is the thread of the request whose outcome the result holds.
	decided string
}

// answer runs a tool as the calling agent. A failure is the tool's result and not
// the protocol's, so that the model reads it.
func (s server) answer(ctx context.Context, req *mcp.CallToolRequest, run func(*call) error) *mcp.CallToolResult {
	c := &call{server: s}
	var err error
	if c.self, err = s.link.agent(ctx, req); err != nil {
		c.fail(err)
		return &c.result
	}
	c.receipt = receipt{wanted: ctx, self: c.self}
	if err = run(c); err != nil {
		c.fail(err)
	}
	if s.link.clientName(req) == kiro && !c.hasMail && !errors.Is(err, client.ErrUnavailable) {
		_ = c.handMail(ctx) // the tool's own result matters more, and the mail goes on waiting
	}
	s.link.expect(req, c.receipt)
	return &c.result
}

func (c *call) say(text string) {
	c.result.Content = append(c.result.Content, &mcp.TextContent{Text: text})
}

// show adds a value to the result as JSON, whose quoting keeps what others wrote
// from passing for anything else. It is not also given as structured content,
// which some clients show in place of the text, and so of any mail.
func (c *call) show(value any) error {
	data, err := json.Marshal(value)
	if err == nil {
		c.say(string(data))
	}
	return err
}

func (c *call) fail(err error) {
	text := err.Error()
	if _, refused := errors.AsType[*client.Error](err); !refused && errors.Is(err, client.ErrUnavailable) {
		text += ". Ask your user to start it with `coord serve`, or to set COORD_URL to where it runs"
	}
	c.result.IsError = true
	c.say(handoff.Quote(text))
}

// takeTurn waits until no other result is on its way to the agent with mail that
// is not yet recorded as delivered. The turn ends with ctx, which the SDK ends
// once the result is written.
func (c *call) takeTurn(ctx context.Context) (err error) {
	if !c.hasTurn {
		err = c.turns.take(ctx, c.self.ID)
		c.hasTurn = err == nil
	}
	return err
}

// handMail adds the waiting mail to the result, less what the result has already.
func (c *call) handMail(ctx context.Context) error {
	c.hasMail = true
	if err := c.takeTurn(ctx); err != nil {
		return err
	}
	mail, err := c.self.gateway.Mail(ctx)
	if err != nil {
		return err
	}
	mail.Messages = slices.DeleteFunc(mail.Messages, func(m client.Message) bool {
		return slices.Contains(c.receipt.messages, m.MessageID) || m.Kind == "decision" && m.ThreadID == c.decided
	})
	c.hand(mail)
	return nil
}

func (c *call) hand(mail client.Mail) {
	for _, m := range mail.Messages {
		c.receipt.messages = append(c.receipt.messages, m.MessageID)
	}
	if text := handoff.Frame(mail, time.Now()); text != "" {
		c.say(text)
	}
}

// awaits reports whether the agent has yet to pick a message up.
func (c *call) awaits(m client.Message) bool {
	return slices.ContainsFunc(m.To, func(to client.Recipient) bool { return to.ID == c.self.ID && to.DeliveredAt.IsZero() })
}
