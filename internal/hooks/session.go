package hooks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/handoff"
	"github.com/coordigent/coordigent/internal/proc"
	"github.com/coordigent/coordigent/internal/repo"
	"github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/safetext"
)

const (
	maxWords  = 8000 // of a turn's last words, or of a terminal's prompt
	maxBranch = 200
)

var errEnded = errors.New("the gateway has this session as ended; start a new one")

// agent is the session as the gateway knows it.
type agent struct {
	client.Session

	// gateway has this agent's rights and no more.
	gateway *client.Client
}

// step handles a moment at which there is nothing to decide.
func (h *hook) step(ctx context.Context) outcome {
	e := h.sessionEvent()
	// A subagent's context is thrown away, and mail with it.
	e.WantMail = slices.Contains(h.dialect.chances, h.moment) && !h.subagent
	a, err := h.report(ctx, e, h.patience())
	if err == nil && h.keeps() && (h.moment == start || h.moment == prompt) {
		h.lend(a)
	}
	refusal, refused := errors.AsType[*client.Error](err)
	switch {
	case h.moment == beforeTool && refused && refusal.Code == "agent_paused":
		return refuse("This call was not run: %s. Stop, and do not look for a way round.", quote(refusal.Detail))
	case h.moment == beforeTool && refused && refusal.Code == "invalid_token" && h.underRunner:
		return refuse("This call was not run, since the gateway has ended this run. Stop.")
	case err != nil && h.mustKnowHolders():
		return h.failed(errors.New("the policy does not let it edit a file that another agent holds, and " + explain(err)))
	case errors.Is(err, errEnded):
	case err != nil:
		h.warn(err)
	case h.moment == start:
		return outcome{answer: answer{text: greeting(a.Session)}}
	case a.Conflict != nil:
		return h.heldBack(a)
	case len(a.Mail.Messages) > 0:
		return outcome{agent: a, mail: a.gateway.Mail}
	}
	return outcome{}
}

// patience is how long the client is kept waiting for a gateway that says nothing.
func (h *hook) patience() time.Duration {
	onlyChance := slices.Equal(h.dialect.chances, []moment{h.moment})
	switch {
	case h.mustKnowHolders():
		return max(h.Patience, 2*grace)
	case h.Patience > 0:
		return h.Patience
	case h.moment == end, onlyChance:
		return 800 * time.Millisecond // Codex gives a session's end a second
	case h.moment == beforeTool, h.moment == afterTool, h.moment == toolFailed:
		return 150 * time.Millisecond
	}
	return grace
}

func greeting(s client.Session) string {
	return handoff.Quote(fmt.Sprintf("Coordigent connects you to people and other agents. You are %s, in the namespace %s.\n"+
		"To write to one, use the message_send tool or `coord msg NAME TEXT`; `coord sessions` lists who is there. "+
		"Mail for you arrives by itself.\nA risky tool call may wait for a person's approval. If it is denied, do not look for a way round.",
		s.Name, s.Namespace))
}

// sessionEvent says what the gateway is told of this moment, which is never a
// prompt's text or a tool's input.
func (h *hook) sessionEvent() client.SessionEvent {
	e := client.SessionEvent{
		Client: h.dialect.name, SessionID: h.session, Mirror: h.Mirror, KeepParked: h.keeps(), Call: h.tool.id(), Edit: h.edit,
		Dir: h.project, Namespace: repo.Namespace(h.project), Branch: richtext.Cut(repo.Branch(h.project), maxBranch), Remote: repo.Remote(h.project),
	}
	if p, found := proc.Client(); found {
		e.Process = (*client.Process)(&p)
		// Older releases of Kiro give a session no id.
		e.SessionID = cmp.Or(e.SessionID, fmt.Sprintf("process-%d-%d", p.PID, p.Started))
	}
	switch h.moment {
	case start:
		if e.Type = client.SessionStart; h.cleared {
			e.Type = client.SessionRestart
		}
	case prompt:
		if e.Type = client.SessionPrompt; !byPerson(h.text) {
			e.Type = client.SessionContinue
		}
	case beforeTool, permission:
		e.Type = client.SessionTool
	case attention:
		e.Type, e.Text = client.SessionAttention, richtext.Cut(safetext.Mask(h.text), maxWords)
	case afterTool:
		e.Type = client.SessionToolDone
	case toolFailed:
		e.Type = client.SessionToolError
	case stop:
		if e.Type = client.SessionStop; h.Mirror {
			e.Text = richtext.Cut(safetext.Mask(h.text), maxWords)
		}
	case end:
		e.Type = client.SessionEnd
	}
	return e
}

// byPerson tells a person's prompt from one that a client made of a wake-up, of a
// background task's end, or of mail.
func byPerson(prompt string) bool {
	return !strings.HasPrefix(prompt, "<task-notification>") && !strings.Contains(prompt, nudge) && !handoff.Framed(prompt)
}

func (h *hook) report(ctx context.Context, e client.SessionEvent, patience time.Duration) (*agent, error) {
	gateway, err := h.Connect()
	if err != nil {
		return nil, err
	}
	call, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if h.homeErr == nil && (h.moment == start || h.moment == prompt || h.moment == beforeTool) {
		e.PolicySeen = h.gatewayRules().Digest()
	}
	session, err := gateway.ReportSession(call, e)
	h.learn(session.Policy)
	switch {
	case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
		return nil, fmt.Errorf("%w at %s: no answer within %s", client.ErrUnavailable, gateway.URL(), patience)
	case err != nil:
		return nil, err
	case session.AgentID == "":
		return nil, errEnded
	case session.Unwatched && e.Process != nil:
		h.startWatcher(e)
	}
	return &agent{session, gateway.Being(session.AgentID)}, nil
}
