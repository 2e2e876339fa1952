package hooks

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/coordigent/coordigent/client"
)

// nudge becomes the prompt of the turn that a wake-up begins. The prompt's own
// hook then hands over the mail, so a wake-up that is lost loses nothing.
const nudge = "Coordigent has a message or a decision for you. If it is not shown here, call the coordigent.message.inbox tool."

// wake waits beside an idle session, and wakes it with the blocking status.
func (h *hook) wake(ctx context.Context) int {
	// `claude -p` has no idle time, and would wait for this hook before it exits.
	if h.moment != stop && h.moment != start || h.Getenv("CLAUDE_CODE_ENTRYPOINT") == "sdk-cli" {
		return 0
	}
	e := h.sessionEvent()
	e.Type, e.Listener, e.Text = client.SessionListen, rand.Text(), ""
	ctx, cancel := whileAlive(ctx, e.Process)
	defer cancel()

	a, err := persist(ctx, func() (*agent, error) { return h.report(ctx, e, poll) })
	var wake client.Wake
	for err == nil && !wake.Wake && !wake.Over {
		wake, err = persist(ctx, func() (client.Wake, error) { return a.gateway.WaitWake(ctx, e.Listener, poll) })
	}
	switch {
	case err == nil && wake.Wake:
		return h.print(output{stderr: nudge + "\n", status: blocking})
	case err != nil && ctx.Err() == nil && !errors.Is(err, errEnded):
		h.warn(err)
	}
	return 0
}
