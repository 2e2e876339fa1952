package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/repo"
	"github.com/coordigent/coordigent/internal/textfile"
)

const recipientHelp = agentHelp + `

"everyone" is each live agent of your namespace: for a person, that of the
repository you are in. NAMESPACE/everyone is another's. An agent reaches its
person as "owner". TEXT is Markdown, and "-" reads it from stdin.

After "coord logout", you can write only to one agent of your own.`

func (a *app) msgCommand() *cobra.Command {
	return a.quickMessageCommand("msg AGENT|everyone TEXT", `coord msg 3f2a "rebase before you push"`)
}

func (a *app) sessionsCommand() *cobra.Command {
	cmd := a.agentListCommand("sessions", "List the live agents, and the mail that waits for them", "coord sessions")
	cmd.AddCommand(a.quickMessageCommand("message AGENT TEXT", `coord sessions message 3f2a "rebase before you push"`))
	return cmd
}

func (a *app) quickMessageCommand(use, example string) *cobra.Command {
	run := a.calling(func(ctx context.Context, c *client.Client, args []string) error {
		sent, err := a.send(ctx, c, client.NewMessage{To: args[0], Text: strings.Join(args[1:], " ")})
		if err != nil {
			return err
		}
		return a.result(sent, func() { a.printSent(sent) })
	})
	return a.withAs(&cobra.Command{
		Use: use, Short: "Send a quick message", Long: "Send a quick message, on a new thread." + recipientHelp, Example: example,
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			args, err := parseAroundText(cmd, args)
			if err != nil {
				return usageError{flagMistake(cmd, err)}
			}
			if cmd.Flags().Changed("help") {
				return cmd.Help()
			}
			if err := takes(2, -1)(cmd, args); err != nil {
				return usagef("%v", err)
			}
			return run(cmd, args)
		},
	})
}

// parseAroundText parses a command's flags and returns its other arguments. No
// flag's name holds a space, so a Markdown list such as "- one" is text.
func parseAroundText(cmd *cobra.Command, args []string) ([]string, error) {
	const guard = "\x00" // which no argument can hold
	args = slices.Clone(args)
	for i, arg := range args {
		if name, _, _ := strings.Cut(arg, "="); strings.HasPrefix(name, "-") && strings.ContainsFunc(name, unicode.IsSpace) {
			args[i] = guard + arg
		}
	}
	err := cmd.Flags().Parse(args)
	args = cmd.Flags().Args()
	for i, arg := range args {
		args[i] = strings.TrimPrefix(arg, guard)
	}
	return args, err
}

func (a *app) messageSendCommand() *cobra.Command {
	var m client.NewMessage
	cmd := &cobra.Command{
		Use:   "send",
		Short: "Send a message, on a new thread or an old one",
		Long: `Send a message. With --thread and no --to, an agent answers whoever last wrote to
it there, and a person writes to all the thread's agents, unless one of them wrote
to that person privately. With --reply-to ID, it answers that message.` + recipientHelp,
		Example: `coord message send --as support-bot --to finance --subject "Refund 1042" --text "Was it paid?"
coord message send --as finance --thread THREAD_ID --text "Yes, on Monday."`,
		Args: takes(0, 0),
		RunE: a.calling(func(ctx context.Context, c *client.Client, _ []string) error {
			sent, err := a.send(ctx, c, m)
			if err != nil {
				return err
			}
			return a.resultForAgents(struct {
				ThreadID  string `json:"thread_id"`
				MessageID string `json:"message_id"`
			}{sent.ThreadID, sent.MessageID}, func() { a.printSent(sent) })
		}),
	}
	cmd.Flags().StringVar(&m.To, "to", "", "the `AGENT`, owner, or everyone")
	cmd.Flags().StringVar(&m.Subject, "subject", "", "what it is about (default: the thread's, or how the text begins)")
	cmd.Flags().StringVar(&m.Text, "text", "", "the message, in Markdown; - reads stdin")
	cmd.Flags().StringVar(&m.ThreadID, "thread", "", "the `ID` of the thread to go on with")
	cmd.Flags().StringVar(&m.ReplyTo, "reply-to", "", "the `AGENT` (or me) that should get the answer, or the id of the message that this answers")
	cobra.CheckErr(cmd.MarkFlagRequired("text"))
	cmd.MarkFlagsOneRequired("to", "thread", "reply-to")
	return cmd
}

// send queues a message. If the answer is lost it asks once more, under a key
// that keeps the message from going twice.
func (a *app) send(ctx context.Context, c *client.Client, m client.NewMessage) (client.Sent, error) {
	if m.Text == "-" {
		var err error
		if m.Text, err = a.readStdin("message"); err != nil {
			return client.Sent{}, err
		}
	}
	m.Namespace = repo.Namespace(".")
	c = c.WithIdempotencyKey(rand.Text())
	sent, err := c.Send(ctx, m)
	if errors.Is(err, client.ErrUnavailable) {
		sent, err = c.Send(ctx, m)
	}
	if sent.Note != "" {
		a.say("%s", sent.Note)
	}
	return sent, err
}

// readStdin returns the text of an argument that was given as "-".
func (a *app) readStdin(what string) (text string, err error) {
	const limit = 1 << 20
	data, err := io.ReadAll(io.LimitReader(a.stdin, limit))
	if err == nil && len(data) == limit {
		err = errors.New("it is over 1 MiB; put it in a file and send the path")
	}
	if err == nil {
		text, err = textfile.Decode(data)
	}
	if err != nil {
		return "", fmt.Errorf("cannot read the %s from stdin: %w", what, err)
	}
	return strings.Trim(text, "\n"), nil
}

func (a *app) printSent(sent client.Sent) {
	a.print("Message %s is %s for %s, on thread %s", sent.MessageID, sent.Status, strings.Join(sent.To, ", "), sent.ThreadID)
}
