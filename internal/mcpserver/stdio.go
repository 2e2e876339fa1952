package mcpserver

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/handoff"
	"github.com/coordigent/coordigent/internal/repo"
)

// Stdio is a server for the coding client that started this process.
type Stdio struct {
	In  io.Reader
	Out io.Writer
	// Client names the coding client. Default: what it calls itself.
	Client string
	// Connect finds the gateway. It is asked at each tool call, so a gateway that
	// starts later, or a mended setting, needs no restart.
	Connect func() (*client.Client, error)
	Getenv  func(string) string
}

// Serve returns once the input or ctx has ended, and with it any session that
// the server registered.
func (s Stdio) Serve(ctx context.Context) error {
	l := &stdioLink{Stdio: s, lines: newLines(s.In, s.Out)}
	l.sessions = &sessions{connect: s.Connect}
	defer l.sessions.end(context.WithoutCancel(ctx))

	var joining sync.WaitGroup
	defer joining.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	sdk := newServer(l, new(turns), nil)
	var met sync.Once
	sdk.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(call context.Context, method string, req mcp.Request) (mcp.Result, error) {
			// A probe may come from a process that the client starts for it alone.
			if method != "server/discover" && method != "ping" {
				met.Do(func() {
					name := l.clientName(req)
					joining.Go(func() { l.sessions.join(ctx, name, sessionIDs(name, nil, s.Getenv)) })
				})
			}
			return next(call, method, req)
		}
	})
	session, err := sdk.Connect(ctx, l.lines, nil)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, l.close) // the session's own Close would sit out every wait
	return session.Wait()
}

type stdioLink struct {
	Stdio
	*lines

	sessions *sessions
}

func (l *stdioLink) clientName(req mcp.Request) string {
	return cmp.Or(shortName(l.Client), announcedName(req), anyClient)
}

func (l *stdioLink) agent(ctx context.Context, req *mcp.CallToolRequest) (agent, error) {
	name := l.clientName(req)
	self, err := l.sessions.current(ctx, name, sessionIDs(name, req.Params.Meta, l.Getenv))
	_, self.parks = handoff.RunOf(l.Getenv)
	return self, err
}

func (l *stdioLink) fileName(path string) string { return repo.Pattern("", path) }

// scope is the one that a hook will present when the agent tries the command.
func (l *stdioLink) scope(self agent, command, dir string) (client.Scope, error) {
	if !filepath.IsAbs(dir) && self.Kind == "session" {
		dir = filepath.Join(self.Dir, dir) // some clients start their servers elsewhere
	}
	scope, err := handoff.CommandScope(command, dir)
	if err != nil {
		return scope, fmt.Errorf(`nobody was asked, since it is not clear what the command would run: %w; check "command" and "dir"`, err)
	}
	return scope, nil
}
