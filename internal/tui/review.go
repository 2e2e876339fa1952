package tui

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/coordigent/coordigent/client"
)

// confirmKey is the only key that decides. No text holds it, so neither typing ahead
// nor a paste can, even in a terminal that passes a paste off as keys.
const confirmKey = "ctrl+y"

type verdict int

const (
	undecided verdict = iota
	approve
	deny
)

// review shows one request in full, and is the only way to decide it.
type review struct {
	request client.Approval
	gone    bool // it is no longer pending
	read    bool // the end of what it covers has been on the screen

	verdict verdict
	note    form
	pager   pager
}

func (r *review) refresh(m *model) tea.Cmd {
	id := r.request.ID
	if i := slices.IndexFunc(m.Approvals, func(a client.Approval) bool { return a.ID == id }); i >= 0 {
		r.request = m.Approvals[i]
		return nil
	}
	r.gone = true
	if r.request.Status != client.Pending {
		return nil
	}
	return call(func() (client.Approval, error) { return m.client.Approval(m.ctx, id) },
		func(ended client.Approval, err error) tea.Cmd {
			if err == nil {
				r.request = ended
			}
			return nil
		})
}

func (r *review) press(m *model, key tea.KeyPressMsg) tea.Cmd {
	name := key.String()
	switch {
	case name == "esc", name == "q" && r.verdict == undecided:
		m.close(r)
	case r.verdict == undecided:
		r.pager.scroll(name)
		return r.act(m, name)
	case name == "up", name == "down", name == "pgup", name == "pgdown":
		r.pager.scroll(name)
	case name == confirmKey:
		return r.decide(m)
	case name == "enter" && !r.gone:
		m.say(yellow, "Press %s to %s.", confirmKey, r.verb())
	case name == "tab" && r.offersChoices() && !r.note.busy:
		choices := r.request.Choices
		next := choices[(slices.Index(choices, r.note.String())+1)%len(choices)]
		r.note.editor = editor{}
		r.note.insert(next)
	default:
		r.note.press(key)
	}
	return nil
}

// act takes the keys that mean the same here as on the request's row.
func (r *review) act(m *model, key string) tea.Cmd {
	switch key {
	case "a", "d":
		if !m.Me.MayDecide {
			m.say(yellow, "This login cannot decide. Answer in chat, or from your own terminal after `coord login`.")
		} else if r.verdict = deny; key == "a" {
			r.verdict = approve
		}
	case "m":
		m.compose(toAgent(r.request.AgentID, r.request.Namespace, r.request.Agent))
	case "t":
		return m.openThread(r.request.ThreadID)
	}
	return nil
}

func (r *review) paste(_ *model, text string) {
	if r.verdict != undecided {
		r.note.paste(text)
	}
}

func (r *review) offersChoices() bool { return r.verdict == approve && len(r.request.Choices) > 0 }

func (r *review) verb() string {
	switch {
	case r.request.Question && r.verdict == approve:
		return "answer"
	case r.request.Question:
		return "decline"
	case r.verdict == approve:
		return "approve"
	}
	return "deny"
}

func (r *review) decide(m *model) tea.Cmd {
	if r.note.busy || r.gone {
		return nil
	}
	if r.verdict == approve && !r.read {
		m.say(yellow, "There is more to this request. Read to its end first, with ↓ or pgdown.")
		return nil
	}
	c, id, note := r.note.submit(m.client), r.request.ID, r.note.String()
	decide := c.Deny
	if r.verdict == approve {
		decide = c.Approve
	}
	return call(func() (client.Approval, error) { return decide(m.ctx, id, note) },
		func(after client.Approval, err error) tea.Cmd {
			r.note.settle(err)
			switch {
			case errors.Is(err, client.ErrUnavailable):
				m.say(red, "No answer from the gateway, so it may not have your decision. Trying again is safe.")
			case err != nil:
				m.say(red, "Not decided: %v", err)
			case !gave(after, m.Me.Person, note):
				r.request, r.gone = after, after.Status != client.Pending
				m.say(yellow, "This request already had an answer, so yours changed nothing.")
			default:
				m.close(r)
				m.say(green, "%s (%s)", cmp.Or(after.Ending, "Still pending, with "+after.Tally), glimpse(after.Title))
			}
			return nil
		})
}

// gave reports whether r holds a person's decision with that note. The gateway answers
// a late repeat of an outcome, whoever gives it, just as it answers the first.
func gave(r client.Approval, person, note string) bool {
	if r.Status == client.Denied {
		return r.DecidedBy == person && r.Note == note
	}
	return slices.ContainsFunc(r.Votes, func(vote client.Vote) bool { return vote.By == person && vote.Note == note })
}

func (r *review) hints(*model) string {
	switch {
	case r.note.busy:
		return faint.on("Sending…")
	case r.gone:
		return hints("esc", "back")
	case r.verdict == undecided:
		return hints("a", "approve", "d", "deny", "m", "message", "t", "thread", "↑↓", "scroll", "esc", "back")
	case r.offersChoices():
		return hints(confirmKey, r.verb(), "esc", "cancel", "tab", "next choice", "↑↓", "scroll")
	}
	return hints(confirmKey, r.verb(), "esc", "cancel", "↑↓", "scroll")
}

func (r *review) draw(m *model, height int) []string {
	width := m.width - boxColumns
	frame := box{title: bold.on("REQUEST") + " " + faint.on(exactLine(r.request.ID)), edge: cyan}
	if !r.gone {
		frame.title += "  " + timeLeft(r.request, m.now())
	}
	var below []string
	if r.gone {
		ending := []string{glimpse(cmp.Or(r.request.Ending, "It is no longer pending."))}
		if note := r.note.String(); note != "" {
			ending = append(ending, faint.on("Your note: "+glimpse(note)))
		}
		below = box{title: yellow.bold().on("This request has ended"), edge: yellow}.around(ending, m.width, boxRows+len(ending))
	} else if r.verdict != undecided {
		below = r.drawNote(m)
	}
	height -= len(below)

	covered, rest := r.describe(width)
	shown := r.pager.show(append(covered, rest...), height-boxRows)
	r.read = r.read || r.pager.bottom() >= len(covered)
	frame.foot = r.pager.position()
	return append(frame.around(shown, m.width, height), below...)
}

func (r *review) drawNote(m *model) []string {
	look, placeholder := red, "a note for the agent, if you like"
	if r.verdict == approve {
		if look = green; r.request.Question {
			placeholder = "your answer"
		}
	}
	frame := box{title: look.bold().on(strings.ToUpper(r.verb())), edge: look}
	return frame.around([]string{r.note.view(m.width-boxColumns, placeholder)}, m.width, boxRows+1)
}

// describe returns the lines up to the end of what an approval covers, and the rest.
// A value's lines are all indented, so that none can pass for a label.
func (r *review) describe(width int) (covered, rest []string) {
	const indent = 10
	a, room := r.request, width-indent
	var lines []string
	field := func(label string, value []string) {
		for _, line := range value {
			lines = append(lines, faint.on(fit(label, indent))+line)
			label = ""
		}
	}
	text := func(label, value string) {
		if value != "" {
			field(label, prose(value, room))
		}
	}
	exact := func(label, value string, look style) {
		if value != "" {
			field(label, exactBlock(value, room, look))
		}
	}

	title := prose(exactLine(a.Title), room)
	for i := range title {
		title[i] = bold.on(title[i])
	}
	field("Title", title)
	text("From", fmt.Sprintf("%s, %s's agent", address(a.Namespace, a.Agent), a.Owner))
	lines = append(lines, "")
	if a.Question {
		exact("Question", a.Action, yellow.bold())
	} else {
		exact("Action", a.Action, yellow.bold())
	}
	exact("Choices", strings.Join(a.Choices, "\n"), plain)
	exact("Folder", a.Dir, plain)
	for _, s := range a.Scripts {
		exact("Script", fmt.Sprintf("%s (sha256 %.12s)", s.Path, s.SHA256), plain)
	}

	covered, lines = lines, nil
	if covered[len(covered)-1] != "" {
		lines = []string{""}
	}
	text("Why", a.Detail)
	text("Rule", a.Rule)
	text("Asked of", a.AskedOf)
	text("Votes", a.Tally)
	text("Warning", strings.Join(a.Warnings, "\n"))
	return covered, lines
}
