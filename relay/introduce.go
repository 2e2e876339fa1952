package relay

import (
	"fmt"

	"github.com/coordigent/coordigent/internal/safetext"
)

// Introduction tells another agent, in Markdown, who this is and what it has chosen
// to share of its work.
func (a Agent) Introduction() string {
	text := fmt.Sprintf("%s (%s's agent", safetext.Span(a.Name), a.Owner.Name)
	if a.Branch != "" {
		text += ", on branch " + safetext.Span(a.Branch)
	}
	if a.Task != "" {
		text += ", working on " + safetext.Span(a.Task)
	}
	return text + ")"
}

// Directions tells another agent how to write to this one.
func (a Agent) Directions() string {
	return fmt.Sprintf("Write to it with the message_send tool or `coord msg %s TEXT`.", a.Party())
}
