package sessions

import (
	"context"
	"log/slog"

	"github.com/coordigent/coordigent/internal/safetext"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
	"github.com/coordigent/coordigent/relay"
)

const absences = timers.Queue("session-away")

// RunAbsences tells owners of the prompts that have waited too long in a
// terminal and that chat cannot answer, until ctx ends.
func (t *Tracker) RunAbsences(ctx context.Context, st *store.Store, log *slog.Logger) {
	absences.Run(ctx, st, log, func(tx *store.Tx, id string) {
		before, _ := sessions.Get(tx, relay.AgentID(id))
		if before.Attention == "" || tx.Now().Before(before.AwayAt) {
			return
		}
		agent, _ := relay.GetAgent(tx, before.Agent)
		thread := before.Journal
		if thread == "" {
			thread = relay.OpenThread(tx, agent, subject(agent), "")
		}
		t.tellOwner(tx, agent, thread, "I am waiting for you in my terminal, since this client takes no answer from chat:"+safetext.Block(before.Attention))
		after := before
		after.Attention = ""
		save(tx, before, after)
	})
}
