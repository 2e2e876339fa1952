package hooks

import (
	"errors"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/handoff"
	"github.com/coordigent/coordigent/internal/policy"
)

var errParked = errors.New("the run parks where a session would wait")

// standsBack reports whether a runner has supplied the hook that does this one's work.
func (h *hook) standsBack() bool { return h.underRunner && h.run.Hooked == h.Client && !h.Supplied }

// ours reports whether the tool is one of Coordigent's MCP server.
func (t tool) ours() bool {
	return strings.HasPrefix(t.Tool, "mcp__coord__") || strings.HasPrefix(t.Tool, "mcp_coord_")
}

// outOfReach refuses a tool that the run may not use, whatever the policy says.
func (h *hook) outOfReach() (outcome, bool) {
	// Codex reads through its shell, which the runner has put in a read-only sandbox.
	reads := h.tool.Kind == policy.Read || h.tool.Kind == policy.Shell && h.run.Hooked == "codex"
	switch {
	case !h.underRunner || h.run.Reach == handoff.AnyTool || h.tool.ours() || h.run.Reach == handoff.ReadingTools && reads:
		return outcome{}, false
	case h.run.Reach == handoff.ReadingTools:
		return refuse("You are only answering a question, so this call was not run. Read what you need, and say in your answer what should be done."), true
	}
	return refuse("You have no folder to work in, and only Coordigent's tools, so this call was not run."), true
}

// settled is await for a run, which waits for nobody.
func (h *held) settled() error {
	i := slices.IndexFunc(h.approvals, func(a client.Approval) bool { return !isPending(a) && a.Status != client.Approved })
	if i < 0 {
		return errParked
	}
	h.ended = h.approvals[i]
	return errRefused
}

// parked ends the run at this call if the client can, and otherwise has the agent
// end it.
func (h *hook) parked() outcome {
	if h.run.Defer && h.run.Hooked == h.Client && h.moment == beforeTool && !h.subagent {
		return outcome{answer: answer{decision: deferred}}
	}
	return refuse("This call needs a person's approval, which is pending, so it was not run. That is not a denial. " +
		"End your turn now, and do not look for a way round: you will be resumed with the decision. " +
		"If it is approved, make exactly the same call again then.")
}
