package adapters

import (
	"fmt"
	"strings"

	"github.com/coordigent/coordigent/approvals"
	rt "github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/safetext"
)

// A card's body is laid out once, in less room than a message has, so that
// whatever is later said of its outcome fits too.
const (
	noteRoom      = 180
	progressRoom  = 160
	allowanceRoom = 100
	endingRoom    = 200 // so long only with several voters, and then there is no allowance
	bodyRoom      = rt.MaxLen - noteRoom - progressRoom - allowanceRoom - 150
	fieldRoom     = 400  // for a title, a folder or the list of scripts
	previewRoom   = 1200 // for a command that is attached
)

// layout is the part of a card that never changes.
type layout struct {
	title string
	body  rt.Doc
	whole bool // nothing was cut; otherwise the full text is attached
}

func layOut(r approvals.Request) layout {
	l := layout{whole: true}
	fit := func(text string, room int) string {
		if rt.Len(text) > room {
			l.whole = false
			return rt.Cut(text, room)
		}
		return text
	}
	l.title = fit(oneLine(r.Title), fieldRoom)
	head := rt.Doc{rt.Line(rt.Plain("From "), rt.Mono(r.Agent.String()), rt.Plain(", "+r.Owner.Name+"'s agent"))}

	var tail rt.Doc
	if r.Action.Dir != "" {
		tail = append(tail, rt.Line(rt.Plain("In "), rt.Mono(fit(oneLine(r.Action.Dir), fieldRoom))))
	}
	if len(r.Action.Scripts) > 0 {
		tail = append(tail, rt.Line(rt.Plain("Covers the present content of "), rt.Mono(fit(scriptList(r, ", ", 8), fieldRoom))))
	}
	if r.Rule != "" {
		tail = append(tail, rt.Line(rt.Plain("Rule: "+rt.Cut(oneLine(r.Rule), fieldRoom/2))))
	}
	tail = append(tail, rt.Line(rt.Plain("Request "), rt.Mono(string(r.ID)), rt.Plain(" for "+fit(r.AskedOf(), fieldRoom/2))).Spaced())

	// The command has the first claim on what room is left, and the reason the rest.
	const labels = 150
	room := bodyRoom - labels - rt.Len(l.title+head.String()+tail.String())
	var command rt.Doc
	if text := safetext.Exact(r.Action.Text); strings.TrimSpace(text) != "" {
		if rt.Len(text) > room {
			text = fit(text, min(room, previewRoom))
		}
		command, room = rt.Doc{rt.Pre(text).Spaced()}, room-rt.Len(text)
	}
	if detail := strings.TrimSpace(prose(r.Detail)); detail != "" {
		head = append(head, rt.Block{Kind: rt.Quote, Spans: []rt.Span{rt.Plain(fit(detail, max(room, 1)))}})
	}
	if !l.whole {
		command = append(command, rt.Line(rt.Strong("This is too long to show in full. All of it is attached below: read that first.")))
	}
	l.body = append(append(head, command...), tail...)
	return l
}

func scriptList(r approvals.Request, separator string, hashLen int) string {
	list := make([]string, len(r.Action.Scripts))
	for i, s := range r.Action.Scripts {
		path := strings.TrimPrefix(s.Path, r.Action.Dir+"/")
		list[i] = fmt.Sprintf("%s (sha256 %.*s)", oneLine(path), hashLen, oneLine(s.SHA256))
	}
	return strings.Join(list, separator)
}

// headline opens a card, and the answer to a decision.
func headline(r approvals.Request) string {
	switch {
	case r.Call.Question && r.Status == approvals.Pending:
		return "❓ Question: "
	case r.Call.Question && r.Status == approvals.Approved:
		return "✅ Answered: "
	case r.Call.Question && r.Status == approvals.Denied:
		return "⛔ Declined: "
	}
	return map[approvals.Status]string{
		approvals.Pending:   "🔐 Approval needed: ",
		approvals.Approved:  "✅ Approved: ",
		approvals.Denied:    "⛔ Denied: ",
		approvals.Expired:   "⌛ Expired: ",
		approvals.Cancelled: "↩️ Withdrawn: ",
	}[r.Status]
}

// card renders a request as it stands now, so that repeating or reordering
// updates does no harm.
func card(r approvals.Request) Content { return layOut(r).card(r) }

// card adds r's present state to its layout.
func (l layout) card(r approvals.Request) Content {
	text := append(rt.Doc{rt.Line(rt.Strong(headline(r) + l.title))}, l.body...)
	if r.Status == approvals.Pending {
		hint := "Use a button, or reply “approve”, or “deny” with a reason."
		if r.Call.Question {
			hint = "Use a button, or reply with your answer."
		}
		if r.Restored {
			text = append(text, rt.Line(rt.Strong(r.Progress())))
		}
		return Content{append(append(text, standing(r)...), rt.Line(rt.Plain(hint))), cardButtons(r)}
	}
	text = append(text, rt.Line(rt.Strong(rt.Cut(r.Ending(), endingRoom))))
	if note := strings.TrimSpace(prose(r.Outcome.Note)); note != "" {
		text = append(text, rt.Block{Kind: rt.Quote, Spans: []rt.Span{rt.Plain(rt.Cut(note, noteRoom))}})
	}
	if progress := r.Progress(); progress != "" {
		text = append(text, rt.Line(rt.Plain(rt.Cut(oneLine(progress), progressRoom))))
	}
	if allowance := r.Allowance.String(); allowance != "" {
		text = append(text, rt.Line(rt.Plain(rt.Cut(allowance, allowanceRoom))))
	}
	return Content{text, cardButtons(r)}
}

// standing says how far a pending request has come, in the room that its outcome will have.
func standing(r approvals.Request) (lines rt.Doc) {
	if tally := r.Tally(); tally != "" {
		lines = append(lines, rt.Line(rt.Strong(rt.Cut(tally, noteRoom))))
	}
	if !r.Escalated.Empty() {
		lines = append(lines, rt.Line(rt.Plain(rt.Cut("Escalated to "+r.Escalated.String(), progressRoom))))
	}
	return append(lines, rt.Line(rt.Plain("Deadline: "+approvals.When(r.ExpiresAt))))
}

// fullText is all that a card would show if it had the room.
func fullText(r approvals.Request) string {
	var s strings.Builder
	for _, part := range [][2]string{
		{"Request " + string(r.ID), oneLine(r.Title)},
		{"Approvers", r.AskedOf()},
		{"Folder", oneLine(r.Action.Dir)},
		{"Scripts", scriptList(r, "\n", 64)},
		{"Command", safetext.Exact(r.Action.Text)},
		{"Reason", prose(r.Detail)},
	} {
		if part[1] != "" {
			fmt.Fprintf(&s, "== %s ==\n%s\n\n", part[0], part[1])
		}
	}
	return s.String()
}

// maxChoices is the most requests, or agents, offered as buttons at once.
const maxChoices = 6

// choice puts requests to a person, each with its own buttons.
func choice(lead string, requests []approvals.Request) Content {
	c := Content{Text: rt.Text(lead)}
	for _, r := range requests[:min(len(requests), maxChoices)] {
		id := string(r.ID)
		c.Text = append(c.Text, rt.Line(rt.Mono(id), rt.Plain(" "), rt.Strong(rt.Cut(oneLine(r.Title), 100)), rt.Plain(" from "+r.Agent.String())).Spaced())
		if command := safetext.Exact(r.Action.Text); rt.Len(command) > 250 {
			c.Text = append(c.Text, rt.Line(rt.Plain("Its command is long: read it on the card.")))
		} else if strings.TrimSpace(command) != "" {
			c.Text = append(c.Text, rt.Pre(command))
		}
		if r.Call.Question {
			c.Text = append(c.Text, rt.Line(rt.Plain("It is a question: answer it on its card.")))
			continue
		}
		c.Buttons = append(c.Buttons, []Button{{"Approve " + id, VerbApprove, id}, {"Deny " + id, VerbDeny, id}})
	}
	if len(requests) > maxChoices {
		c.Text = append(c.Text, rt.Line(rt.Plain("There are more: answer those on their cards.")).Spaced())
	}
	return c
}
