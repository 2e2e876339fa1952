package mcpserver

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"sync"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/proc"
	"github.com/coordigent/coordigent/internal/repo"
	"github.com/coordigent/coordigent/internal/timers"
)

const (
	// hookGrace is how long a client's hooks get to register its session.
	hookGrace = 3 * time.Second
	// rejoin is the pause between tries while the gateway cannot be used.
	rejoin = 2 * time.Second
)

// sessions finds the agent that a stdio server acts as.
type sessions struct {
	connect func() (*client.Client, error)

	mu sync.Mutex
	// own registers the server's own session. It is zero until one is needed.
	own client.SessionEvent
}

// current returns the agent that the settings name, or else the client's live
// session, or else one of the server's own. It is never the person.
func (s *sessions) current(ctx context.Context, clientName string, ids []string) (agent, error) {
	c, err := s.connect()
	if err != nil {
		return agent{}, err
	}
	me, err := c.Me(ctx)
	if err != nil {
		return agent{}, err
	} else if me.Agent != nil {
		return being(c, *me.Agent), nil
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	clues := client.SessionClues{SessionIDs: ids}
	for _, p := range proc.Ancestors() {
		clues.Ancestors = append(clues.Ancestors, client.Process(p))
	}
	found, err := c.FindSession(ctx, clues)
	if refusal, ok := errors.AsType[*client.Error](err); ok && refusal.Code == "session_not_found" {
		found, err = s.register(ctx, c, clientName)
	}
	return being(c, found), err
}

func (s *sessions) register(ctx context.Context, c *client.Client, clientName string) (client.Agent, error) {
	if s.own.SessionID == "" {
		dir, _ := os.Getwd() // a session can do without
		s.own = client.SessionEvent{
			Type: client.SessionStart, Client: clientName, SessionID: "mcp-" + rand.Text(), Dir: dir, Namespace: repo.Namespace(dir),
			Provisional: true,
		}
		if p, ok := proc.Client(); ok {
			s.own.Process = new(client.Process(p))
		}
	}
	// If it were cut short, the session could begin after its end was reported.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastWordLimit)
	defer cancel()
	return startSession(ctx, c, s.own)
}

// startSession returns the agent of a session, which it registers if need be.
func startSession(ctx context.Context, c *client.Client, start client.SessionEvent) (client.Agent, error) {
	session, err := c.ReportSession(ctx, start)
	if err != nil {
		return client.Agent{}, err
	}
	if session.AgentID == "" {
		return client.Agent{}, errors.New("this session has ended; connect to the MCP server again")
	}
	return c.Agent(ctx, session.AgentID)
}

// join makes the client addressable before its first tool call.
func (s *sessions) join(ctx context.Context, clientName string, ids []string) {
	if hasHooks(clientName) && !timers.Sleep(ctx, hookGrace) {
		return
	}
	for {
		if _, err := s.current(ctx, clientName, ids); err == nil || !timers.Sleep(ctx, rejoin) {
			return
		}
	}
}

// end ends the server's own session. If that fails, it ends with its process.
func (s *sessions) end(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.own.SessionID == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, lastWordLimit)
	defer cancel()
	if c, err := s.connect(); err == nil {
		_, _ = c.ReportSession(ctx, client.SessionEvent{Type: client.SessionEnd, Client: s.own.Client, SessionID: s.own.SessionID})
	}
}
