package relay

import (
	"cmp"
	"slices"

	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

// traffic is, per agent, what it sent or was sent; and per person the same, with
// their agents'.
const traffic = store.Log("traffic")

// viewers returns those in whose traffic the message is.
func (m Message) viewers() (ids []string) {
	for _, p := range m.parties() {
		if p.Kind != SystemParty {
			ids = append(ids, p.ID, string(p.Owner))
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// Traffic lists the messages that an agent of the caller's sent or was sent, newest
// first. With no address, they are the caller's own and those of all their agents.
func (r *Relay) Traffic(tx *store.Tx, caller people.Caller, address string, page Page) (List[Message], error) {
	of, err := r.Mailbox(tx, caller, cmp.Or(address, "me"))
	if err != nil {
		return List[Message]{}, err
	}
	return newestVisible(tx, caller, traffic.Of(of.ID), page), nil
}
