package hooks

import (
	"cmp"
	"context"
	"slices"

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
	if !slices.Contains(h.dialect.chances, beforeTool) { // only a refusal reaches its agent in time
		inUse = inUse.Stricter(policy.StopInUse)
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

// warned is the outcome of an edit of files that others hold. Unless they only call
// for a warning, it is a refusal.
func (h *hook) warned(a *agent) outcome {
	conflict := a.Conflict
	if policy.InUse(conflict.Action) != policy.WarnInUse {
		o := refuse("This call was not run. %s", quote(conflict.Text))
		if o.given = a.acknowledge; policy.InUse(conflict.Action) == policy.AskInUse {
			o.ask = conflict.Text
		}
		return o
	}
	if h.subagent || conflict.Warning == nil { // a subagent's parent gets the message
		return outcome{answer: answer{text: quote(conflict.Text)}}
	}
	return outcome{agent: a, mail: func(ctx context.Context) (client.Mail, error) {
		mail, _ := a.gateway.Mail(ctx) // the warning goes without it too
		return withFirst(mail, *conflict.Warning), nil
	}}
}

// acknowledge records that the agent has had the words of its warning.
func (a *agent) acknowledge(ctx context.Context) {
	if warning := a.Conflict.Warning; warning != nil {
		_, _ = a.gateway.MarkDelivered(ctx, a.AgentID, warning.MessageID) // or it comes again as mail
	}
}

// withFirst moves a waiting message to the front of the mail.
func withFirst(mail client.Mail, first client.Message) client.Mail {
	waiting := len(mail.Messages) + mail.More
	rest := slices.DeleteFunc(mail.Messages, func(m client.Message) bool { return m.MessageID == first.MessageID })
	given := append([]client.Message{first}, rest[:min(len(rest), maxMail-1)]...)
	return client.Mail{Messages: given, More: max(0, waiting-len(given))}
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
