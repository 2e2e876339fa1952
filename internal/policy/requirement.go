package policy

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/coordigent/coordigent/internal/timers"
)

// Off is the interval that switches off what the gateway would do by default.
const Off time.Duration = -1

const defaultExpiry = 24 * time.Hour // the gateway's

// Requirement is one approval that a call needs. Zero values stand for the
// gateway's defaults.
type Requirement struct {
	Approvers []string // people, groups, "owner" or "everyone"
	Quorum    int      // how many of them must approve
	NotOwner  bool     // the agent's owner is not one of them
	Expires   time.Duration

	RemindEvery   time.Duration
	EscalateAfter time.Duration
	EscalateTo    []string // who else may approve from then on

	Channel string // one of the gateway's, by name
	Reason  string
}

// Require adds a requirement to a list, or tightens one that the same people
// meet. Those that differ in who may ever approve stay apart, so that neither
// loosens the other.
func Require(list []Requirement, needs Requirement) []Requirement {
	i := slices.IndexFunc(list, func(r Requirement) bool {
		return slices.Equal(r.Approvers, needs.Approvers) && r.NotOwner == needs.NotOwner &&
			slices.Equal(r.EscalateTo, needs.EscalateTo) && r.EscalateAfter == needs.EscalateAfter
	})
	if i < 0 {
		needs.Approvers = slices.Clone(needs.Approvers)
		return append(list, needs)
	}
	merged := &list[i]
	if needs.life() < merged.life() {
		merged.Expires = needs.Expires
	}
	merged.Quorum = max(merged.Quorum, needs.Quorum)
	merged.RemindEvery, merged.Channel = cmp.Or(merged.RemindEvery, needs.RemindEvery), cmp.Or(merged.Channel, needs.Channel)
	merged.Reason = joinReasons(merged.Reason, needs.Reason)
	return list
}

func (r Requirement) life() time.Duration { return cmp.Or(r.Expires, defaultExpiry) }

// namesWho reports whether r says more of who must approve than the defaults do.
func (r Requirement) namesWho() bool { return len(r.Approvers) > 0 || r.Quorum > 1 || r.NotOwner }

func joinReasons(a, b string) string {
	switch {
	case strings.Contains(a, b):
		return a
	case strings.Contains(b, a):
		return b
	}
	return cut(a+"; "+b, 500)
}

// ParseInterval reads the time until a reminder or an escalation. Nothing is 0.
func ParseInterval(text string) (time.Duration, error) {
	switch text = strings.ToLower(strings.Join(strings.Fields(text), "")); text {
	case "":
		return 0, nil
	case "off":
		return Off, nil
	}
	d, err := timers.ParseDuration(text)
	if err != nil || d < time.Second {
		return 0, errors.New("write a length of time of a second or more, such as 30m, 4h or 2d, or off")
	}
	return d, nil
}

// FormatInterval writes what ParseInterval reads.
func FormatInterval(d time.Duration) string {
	switch d {
	case 0:
		return ""
	case Off:
		return "off"
	}
	return d.String()
}
