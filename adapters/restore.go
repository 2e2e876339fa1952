package adapters

import (
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/audit"
	"github.com/coordigent/coordigent/internal/verdict"
)

// tapLife is how long Telegram holds a tap, which does not say when it was made.
const tapLife = 3 * time.Minute

// predatesRestore turns away what the gateway may have acted on between a backup
// and its restore, since the marks of those events are gone.
func (in *inbound) predatesRestore() bool {
	restored := approvals.RestoredAt(in.tx)
	switch {
	case in.Kind == Tap && in.At.IsZero() && in.tx.Now().Sub(restored) < tapLife:
		in.say(notice("%s: the gateway has just been restored from a backup, and cannot tell when that button was pressed. Type your answer instead.", nothingDecided), binding{})
	case in.Kind != Message && in.Kind != Tap, in.At.IsZero(), !in.At.Before(restored):
		return false
	case in.known && (in.Kind == Tap || in.Private || in.reading.Meaning != verdict.Message):
		in.say(notice("Nothing was done: that is from before the gateway was restored from a backup. Send it again if it still stands."), binding{})
	}
	in.auditStale()
	return true
}

// auditStale records the refusal of a known person's answer that predates a restore.
func (in *inbound) auditStale() {
	id := in.tapped()
	if in.Kind == Message && in.Parent != nil {
		about, _ := bindings.Get(in.tx, in.here.message(in.Parent.ID))
		id = about.Request
	}
	r, _ := approvals.Load(in.tx, id)
	if in.known && (in.tapped() != "" || r.Call.Question || in.reading.Meaning != verdict.Message) {
		in.caller.Audit(in.tx, audit.Entry{
			Kind: "decision.refused", Request: string(id), Agent: r.Agent.ID, OwnerID: string(r.Owner.ID),
			Detail: map[string]string{"code": "before_restore"},
		})
	}
}
