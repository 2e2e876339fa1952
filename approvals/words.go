package approvals

import (
	"fmt"
	"strings"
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
		by = " by " + Vote{By: r.Outcome.By, Via: r.Outcome.Via}.String()
	}
	switch r.Status {
	case Approved:
		if r.Call.Question {
			return "Answered" + by + ", " + When(r.Outcome.At)
		}
		if len(r.Votes) > 1 {
			by = " by " + r.voters()
		}
		return "Approved" + by + ", " + When(r.Outcome.At)
	case Denied:
		if r.Call.Question {
			return "Declined" + by + ", " + When(r.Outcome.At)
		}
		return "Denied" + by + ", " + When(r.Outcome.At)
	case Cancelled:
		return "Withdrawn" + by + ", " + When(r.Outcome.At)
	default:
		return "Expired at " + When(r.ExpiresAt) + " with no decision"
	}
}

// announcement is the message that tells the agent how a request ended.
func (r Request) announcement() (subject, text string) {
	if r.Call.Question && r.Status == Approved {
		return "answered: " + r.Title, fmt.Sprintf("Question %s has its answer, which approves no action. %s.\n\nAnswer: %s", r.ID, r.Ending(), r.Outcome.Note)
	}
	text = fmt.Sprintf("Request %s is %s. %s.", r.ID, r.Status, r.Ending())
	if r.Outcome.Note != "" {
		text += "\n\nNote: " + r.Outcome.Note
	}
	if r.Status == Approved && r.isToolCall() {
		text += "\n\nIf you have not yet made the call, make it again now, exactly as before."
	}
	return string(r.Status) + ": " + r.Title, text
}

// String says who voted, and where: "alice on Slack".
func (v Vote) String() string { return v.By.Name + people.Whence(v.Via) }

func (r Request) voters() string { return joined(r.Votes, " and ") }

// AskedOf says who must agree: "2 of alice, bob, carol, and dave".
func (r Request) AskedOf() string { return joined(r.AllNeeds(), ", and ") }

func joined[T fmt.Stringer](items []T, separator string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.String()
	}
	return strings.Join(texts, separator)
}

// Tally says how far a request that takes several people has come: "1 of 2
// approvals, from alice on Slack". For any other it is "". One vote can count for
// several needs, so those have no total, and the tally says who is missing.
func (r Request) Tally() string {
	if !r.Joint() {
		return ""
	}
	var from string
	if len(r.Votes) > 0 {
		from = ", from " + r.voters()
	}
	if len(r.Needs) == 1 {
		n := r.Needs[0]
		return fmt.Sprintf("%d of %d approvals%s", min(n.Count(r), n.Quorum), n.Quorum, from)
	}
	tally := fmt.Sprintf("%d approvals%s", len(r.Votes), from)
	if len(r.Votes) == 1 {
		tally = "1 approval" + from
	}
	if missing := r.missing(); r.Status == Pending && len(missing) > 0 {
		tally += "; it still needs " + joined(missing, ", and ")
	}
	return tally
}

// missing returns what is left of each need that the votes do not meet.
func (r Request) missing() (left []Need) {
	for _, n := range r.Needs {
		if n.Quorum -= n.Count(r); n.Quorum > 0 {
			for _, v := range r.Votes {
				if n.Approvers.But.ID == "" { // "everyone" has room for one exception
					n.Approvers = n.Approvers.without(v.By)
				}
			}
			left = append(left, n)
		}
	}
	return left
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
	case r.Outcome.Effect != "":
		return r.Outcome.Effect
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
