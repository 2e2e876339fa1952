package claims

import (
	"cmp"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// maxOverlaps is the most claims inside a folder or a glob that are looked up.
const maxOverlaps = 1000

// Filter selects claims.
type Filter struct {
	Namespace string // default: an agent's own, and for a person all
	Agent     string
	Path      string // those that cover this path or glob, or lie within it
}

// List returns claims by namespace and path. A person may know of any, as of the
// agents' branches, and an agent of those in its namespace.
func (s *Service) List(tx *store.Tx, caller people.Caller, f Filter, page relay.Page) (list relay.List[Claim], err error) {
	namespace, holder := strings.ToLower(f.Namespace), relay.Agent{}
	if f.Agent != "" {
		if holder, err = s.relay.FindAgent(tx, f.Agent); err != nil {
			return list, err
		}
		namespace = holder.Namespace
	}
	if self, isAgent := relay.GetAgent(tx, relay.AgentID(caller.Agent)); isAgent {
		if namespace = cmp.Or(namespace, self.Namespace); namespace != self.Namespace {
			return list, fault.New(fault.Forbidden, "access_denied", "an agent sees only the files of its own namespace, %s", self.Namespace)
		}
	}
	if f.Path != "" {
		list.Items, err = onPath(tx, namespace, holder.ID, f.Path)
		return list, err
	}

	span := store.Span{After: page.Cursor, Limit: page.Limit + 1}
	index := byAgent.Of(string(holder.ID))
	if holder.ID == "" {
		if index = byPath; namespace != "" {
			span.Prefix = namespace + "/"
		}
	}
	members := index.Peek(tx, span).Members
	if len(members) > page.Limit {
		members, list.Next = members[:page.Limit], members[page.Limit-1]
	}
	if holder.ID != "" {
		for i, path := range members {
			members[i] = listKey(namespace, path, holder.ID)
		}
	}
	list.Items = listed(tx, members)
	return list, nil
}

func onPath(tx *store.Tx, namespace string, holder relay.AgentID, path string) ([]Claim, error) {
	named, err := patterns([]string{path})
	switch {
	case err != nil:
		return nil, err
	case namespace == "":
		return nil, fault.New(fault.Invalid, "namespace_required", "a path is within one namespace; name that too")
	}
	return slices.DeleteFunc(overlapping(tx, namespace, named[0]), func(c Claim) bool { return holder != "" && c.Agent != holder }), nil
}

// overlapping returns the claims that cover a pattern, or that it covers. Two globs
// that only cross, like src/** and **/*.go, are found out at an edit.
func overlapping(tx *store.Tx, namespace string, pattern Claim) []Claim {
	inside := slices.DeleteFunc(byPath.Peek(tx, store.Span{Prefix: baseKey(namespace, pattern.base())}).Members, func(member string) bool {
		_, path, _ := readListKey(member)
		return !pattern.covers(path)
	})
	return sorted(append(covering(tx, namespace, "", pattern.Path), listed(tx, inside[:min(len(inside), maxOverlaps)])...))
}

func readListKey(key string) (namespace, path string, agent relay.AgentID) {
	namespace, rest, _ := strings.Cut(key, "/")
	path, id, _ := strings.Cut(rest, "\t")
	return namespace, path, relay.AgentID(id)
}

// listed returns the claims in force that members of byPath stand for.
func listed(tx *store.Tx, members []string) (list []Claim) {
	var keys []string
	for _, member := range members {
		namespace, path, _ := readListKey(member)
		keys = append(keys, basesOf(namespace, path)...)
	}
	prefetch(tx, keys)
	for _, member := range members {
		namespace, path, agent := readListKey(member)
		if c, ok := find(tx, namespace, agent, path); ok && !c.lapsed(tx) {
			list = append(list, c)
		}
	}
	return list
}

// sorted orders claims by path, and leaves each once.
func sorted(list []Claim) []Claim {
	order := func(a, b Claim) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Agent, b.Agent)) }
	slices.SortFunc(list, order)
	return slices.CompactFunc(list, func(a, b Claim) bool { return order(a, b) == 0 })
}
