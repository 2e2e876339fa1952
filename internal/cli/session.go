package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/handoff"
	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/proc"
)

// agentShell names the coding client that started this shell, or is "".
func (a *app) agentShell() string {
	for _, m := range handoff.ShellMarkers {
		if a.getenv(m.Marker) != "" || len(m.Sessions(a.getenv)) > 0 {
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
		clues.SessionIDs = append(clues.SessionIDs, m.Sessions(a.getenv)...)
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

// refuseAgents keeps an agent from changing what by accident. It is no boundary,
// since an agent can unset the variables that give it away.
func (a *app) refuseAgents(what, command string) error {
	if a.agentShell() == "" && a.getenv("COORD_AGENT") == "" {
		return nil
	}
	return fmt.Errorf("this is an agent's shell, and an agent may not change %s; run `%s` in a terminal of your own", what, command)
}

// ownEnv loads the settings for a command that only a person may run.
func (a *app) ownEnv(what string) (home.Env, error) {
	env, err := home.Load(a.environ, "")
	if err == nil && a.agentShell()+env.Values["COORD_AGENT"] != "" {
		err = fmt.Errorf("only a person can %s, and this is an agent's shell; use a terminal of your own", what)
	}
	return env, err
}
