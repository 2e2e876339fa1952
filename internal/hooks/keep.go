package hooks

import (
	"context"
	"errors"

	"github.com/coordigent/coordigent/internal/residence"
)

// keeps reports whether the session outlives its terminal while a card is pending.
func (h *hook) keeps() bool { return h.KeepParked && !h.underRunner && (h.moment != end || !h.cleared) }

// lend lets this machine's runner resume the session, should its terminal close
// with a card pending. A client that runs as a resident is not lent, since that
// would change what the runner starts for the resident.
func (h *hook) lend(a *agent) {
	if a.Kind != "session" {
		return
	}
	folder, err := residence.Of(h.home, a.AgentID)
	if err = errors.Join(h.homeErr, err); err == nil {
		if kept, _ := folder.Session(); kept == (residence.Session{ID: h.session}) {
			return
		}
		err = folder.Borrow(h.dialect.name, h.project, h.session)
	}
	if err != nil {
		h.warn(errors.Join(errors.New("this session cannot be resumed once its terminal closes"), err))
	}
}

// closing tells a terminal that is closing, after which the card stays, from a
// person who has interrupted the call.
func (h *hook) closing(ctx context.Context) bool {
	process := h.sessionEvent().Process
	if !h.keeps() || process == nil {
		return false
	}
	limit, cancel := context.WithTimeout(ctx, grace+pulse/2)
	defer cancel()
	alive, stop := whileAlive(limit, process)
	defer stop()
	<-alive.Done()
	return limit.Err() == nil
}
