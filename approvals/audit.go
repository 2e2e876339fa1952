package approvals

import (
	"maps"
	"strconv"
	"time"

	"github.com/coordigent/coordigent/internal/audit"
	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/safetext"
	"github.com/coordigent/coordigent/internal/store"
)

// maxAudited is the most of one text that an entry holds. An action's digest
// stands for all of it.
const maxAudited = 4000

type details = map[string]string

// entry is about r. It has the title, since the trail outlasts the request.
func (r Request) entry(kind string, detail details) audit.Entry {
	all := details{"title": r.Title}
	maps.Copy(all, detail)
	maps.DeleteFunc(all, func(_, text string) bool { return text == "" })
	for name, text := range all {
		all[name] = richtext.Cut(safetext.Mask(text), maxAudited)
	}
	return audit.Entry{Kind: kind, Request: string(r.ID), Agent: r.Agent.ID, OwnerID: string(r.Owner.ID), Detail: all}
}

// auditChange records what a change to a request amounts to.
func auditChange(tx *store.Tx, before, r Request) {
	if before.Status == "" {
		audit.Record(tx, r.entry("request.made", details{
			"agent": r.Agent.String(), "owner": r.Owner.Name, "approvers": r.Approvers.String(), "expires_at": r.ExpiresAt.Format(time.RFC3339),
			"action": r.Action.Text, "dir": r.Action.Dir, "digest": r.Action.Digest(),
		}))
	}
	if r.Status != Pending && r.Status != before.Status {
		var detail details
		if !r.Call.Question { // whose note is an answer, and between the two of them
			detail = details{"note": r.Outcome.Note, "allowance": r.Allowance.String()}
		}
		e := r.entry("request."+string(r.Status), detail)
		e.By, e.ByID, e.Via = r.Outcome.By.Name, string(r.Outcome.By.ID), r.Outcome.Via
		audit.Record(tx, e)
	}
	for _, step := range []struct {
		happened bool
		kind     string
		detail   details
	}{
		{!r.Grant.SpentAt.Equal(before.Grant.SpentAt), "grant.spent", nil},
		{r.Grant.Void != before.Grant.Void, "grant.voided", details{"reason": r.Grant.Void}},
		{r.Allowance.Repeats > before.Allowance.Repeats, "allowance.used", nil},
		{r.Allowance.Ended != before.Allowance.Ended, "allowance.ended", details{"reason": r.Allowance.Ended}},
		{!r.Run.EndedAt.Equal(before.Run.EndedAt), "grant.ran", details{"exit_code": strconv.Itoa(r.Run.ExitCode), "signal": r.Run.Signal, "error": r.Run.Error}},
	} {
		if step.happened {
			audit.Record(tx, r.entry(step.kind, step.detail))
		}
	}
}

// refused records that the caller was refused a decision or a grant, if err says
// so, and has the transaction commit despite that. It returns err.
func refused(tx *store.Tx, caller people.Caller, r Request, noun string, err error) error {
	if err != nil {
		caller.Audit(tx, r.entry(noun+".refused", details{"code": fault.Code(err), "reason": err.Error(), "shell": caller.Shell}))
		tx.KeepOnError()
	}
	return err
}
