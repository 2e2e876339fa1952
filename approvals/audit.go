package approvals

import (
	"maps"
	"strconv"
	"strings"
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
	return audit.Entry{Kind: kind, Request: string(r.ID), Agent: r.Agent.ID, OwnerID: string(r.Owner.ID), Detail: audited(all)}
}

// audited makes details fit for the trail.
func audited(all details) details {
	maps.DeleteFunc(all, func(_, text string) bool { return text == "" })
	for name, text := range all {
		all[name] = richtext.Cut(safetext.Mask(text), maxAudited)
	}
	return all
}

// auditChange records what a change to a request amounts to.
func auditChange(tx *store.Tx, before, r Request) {
	if before.Status == "" {
		audit.Record(tx, r.entry("request.made", details{
			"agent": r.Agent.String(), "owner": r.Owner.Name, "approvers": r.Approvers.String(), "expires_at": r.ExpiresAt.Format(time.RFC3339),
			"action": r.Action.Text, "dir": r.Action.Dir, "digest": r.Action.Digest(), "needs": r.AskedOf(), "channels": strings.Join(r.Channels, ", "),
		}))
	}
	auditVotes(tx, before, r)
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
		{r.Reminders.Sent > before.Reminders.Sent, "request.reminded", details{"reminder": strconv.Itoa(r.Reminders.Sent)}},
		{!r.EscalatedAt.Equal(before.EscalatedAt), "request.escalated", details{"to": r.Escalated.String()}},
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

// auditVotes records each vote on a request that takes several people. Where one
// is enough, the outcome's entry says all.
func auditVotes(tx *store.Tx, before, r Request) {
	for _, v := range before.Votes {
		if _, stands := r.voteOf(v.By.ID); !stands {
			why := "the voter was removed"
			if _, known := people.Get(tx, v.By.ID); known {
				why = "the gateway was restored from a backup"
			}
			audit.Record(tx, r.entry("vote.voided", details{"voter": v.By.Name, "voter_id": string(v.By.ID), "reason": why}))
		}
	}
	for _, v := range r.Votes {
		if old, _ := before.voteOf(v.By.ID); r.Joint() && (!old.At.Equal(v.At) || old.Note != v.Note) {
			e := r.entry("request.voted", details{"note": v.Note, "tally": r.Tally()})
			e.By, e.ByID, e.Via = v.By.Name, string(v.By.ID), v.Via
			audit.Record(tx, e)
		}
	}
}

// refused records that the policy refused a request, which therefore has no id.
func (spec Spec) refused(tx *store.Tx, caller people.Caller, err error) error {
	r := Request{Title: spec.Title, Owner: caller.Person.Ref()}
	r.Agent.ID = caller.Agent
	caller.Audit(tx, r.entry("request.refused", details{"code": fault.Code(err), "reason": err.Error(), "action": spec.Action.Text, "dir": spec.Action.Dir}))
	tx.KeepOnError()
	return err
}

// refused records that the caller was refused a decision or a grant, if err says
// so, and has the transaction commit despite that. It returns err.
func refused(tx *store.Tx, caller people.Caller, r Request, noun string, err error) error {
	if err != nil {
		if !r.visibleTo(caller) {
			r.Title = "" // they can read the entry
		}
		caller.Audit(tx, r.entry(noun+".refused", details{"code": fault.Code(err), "reason": err.Error(), "shell": caller.Shell}))
		tx.KeepOnError()
	}
	return err
}
