package cli

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
)

func (a *app) messageCommand() *cobra.Command {
	return a.withAs(group("message", "Send and read messages",
		a.messageSendCommand(),
		a.messageInboxCommand(),
		&cobra.Command{
			Use: "show ID", Short: "Show a message, and who has it", Example: "coord message show MESSAGE_ID", Args: takes(1, 1),
			RunE: a.calling(func(ctx context.Context, c *client.Client, args []string) error {
				m, err := c.Message(ctx, args[0])
				if err != nil {
					return err
				}
				if err := a.result(m, func() {
					a.fields("Message", m.MessageID, "Thread", m.ThreadID, "Subject", m.Subject, "Reply to", m.ReplyTo, "Refused", m.Refusal)
					a.printMessage(m)
				}); err != nil {
					return err
				}
				return a.markRead(ctx, c, m)
			}),
		},
		&cobra.Command{
			Use: "dead", Short: "List your agents' messages that the hop budget refused", Args: takes(0, 0),
			RunE: a.calling(func(ctx context.Context, c *client.Client, _ []string) error {
				list, err := collect(100, func(p client.Page) (client.List[client.Message], error) { return c.DeadLetters(ctx, p) })
				if err != nil {
					return err
				}
				return a.result(list, func() {
					table(a, list, "there are no dead letters", "MESSAGE\tSENT\tFROM\tTO\tTEXT", func(m client.Message) []string {
						return []string{m.MessageID, clock(m.SentAt), sender(m.Stub), recipients(m, false), m.Text}
					})
				})
			}),
		},
	))
}

func (a *app) messageInboxCommand() *cobra.Command {
	var (
		waiting bool
		page    client.Page
	)
	cmd := &cobra.Command{
		Use: "inbox", Short: "List the latest messages, without their text", Example: "coord message inbox --as finance", Args: takes(0, 0),
		RunE: a.calling(func(ctx context.Context, c *client.Client, _ []string) error {
			if page.Limit < 1 || page.Limit > 1000 {
				return usagef("--limit must be from 1 to 1000; --cursor leads to earlier messages")
			}
			inbox, err := c.Inbox(ctx, "me", waiting, page)
			if err != nil {
				return err
			}
			return a.resultForAgents(inbox, func() {
				table(a, inbox.Messages, "the inbox is empty", "SENT\tSTATUS\tFROM\tTHREAD\tSUBJECT", func(s client.Stub) []string {
					return []string{clock(s.SentAt), s.Status, sender(s), s.ThreadID, s.Subject}
				})
				if len(inbox.Messages) > 0 {
					a.say("%s", inbox.Note)
				}
			})
		}),
	}
	cmd.Flags().BoolVar(&waiting, "waiting", false, "only those not yet delivered")
	cmd.Flags().IntVar(&page.Limit, "limit", 100, "the most to list, up to 1000")
	cmd.Flags().StringVar(&page.Cursor, "cursor", "", "list those before this \"next\" of an earlier answer")
	return cmd
}

// markRead records that the caller has the messages just printed. An owner who
// looks with --as leaves them waiting for the agent.
func (a *app) markRead(ctx context.Context, c *client.Client, messages ...client.Message) error {
	if a.as != "" {
		return nil
	}
	var ids []string
	for _, m := range messages {
		if m.Status == "queued" || m.Status == "expired" {
			ids = append(ids, m.MessageID)
		}
	}
	for some := range slices.Chunk(ids, 500) {
		if _, err := c.MarkDelivered(ctx, "me", some...); err != nil {
			return err
		}
	}
	return nil
}

// printMessage indents the text, so that none of it can pass for a heading.
func (a *app) printMessage(m client.Message) {
	heading := clock(m.SentAt) + "  " + sender(m.Stub)
	if len(m.To) > 0 {
		heading += " → " + recipients(m, true)
	}
	if m.Status == "expired" {
		heading += fmt.Sprintf("  [%s old]", span(time.Since(m.SentAt)))
	}
	a.print("\n%s\n    %s", heading, strings.ReplaceAll(m.Text, "\n", "\n    "))
}

// sender gives an agent its namespace, so that none can pass for a person of its name.
func sender(s client.Stub) string { return path.Join(s.FromNamespace, s.From) }

func recipients(m client.Message, withStatus bool) string {
	list := make([]string, len(m.To))
	for i, to := range m.To {
		if list[i] = to.Name; withStatus {
			list[i] += " (" + to.Status + ")"
		}
	}
	return strings.Join(list, ", ")
}
