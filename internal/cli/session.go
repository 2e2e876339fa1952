package cli

import (
	"context"
	"errors"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/handoff"
	"github.com/coordigent/coordigent/internal/proc"
)

// agentShell names the coding client that started this shell, or is "".
func (a *app) agentShell() string {
	for _, m := range handoff.ShellMarkers {
		if a.getenv(m.Marker) != "" || a.getenv(m.SessionID) != "" {
			return m.Client
		}
	}
	return ""
}

// inSession makes c the agent whose shell this is, if that has registered.
// Ancestors count only in a marked shell: an editor is also the ancestor of its
// user's own terminal.
func (a *app) inSession(ctx context.Context, c *client.Client) (*client.Client, error) {
	if a.agentShell() == "" || a.getenv("COORD_AGENT") != "" {
		return c, nil
	}
	var clues client.SessionClues
	for _, m := range handoff.ShellMarkers {
		if id := a.getenv(m.SessionID); id != "" {
			clues.SessionIDs = append(clues.SessionIDs, id)
		}
	}
	if id := a.getenv("CODEX_THREAD_ID"); id != "" {
		clues.SessionIDs = append(clues.SessionIDs, id)
	}
	for _, p := range proc.Ancestors() {
		clues.Ancestors = append(clues.Ancestors, client.Process(p))
	}
	agent, err := c.As("").FindSession(ctx, clues)
	if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.Code == "session_not_found" {
		return c, nil
	}
	return c.Being(agent.ID), err
}
