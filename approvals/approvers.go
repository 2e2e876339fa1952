package approvals

import (
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

const (
	owner    = "owner"
	everyone = "everyone"
)

// Approvers are a set of people.
type Approvers struct {
	Everyone bool         `json:"everyone,omitempty"`
	But      people.Ref   `json:"but,omitzero"` // with Everyone
	People   []people.Ref `json:"people,omitempty"`
}

// Include reports whether a person is among the approvers.
func (a Approvers) Include(id people.ID) bool {
	return a.Everyone && id != a.But.ID || slices.ContainsFunc(a.People, func(p people.Ref) bool { return p.ID == id })
}

// Empty reports whether there is nobody.
func (a Approvers) Empty() bool { return !a.Everyone && len(a.People) == 0 }

// Present returns those of the approvers whom the gateway knows now.
func (a Approvers) Present(tx *store.Tx) (list []people.Person) {
	if a.Everyone {
		return slices.DeleteFunc(people.All(tx), func(p people.Person) bool { return !a.Include(p.ID) })
	}
	for _, ref := range a.People {
		if person, ok := people.Get(tx, ref.ID); ok {
			list = append(list, person)
		}
	}
	return list
}

// Names lists the approvers as a request would name them.
func (a Approvers) Names() []string {
	if a.Everyone {
		return []string{everyone}
	}
	names := make([]string, len(a.People))
	for i, p := range a.People {
		names[i] = p.Name
	}
	return names
}

func (a Approvers) String() string {
	switch {
	case a.Everyone && a.But.ID != "":
		return "any paired person but " + a.But.Name
	case a.Everyone:
		return "any paired person"
	}
	return strings.Join(a.Names(), " or ")
}

func (a Approvers) with(b Approvers) Approvers {
	if !a.Everyone && !b.Everyone {
		all := slices.Concat(a.People, b.People)
		slices.SortFunc(all, func(p, q people.Ref) int { return strings.Compare(p.Name, q.Name) })
		return Approvers{People: slices.Compact(all)}
	}
	if !a.Everyone {
		a, b = b, a
	}
	if a.But.ID != "" && b.Include(a.But.ID) {
		a.But = people.Ref{}
	}
	return a
}

// without takes out the agent's owner, the one person who is ever left out.
func (a Approvers) without(p people.Ref) Approvers {
	if a.Everyone {
		return Approvers{Everyone: true, But: p}
	}
	return Approvers{People: slices.DeleteFunc(slices.Clone(a.People), func(q people.Ref) bool { return q.ID == p.ID })}
}

func (a Approvers) within(b Approvers) bool {
	if a.Everyone {
		return b.Everyone && (b.But.ID == "" || b.But.ID == a.But.ID)
	}
	return !slices.ContainsFunc(a.People, func(p people.Ref) bool { return !b.Include(p.ID) })
}

// lookUp finds whom names stand for. With an error for a name that is nobody's,
// it still returns the rest. A group has those of its members who are known.
func (s *Service) lookUp(tx *store.Tx, agentOwner people.Person, names []string) (a Approvers, err error) {
	var named Approvers
	for _, name := range names {
		name = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(name)), "@")
		switch members, isGroup := s.config.Groups[name]; {
		case name == everyone:
			a.Everyone = true
		case name == owner:
			named.People = append(named.People, agentOwner.Ref())
		case isGroup:
			for _, member := range members {
				if person, ok := people.Named(tx, member); ok {
					named.People = append(named.People, person.Ref())
				}
			}
		default:
			if person, unknown := people.Find(tx, name); unknown != nil {
				err = unknown
			} else {
				named.People = append(named.People, person.Ref())
			}
		}
	}
	return a.with(named), err
}

// UnknownDefaultApprover returns a name among the default approvers that is
// nobody's, if there is one.
func (s *Service) UnknownDefaultApprover(tx *store.Tx) (string, bool) {
	for _, name := range s.config.DefaultApprovers {
		if _, err := s.lookUp(tx, people.Person{}, []string{name}); err != nil {
			return name, true
		}
	}
	return "", false
}
