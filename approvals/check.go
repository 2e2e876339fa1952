package approvals

import (
	"fmt"
	"maps"
	"slices"

	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

// Trouble is something about who must agree that the gateway's admin should know.
type Trouble struct {
	Stops     bool // it has requests refused
	Text, Fix string
}

// Check looks over the gateway's policy, groups and escalation.
func (s *Service) Check(tx *store.Tx) (found []Trouble) {
	b := s.Policy()
	if b.Err != nil {
		found = append(found, Trouble{true, "The gateway refuses all requests: " + b.Err.Error(), "Mend policy.yaml in the gateway's COORD_HOME"})
	}
	if trouble, differs := s.otherPolicy(tx); differs {
		found = append(found, trouble)
	}
	var joint bool
	admin, _ := people.Admin(tx)
	for _, rule := range b.Requirements() {
		joint = joint || rule.Quorum > 1 || rule.NotOwner
		if _, err := s.demands(tx, admin, []Requirement{rule}); err != nil {
			found = append(found, Trouble{false, "A rule of the gateway's policy cannot be met for the admin's agents: " + err.Error(), "Correct the rule, or the settings"})
		}
	}
	if joint && s.config.DecideFrom == people.Anywhere {
		found = append(found, Trouble{false, "The gateway's policy asks for a second person, but the admin's token can act as anyone", "Set COORD_DECIDE_FROM=chat"})
	}
	for _, group := range slices.Sorted(maps.Keys(s.config.Groups)) {
		for _, member := range s.config.Groups[group] {
			if _, known := people.Named(tx, member); !known {
				found = append(found, Trouble{false, fmt.Sprintf("The group %s lists %s, whom the gateway does not know", group, member), "Add them, or take them out of COORD_GROUPS"})
			}
		}
	}
	if _, err := s.lookUp(tx, people.Person{}, s.config.EscalateTo); err != nil {
		found = append(found, Trouble{false, "In COORD_ESCALATE_TO, " + err.Error(), "Add them, or take them out"})
	}
	return found
}
