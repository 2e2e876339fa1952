package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/safetext"
)

// sessionStatus is what waits for a session, and what it waits for.
type sessionStatus struct {
	Mail    int      `json:"mail"`
	Pending []string `json:"pending"` // the titles of its requests
	Line    string   `json:"line"`
}

func (a *app) statuslineCommand() *cobra.Command {
	var after string
	var patience time.Duration
	cmd := &cobra.Command{
		Use:   "statusline",
		Short: "Show a session's waiting mail and requests in its client's status line",
		Long: `Show a session's waiting mail and requests in its client's status line.

It reads the client's JSON on stdin. It adds nothing if nothing waits, or if the
gateway does not answer in time.`,
		Example: `coord statusline --after '~/.claude/statusline.sh'`,
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			input, _ := io.ReadAll(a.stdin)
			own := make(chan string, 1)
			go func() { own <- a.ownStatusline(after, input) }()
			ctx, cancel := context.WithTimeout(cmd.Context(), patience)
			defer cancel()
			status := a.sessionStatus(ctx, input)
			status.Line = status.beside(<-own)
			// The user's own line may have colours, which a.print would spell out.
			return a.result(status, func() { fmt.Fprintln(a.stdout, status.Line) })
		},
	}
	cmd.Flags().StringVar(&after, "after", "", "your own status line's `COMMAND`, which gets the same stdin and is shown first")
	cmd.Flags().DurationVar(&patience, "patience", 500*time.Millisecond, "how long to wait for the gateway")
	return cmd
}

// ownStatusline returns whatever the user's command prints, even if it fails.
func (a *app) ownStatusline(line string, input []byte) string {
	if line == "" {
		return ""
	}
	cmd := exec.Command("sh", "-c", line)
	cmd.Stdin, cmd.Env, cmd.WaitDelay = bytes.NewReader(input), a.environ, 100*time.Millisecond
	out, _ := cmd.Output()
	return strings.TrimRight(string(out), "\r\n")
}

// sessionStatus returns as much as it can learn. A status line has no room for errors.
func (a *app) sessionStatus(ctx context.Context, input []byte) sessionStatus {
	status := sessionStatus{Pending: []string{}}
	var session struct {
		ID string `json:"session_id"`
	}
	c, err := a.connect()
	if err != nil || json.Unmarshal(input, &session) != nil || session.ID == "" {
		return status
	}
	agent, err := c.FindSession(ctx, client.SessionClues{SessionIDs: []string{session.ID}})
	if err != nil {
		return status
	}
	status.Mail = agent.Waiting
	pending, _ := c.Being(agent.ID).Approvals(ctx, client.Pending, client.Page{})
	for _, approval := range pending.Items {
		if approval.AgentID == agent.ID {
			status.Pending = append(status.Pending, approval.Title)
		}
	}
	return status
}

func (s sessionStatus) beside(own string) string {
	var parts []string
	if own != "" {
		parts = append(parts, own)
	}
	if s.Mail > 0 {
		parts = append(parts, fmt.Sprintf("%d ✉", s.Mail))
	}
	if len(s.Pending) > 0 {
		waits := "waiting for approval: " + richtext.Cut(safetext.Prose(safetext.Mask(s.Pending[0])), 40)
		if len(s.Pending) > 1 {
			waits += fmt.Sprintf(" (+%d)", len(s.Pending)-1)
		}
		parts = append(parts, waits)
	}
	return strings.Join(parts, " · ")
}
