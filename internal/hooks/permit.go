package hooks

import (
	"context"
	"encoding/json"
	"io"
	"strings"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/handoff"
	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/policy"
)

// Prompt is a call for which an agent asks its runner's permission, as those do
// that have no hooks. The one answer stands for the policy's and for the owner's.
type Prompt struct {
	Gateway *client.Client // with the run's rights
	Home    home.Dir
	Run     handoff.Run
	Session string
	Dir     string

	Tool string
	Kind policy.Kind
	// Input has a shell's "command" and "cwd", or the "paths" of any other tool.
	Input json.RawMessage
}

// Ruling is the answer to a Prompt. The zero value refuses.
type Ruling struct {
	Allowed bool
	Parked  bool   // a card is pending, and the run should end
	Reason  string // for the agent, if it is neither
}

const promptClient = "acp"

func (p Prompt) hook(at moment) *hook {
	d := &dialect{name: promptClient, folderFields: []string{"cwd"}}
	d.tools = map[string]policy.Kind{strings.ToLower(p.Tool): p.Kind}
	p.Run.Hooked, p.Run.Defer = promptClient, true
	return &hook{
		Options: Options{Client: promptClient, Wait: handoff.RunWait, Patience: handoff.RunPatience},
		Host:    Host{Stderr: io.Discard, Connect: func() (*client.Client, error) { return p.Gateway, nil }},
		event:   event{moment: at, session: p.Session, dir: p.Dir, project: p.Dir, tool: d.readTool(p.Tool, p.Input, p.Dir)},
		dialect: d, home: p.Home, run: p.Run, underRunner: true, inRunner: true,
	}
}

// Rule applies the policy, and then puts the call to a person unless a rule has
// done that. It never waits for one.
func (p Prompt) Rule(ctx context.Context) Ruling {
	h := p.hook(beforeTool)
	o, err := h.gate(ctx)
	if err == nil && o.decision == undecided {
		if h.tool.ours() {
			return Ruling{Allowed: true}
		}
		o, err = h.askInChat(ctx)
	}
	if err != nil {
		o = h.failed(err)
	}
	if o.given != nil {
		o.given(ctx)
	}
	return Ruling{Allowed: o.decision == allowed || o.decision == approved, Parked: o.decision == deferred, Reason: o.text}
}

// Ended notes on its cards that a call which was allowed has run.
func (p Prompt) Ended(ctx context.Context, failed bool) {
	at := afterTool
	if failed {
		at = toolFailed
	}
	p.hook(at).step(ctx)
}
