package approvals

import (
	"cmp"
	"strings"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/shortid"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

const listStampLen = 14

// ParseID returns an id in its stored form, however a person typed it. An id is
// never abbreviated: a slip must not land on another request.
func ParseID(typed string) ID { return ID(shortid.Clean(typed)) }

// Load returns a request with no regard to who asks, for the gateway's own use.
func Load(tx *store.Tx, id ID) (Request, bool) { return requests.Get(tx, id) }

// About returns the request that a thread's or a message's Ref names.
func About(tx *store.Tx, ref string) (Request, bool) {
	id, ok := strings.CutPrefix(ref, refPrefix)
	if !ok {
		return Request{}, false
	}
	return Load(tx, ID(id))
}

// Get returns a request to its agent, the agent's owner or an approver.
func Get(tx *store.Tx, caller people.Caller, id ID) (Request, error) {
	r, ok := Load(tx, id)
	if !ok || !r.visibleTo(caller) {
		return Request{}, notFound(id)
	}
	return r, nil
}

// own returns a request to its agent or the agent's owner.
func own(tx *store.Tx, caller people.Caller, id ID, what string) (Request, error) {
	r, err := Get(tx, caller, id)
	if err == nil && !r.Agent.OpenTo(caller) {
		return Request{}, fault.New(fault.Forbidden, "not_owner", "request %s is from %s's agent, and only they can %s", r.ID, r.Owner.Name, what)
	}
	return r, err
}

func notFound(id ID) error {
	return fault.New(fault.NotFound, "approval_not_found", "you have no request %.64q; `coord approval list` shows yours", id)
}

// List returns the requests that Get would, newest first. An empty status
// means all.
func List(tx *store.Tx, caller people.Caller, status Status, page relay.Page) relay.List[Request] {
	return list(tx, status, page, func(r Request) bool { return r.visibleTo(caller) })
}

// AllPending lists pending requests with no regard to who asks.
func AllPending(tx *store.Tx, page relay.Page) relay.List[Request] {
	return list(tx, Pending, page, func(Request) bool { return true })
}

func list(tx *store.Tx, status Status, page relay.Page, keep func(Request) bool) relay.List[Request] {
	var (
		index = byStatus.Of(cmp.Or(string(status), "all"))
		span  = store.Span{Reverse: true, After: page.Cursor, Limit: max(page.Limit+1, 50)}
		found relay.List[Request]
	)
	for {
		members := index.Peek(tx, span).Members
		ids := make([]string, len(members))
		for i, member := range members {
			ids[i], span.After = member[listStampLen:], member
		}
		for _, r := range requests.All(tx, ids) {
			if !keep(r) || status != "" && r.Status != status {
				continue
			}
			if len(found.Items) == page.Limit {
				found.Next = found.Items[page.Limit-1].listKey()
				return found
			}
			found.Items = append(found.Items, r)
		}
		if len(members) < span.Limit {
			return found
		}
	}
}

// PendingCount counts all pending requests.
func PendingCount(tx *store.Tx) int {
	return byStatus.Of(string(Pending)).Peek(tx, store.Span{Limit: 1}).Total
}

// Awaiting reports whether an agent has a request pending.
func Awaiting(tx *store.Tx, agent relay.AgentID) bool {
	return pendings.Of(string(agent)).Peek(tx, store.Span{Limit: 1}).Total > 0
}

// PendingOf lists an agent's pending requests. The commit fails if that changes first.
func PendingOf(tx *store.Tx, agent relay.AgentID) (ids []ID) {
	for _, id := range pendings.Of(string(agent)).Range(tx, store.Span{}).Members {
		ids = append(ids, ID(id))
	}
	return ids
}

// Awaited names who may vote on a request and has not, while it is pending.
func (r Request) Awaited(tx *store.Tx) []string {
	names := []string{}
	if r.Status != Pending {
		return names
	}
	for _, person := range r.Approvers.Present(tx) {
		if _, voted := r.voteOf(person.ID); !voted {
			names = append(names, person.Name)
		}
	}
	return names
}
