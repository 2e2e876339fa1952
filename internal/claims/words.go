package claims

import (
	"fmt"
	"strings"
	"time"

	"github.com/coordigent/coordigent/internal/policy"
	"github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/safetext"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/relay"
)

// A message names so many holders, and so many files of each.
const maxHolders, maxFiles = 3, 5

func subject(clashes []clash) string {
	text := "In use: " + richtext.Cut(safetext.Exact(clashes[0].file), 120)
	if clashes[0].file != clashes[len(clashes)-1].file {
		text += " and more"
	}
	return text
}

// whoHolds is what the editor is told: a paragraph for each holder.
func whoHolds(tx *store.Tx, clashes []clash) string {
	holders, theirs := byHolder(tx, clashes)
	var out strings.Builder
	for _, holder := range holders[:min(len(holders), maxHolders)] {
		first := theirs[holder.ID][0]
		fmt.Fprintf(&out, "%s is in use by %s, since %s.", fileList(theirs[holder.ID]), holder.Introduction(), moment(first.Since, tx.Now()))
		if first.Path != first.file {
			fmt.Fprintf(&out, " It has claimed %s.", safetext.Span(first.Path))
		}
		if first.Note != "" {
			fmt.Fprintf(&out, " Its note: %s.", safetext.Span(first.Note))
		}
		fmt.Fprintf(&out, " %s\n\n", holder.Directions())
	}
	if more := len(holders) - maxHolders; more > 0 {
		fmt.Fprintf(&out, "`coord files` lists the other holders (%d).\n\n", more)
	}
	return out.String()
}

const advice = "Agree who changes what, or expect a conflict."

// consequence says why an edit was held back, and how to go on.
func consequence(action policy.InUse) string {
	switch action {
	case policy.AskInUse:
		return "The edit needs a person's approval while that claim lasts."
	case policy.DenyInUse:
		return "The policy refuses the edit while that claim lasts. Ask the holder to release it, or do other work first."
	default:
		return advice + " Your edit was held back this once, so that you read this first. To go ahead, make it again."
	}
}

// headsUp is what a holder is told.
func headsUp(editor relay.Agent, clashes []clash, action policy.InUse) string {
	deed := "is about to edit"
	switch action {
	case policy.AskInUse:
		deed = "needs approval to edit"
	case policy.DenyInUse:
		deed = "was refused an edit of"
	default:
	}
	return fmt.Sprintf("%s %s %s, which you hold. %s If you are done there, say so with the files_release tool or `coord files release`.",
		editor.Introduction(), deed, fileList(clashes), editor.Directions())
}

func fileList(clashes []clash) string {
	text := safetext.Span(clashes[0].file)
	if len(clashes) == 1 {
		return text
	}
	var rest []string
	for _, c := range clashes[1:min(len(clashes), maxFiles)] {
		rest = append(rest, safetext.Span(c.file))
	}
	if more := len(clashes) - maxFiles; more > 0 {
		rest = append(rest, fmt.Sprintf("%d more", more))
	}
	return text + " (with " + strings.Join(rest, ", ") + ")"
}

// moment gives the age too, since an agent has no clock.
func moment(t, now time.Time) string {
	return fmt.Sprintf("%s (%d min ago)", t.UTC().Format("15:04 UTC"), int(max(0, now.Sub(t)).Minutes()))
}
