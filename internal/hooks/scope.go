package hooks

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/handoff"
	"github.com/coordigent/coordigent/internal/policy"
	"github.com/coordigent/coordigent/internal/repo"
	"github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/safetext"
)

const (
	maxTitle   = 80
	maxPurpose = 500
	// maxShown is within what the gateway takes as an action.
	maxShown = 150_000
)

// scope says what an approval of the call would cover, as things stand. It is
// the same when the agent tries the same action again.
func (t tool) scope() (client.Scope, error) {
	if t.Kind == policy.Shell {
		return handoff.CommandScope(t.Command, t.Dir)
	}
	action := t.Tool + " " + canonical(t.raw)
	switch {
	case t.Tool == planTool:
		action = cmp.Or(strings.TrimSpace(t.input.text("plan")), action)
	case t.Tool == questionTool:
		action = cmp.Or(describeQuestions(t.questions()), action)
	case t.Kind == policy.Edit:
		action = cmp.Or(t.describeEdit(), action)
	}
	if len(action) > maxShown {
		action = fmt.Sprintf("%s\n[%d more bytes are not shown. The whole has SHA-256 %s]",
			strings.ToValidUTF8(action[:maxShown], ""), len(action)-maxShown, digest(action))
	}
	return client.Scope{Action: action, Dir: repo.Resolve(t.Dir)}, nil
}

// reason adds to a card's reason what the command does not show.
func (t tool) reason(text string) string {
	if t.unsandboxed() {
		return strings.TrimSpace("It would run outside the client's sandbox.\n" + text)
	}
	return text
}

// purpose is what the client's own prompt shows beside a command. Codex says there
// which host the command wants to reach.
func (t tool) purpose() string {
	if text := t.input.text("description"); text != "" && t.Kind == policy.Shell {
		return "Described as: " + richtext.Cut(safetext.Mask(text), maxPurpose)
	}
	return ""
}

func (t tool) title() string {
	title := t.Tool
	switch questions := t.questions(); {
	case t.Kind == policy.Shell:
		title = t.Command
	case t.Tool == planTool:
		title = "Go ahead with this plan"
	case len(questions) > 0:
		title = questions[0].Question
	case len(t.Paths) > 0:
		title += " " + t.relative(t.Paths[0])
		if len(t.Paths) > 1 {
			title += fmt.Sprintf(" and %d more", len(t.Paths)-1)
		}
	}
	// Masked before it is cut, since half a secret no longer looks like one.
	return cmp.Or(richtext.Cut(strings.TrimSpace(safetext.Mask(title)), maxTitle), t.Tool)
}

// relative names a file from the call's folder, if it is inside that.
func (t tool) relative(path string) string {
	path = repo.Resolve(path)
	if inside, err := filepath.Rel(repo.Resolve(t.Dir), path); err == nil && filepath.IsLocal(inside) {
		return inside
	}
	return path
}
