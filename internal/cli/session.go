package cli

import (
	"context"
	"errors"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/proc"
)

// shellMarkers are the variables that coding clients set in the shells they
// start. An agent can unset them, so their absence proves nothing.
var shellMarkers = []struct{ client, marker, sessionID string }{
	{"Claude Code", "CLAUDECODE", "CLAUDE_CODE_SESSION_ID"},
	{"Codex", "CODEX_THREAD_ID", "CODEX_SESSION_ID"},
	{"Gemini CLI", "GEMINI_CLI", ""},
	{"Cursor", "CURSOR_AGENT", "CURSOR_CONVERSATION_ID"},
	{"Kiro", "KIRO_SESSION_ID", "KIRO_SESSION_ID"},
}

// agentShell names the coding client that started this shell, or is "".
func (a *app) agentShell() string {
	for _, m := range shellMarkers {
		if a.getenv(m.marker) != "" || a.getenv(m.sessionID) != "" {
			return m.client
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
	for _, m := range shellMarkers {
		if id := a.getenv(m.sessionID); id != "" {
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
