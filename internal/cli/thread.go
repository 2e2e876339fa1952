package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/export"
)

func (a *app) threadCommand() *cobra.Command {
	return a.withAs(group("thread", "Read and export conversations",
		a.threadListCommand(),
		a.threadShowCommand(),
		&cobra.Command{
			Use: "export FOLDER", Short: "Write your threads as Markdown files", Example: "coord thread export ./conversations", Args: takes(1, 1),
			Long: `Write your threads as Markdown files, each with a YAML header:

  threads/{thread_id}/{message_id}.md                   the message
  agents/{id}/messages/{inbox,sent}/{message_id}.md     a stub that points to it

Exporting again brings the folder up to date.`,
			RunE: a.calling(a.exportThreads),
		},
	))
}

func (a *app) threadListCommand() *cobra.Command {
	var limit uint
	cmd := &cobra.Command{
		Use: "list", Short: "List threads, newest first", Example: "coord thread list --as finance", Args: takes(0, 0),
		RunE: a.calling(func(ctx context.Context, c *client.Client, _ []string) error {
			list, err := threads(ctx, c, int(limit))
			if err != nil {
				return err
			}
			if len(list) == 0 {
				return a.printJSON(list)
			}
			return a.resultForAgents(list, func() {
				table(a, list, "", "THREAD\tSTARTED\tBETWEEN\tSUBJECT", func(t client.ThreadInfo) []string {
					return []string{t.ThreadID, clock(t.CreatedAt), members(t), t.Subject}
				})
			})
		}),
	}
	cmd.Flags().UintVar(&limit, "limit", 100, "the most to list; 0 for all")
	return cmd
}

func (a *app) threadShowCommand() *cobra.Command {
	var limit uint
	cmd := &cobra.Command{
		Use: "show ID", Short: "Show a thread's messages, oldest first", Example: "coord thread show THREAD_ID --limit 10", Args: takes(1, 1),
		Long: "Show a thread's messages, oldest first. Those that are for you count as delivered, unless you use --as.",
		RunE: a.calling(func(ctx context.Context, c *client.Client, args []string) error {
			thread, err := readThread(ctx, c, args[0], int(limit))
			if err != nil {
				return err
			}
			if err := a.result(thread, func() {
				a.fields("Thread", thread.ThreadID, "Subject", thread.Subject, "Between", members(thread.ThreadInfo))
				for _, m := range thread.Messages {
					a.printMessage(m)
				}
			}); err != nil {
				return err
			}
			return a.markRead(ctx, c, thread.Messages...)
		}),
	}
	cmd.Flags().UintVar(&limit, "limit", 0, "only the last `N` messages")
	return cmd
}

func threads(ctx context.Context, c *client.Client, limit int) ([]client.ThreadInfo, error) {
	return collect(limit, func(p client.Page) (client.List[client.ThreadInfo], error) { return c.Threads(ctx, p) })
}

// readThread returns a thread with its last limit messages, or all if that is 0.
func readThread(ctx context.Context, c *client.Client, id string, limit int) (client.Thread, error) {
	whole := client.Thread{Messages: []client.Message{}}
	_, err := collect(limit, func(p client.Page) (client.List[client.Message], error) {
		part, err := c.Thread(ctx, id, p)
		whole.ThreadInfo, whole.Next, whole.Messages = part.ThreadInfo, part.Next, append(part.Messages, whole.Messages...)
		return client.List[client.Message]{Items: part.Messages, Next: part.Next}, err
	})
	return whole, err
}

func members(t client.ThreadInfo) string {
	names := make([]string, len(t.Members))
	for i, member := range t.Members {
		names[i] = member.Name
	}
	return strings.Join(names, ", ")
}

func (a *app) exportThreads(ctx context.Context, c *client.Client, args []string) error {
	list, err := threads(ctx, c, 0)
	if err != nil {
		return err
	}
	folder, err := export.Open(args[0])
	if err != nil {
		return err
	}
	defer folder.Close()
	summary := struct {
		Folder   string `json:"folder"`
		Threads  int    `json:"threads"`
		Messages int    `json:"messages"`
	}{Folder: args[0], Threads: len(list)}
	for _, info := range list {
		thread, err := readThread(ctx, c, info.ThreadID, 0)
		if err != nil {
			return err
		}
		for _, m := range thread.Messages {
			if err := folder.Write(m); err != nil {
				return err
			}
			summary.Messages++
		}
	}
	return a.result(summary, func() {
		a.print("Wrote %d messages of %d threads to %s", summary.Messages, summary.Threads, summary.Folder)
	})
}
