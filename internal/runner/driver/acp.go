package driver

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"

	"github.com/coder/acp-go-sdk"

	"github.com/coordigent/coordigent/internal/handoff"
	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/residence"
	"github.com/coordigent/coordigent/internal/version"
)

// maxRefusals is how often one run is told why a call was refused, and asked to go on.
const maxRefusals = 10

// driveACP runs an agent that speaks the Agent Client Protocol. Its requests for
// permission take the place of hooks.
func driveACP(ctx context.Context, job Job, program string, args ...string) (answer string, err error) {
	err = job.process(program, args...).converse(ctx, func(to io.Writer, from io.Reader) error {
		s := newACPSession(ctx, &job, to, from)
		if err := s.open(ctx); err != nil {
			return err
		}
		answer, err = s.work(ctx)
		return err
	})
	return answer, err
}

// acpSession is the runner's side of the protocol: what it asks of the agent.
type acpSession struct {
	job  *Job
	conn *acp.Connection
	turn *acpTurn
}

func newACPSession(ctx context.Context, job *Job, to io.Writer, from io.Reader) *acpSession {
	s := &acpSession{job: job, turn: &acpTurn{job: job, run: ctx}}
	// The connection starts to read at once, and has no safe way to be given a logger later.
	ready, open := io.Pipe()
	s.conn = acp.NewConnection(s.turn.handle, to, io.MultiReader(ready, from))
	s.conn.SetLogger(slog.New(slog.DiscardHandler))
	open.Close()
	return s
}

func send[T any](ctx context.Context, s *acpSession, method string, params any) (T, error) {
	result, err := acp.SendRequest[T](s.conn, ctx, method, params)
	if err != nil {
		err = fmt.Errorf("the agent failed at %s; check that it is signed in, and speaks the Agent Client Protocol\n%w", method, err)
	}
	return result, err
}

// open goes on with the job's session if the agent still has it, and else starts one.
func (s *acpSession) open(ctx context.Context) error {
	agent, err := send[acp.InitializeResponse](ctx, s, acp.AgentMethodInitialize, acp.InitializeRequest{
		ProtocolVersion: acp.ProtocolVersionNumber, ClientInfo: &acp.Implementation{Name: "coord", Version: version.String()},
	})
	if err != nil {
		return err
	}
	if can := agent.AgentCapabilities; s.job.Session.ID != "" && (can.LoadSession || can.SessionCapabilities.Resume != nil) {
		method := acp.AgentMethodSessionResume // which spares the replay of all that was said
		if can.SessionCapabilities.Resume == nil {
			method = acp.AgentMethodSessionLoad
		}
		loaded, err := send[acp.LoadSessionResponse](ctx, s, method, acp.LoadSessionRequest{SessionId: s.id(), Cwd: s.job.Dir, McpServers: s.servers()})
		if err == nil {
			return s.narrow(ctx, loaded.Modes)
		}
	}
	created, err := send[acp.NewSessionResponse](ctx, s, acp.AgentMethodSessionNew, acp.NewSessionRequest{Cwd: s.job.Dir, McpServers: s.servers()})
	if err == nil {
		err = s.job.keep(residence.Session{ID: string(created.SessionId)})
	}
	if err != nil {
		return err
	}
	return s.narrow(ctx, created.Modes)
}

func (s *acpSession) id() acp.SessionId { return acp.SessionId(s.job.Session.ID) }

// servers names each variable, since an agent need not pass on its own.
func (s *acpSession) servers() []acp.McpServer {
	server := &acp.McpServerStdio{Name: "coord", Command: s.job.Binary, Args: []string{"mcp", "--client", s.job.Client}}
	for _, entry := range s.job.process("").env {
		if name, value, _ := strings.Cut(entry, "="); strings.HasPrefix(name, home.Prefix) || name == handoff.RunVariable {
			server.Env = append(server.Env, acp.EnvVariable{Name: name, Value: value})
		}
	}
	return []acp.McpServer{{Stdio: server}}
}

// narrow picks a mode that only reads, for a run that may do no more. For any
// other it picks the one that asks, since the policy sees only what is asked about.
func (s *acpSession) narrow(ctx context.Context, modes *acp.SessionModeState) error {
	reading := []acp.SessionModeId{"read-only", "plan", "ask"}
	if modes == nil || slices.Contains(reading, modes.CurrentModeId) {
		return nil
	}
	wanted := []acp.SessionModeId{"default"}
	if s.job.Run.Reach == handoff.ReadingTools {
		wanted = append(reading, wanted...)
	}
	for _, id := range wanted {
		if id == modes.CurrentModeId {
			break
		} else if slices.ContainsFunc(modes.AvailableModes, func(m acp.SessionMode) bool { return m.Id == id }) {
			_, err := send[acp.SetSessionModeResponse](ctx, s, acp.AgentMethodSessionSetMode, acp.SetSessionModeRequest{SessionId: s.id(), ModeId: id})
			return err
		}
	}
	return nil
}

// work prompts the agent until it is done or parked. The protocol gives a refusal
// no reason, so that ends the turn and the reason is the next prompt.
func (s *acpSession) work(ctx context.Context) (string, error) {
	prompt := s.job.Prompt
	for range maxRefusals {
		s.turn.begin(func() { // if this fails, so does the prompt
			_ = s.conn.SendNotification(ctx, acp.AgentMethodSessionCancel, acp.CancelNotification{SessionId: s.id()})
		})
		end, err := send[acp.PromptResponse](ctx, s, acp.AgentMethodSessionPrompt, acp.PromptRequest{SessionId: s.id(), Prompt: []acp.ContentBlock{acp.TextBlock(prompt)}})
		answer, refusal := s.turn.end()
		switch {
		case refusal != nil && refusal.Parked:
			return "", nil
		case refusal != nil && ctx.Err() == nil:
			prompt = plain(refusal.Reason)
		case err != nil:
			return "", err
		case end.StopReason != acp.StopReasonEndTurn:
			return "", fmt.Errorf("the agent stopped short (%s)\n%s", end.StopReason, answer)
		default:
			return answer, nil
		}
	}
	return "", fmt.Errorf("the agent went on after %d of its calls were refused\n%s", maxRefusals, prompt)
}
