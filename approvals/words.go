package approvals

import (
	"fmt"
	"time"

	"github.com/coordigent/coordigent/internal/people"
)

// When writes a time as people read it here, in the gateway's time zone.
func When(t time.Time) string { return t.Local().Format("Mon 2 Jan 15:04 MST") }

// Ending says how a request ended, without the note: "Approved by alice on
// Slack, Fri 25 Dec 08:02 UTC".
func (r Request) Ending() string {
	var by string
	if r.Outcome.By.ID != "" {
		by = " by " + r.Outcome.By.Name + map[string]string{
			people.Slack: " on Slack", people.Telegram: " on Telegram", people.ViaAPI: " with a token",
		}[r.Outcome.Via]
	}
	switch r.Status {
	case Approved:
		if r.Call.Question {
			return "Answered" + by + ", " + When(r.Outcome.At)
		}
		return "Approved" + by + ", " + When(r.Outcome.At)
	case Denied:
		return "Denied" + by + ", " + When(r.Outcome.At)
	case Cancelled:
		return "Withdrawn" + by + ", " + When(r.Outcome.At)
	default:
		return "Expired at " + When(r.ExpiresAt) + " with no decision"
	}
}

// Progress says what has come of an outcome. That it is recorded, that the
// agent has it and that the action ran are separate facts.
func (r Request) Progress() string {
	switch {
	case r.Status == Pending && r.Restored:
		return "Restored from a backup: this may have been decided and run since, so check first. Earlier replies do not count"
	case r.Grant.Void == restored:
		return "The approval is void: " + restored
	case r.Status != Approved && r.Status != Denied:
		return ""
	case r.Call.Question && !r.Outcome.DeliveredAt.IsZero():
		return "Delivered to the agent"
	case r.Run.Tool && r.Run.ExitCode != 0:
		return "The call ran and failed"
	case r.Run.Tool:
		return "The call ran"
	case r.Run.Error != "":
		return "The command did not start: " + r.Run.Error
	case r.Run.Signal != "":
		return fmt.Sprintf("The command was ended by signal %s (exit status %d) after %s", r.Run.Signal, r.Run.ExitCode, r.runTime())
	case !r.Run.EndedAt.IsZero() && r.Run.ExitCode != 0:
		return fmt.Sprintf("The command ran and failed: exit status %d after %s", r.Run.ExitCode, r.runTime())
	case !r.Run.EndedAt.IsZero():
		return fmt.Sprintf("The command ran: exit status 0 after %s", r.runTime())
	case !r.Grant.SpentAt.IsZero():
		return "The command was started " + When(r.Grant.SpentAt) + "; no result yet"
	case r.Grant.Void != "" && (r.Grant.Void != lapsed || r.Outcome.DeliveredAt.IsZero()):
		return "Not run: " + r.Grant.Void
	case !r.Outcome.DeliveredAt.IsZero():
		return "Delivered to the agent"
	}
	return "Not yet picked up by the agent"
}

func (r Request) runTime() time.Duration {
	d := r.Run.EndedAt.Sub(r.Grant.SpentAt)
	if d < time.Second {
		return d.Round(time.Millisecond)
	}
	return d.Round(time.Second)
}
