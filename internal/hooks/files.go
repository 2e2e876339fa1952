package hooks

import (
	"cmp"
	"context"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/policy"
	"github.com/coordigent/coordigent/internal/repo"
)

const maxEdited = 500 // the most files of one call that the gateway takes

// fileEdit names the files that the call would change in the session's repository,
// or in another worktree of it. It is nil if there are none.
func (h *hook) fileEdit(inUse policy.InUse) *client.FileEdit {
	if h.tool.Kind != policy.Edit {
		return nil
	}
	edit := &client.FileEdit{InUse: string(inUse)}
	_, inRepo := repo.Top(h.project)
	if inRepo {
		edit.Repo = repo.Namespace(h.project)
	}
	for _, path := range h.tool.Paths {
		name, top, ok := repo.FileName(repo.Resolve(path))
		if !ok || len(edit.Paths) == maxEdited {
			continue
		}
		if !inRepo && edit.Repo == "" { // it was started above its repositories
			edit.Repo = repo.Namespace(top)
		}
		if repo.Namespace(top) == edit.Repo {
			edit.Paths = append(edit.Paths, name)
		}
	}
	if len(edit.Paths) == 0 {
		return nil
	}
	return edit
}

// mustKnowHolders reports whether the call may not run without the gateway's word.
func (h *hook) mustKnowHolders() bool { return h.edit != nil && policy.InUse(h.edit.InUse).Insists() }

// heldBack refuses an edit of files that others hold.
func (h *hook) heldBack(a *agent) outcome {
	conflict := a.Conflict
	o := refuse("This call was not run. %s", quote(conflict.Text))
	if policy.InUse(conflict.Action) == policy.AskInUse {
		o.ask = conflict.Text
	}
	if conflict.Warning != nil && !h.subagent { // a subagent's parent still gets it as mail
		o.given = func(ctx context.Context) {
			_, _ = a.gateway.MarkDelivered(ctx, a.AgentID, conflict.Warning.MessageID) // or it comes again as mail
		}
	}
	return o
}

// askThenClaim is askByRule, after which an edit that is cleared claims its files.
func (h *hook) askThenClaim(ctx context.Context, verdict policy.Verdict, announced outcome) (outcome, error) {
	edit := h.edit
	h.edit = nil // so that the reports of a hold claim nothing
	if announced.ask != "" {
		verdict.Requirements = policy.Require(verdict.Requirements, policy.Requirement{Reason: announced.ask})
		verdict.Reason = cmp.Or(verdict.Reason, "another agent holds the file")
	}
	o, err := h.askByRule(ctx, verdict)
	if edit != nil && err == nil && (o.decision == approved || o.decision == allowed) {
		edit.Held, edit.Cleared, h.edit = false, true, edit
		_, _ = h.report(ctx, h.sessionEvent(), h.patience()) // the approval is spent, so the call runs in any case
		o.agent, o.mail = announced.agent, announced.mail
	}
	return o, err
}
