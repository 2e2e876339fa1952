package approvals

import (
	"github.com/coordigent/coordigent/internal/retention"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// keeper has a request go with its thread, and keeps both for as long as it can
// still be decided or used.
var keeper = relay.Keeper{
	NeedsMessage: func(tx *store.Tx, m relay.Message) bool { return inUse(tx, m.Ref) },
	NeedsThread:  func(tx *store.Tx, t relay.Thread) bool { return inUse(tx, t.Ref) },
	ThreadGone: func(tx *store.Tx, t relay.Thread) {
		if r, found := About(tx, t.Ref); found {
			retention.Delete(tx, r.ID.Key())
			byStatus.Of("all").Remove(tx, r.listKey())
			byStatus.Of(string(r.Status)).Remove(tx, r.listKey())
		}
	},
}

func inUse(tx *store.Tx, ref string) bool {
	r, _ := About(tx, ref)
	// A job lives until its command has ended, or can no longer be waited for.
	job, _ := relay.GetAgent(tx, r.AgentID())
	return r.Status == Pending || r.Grant.Open() || r.Allowance.Open() || r.OwnAgent && job.Live()
}
