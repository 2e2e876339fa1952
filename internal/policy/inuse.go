package policy

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// InUse is what becomes of an edit of a file that another agent holds. It is empty
// where no policy says.
type InUse string

// The values of InUse.
const (
	// WarnInUse refuses the first try. A client shows its model any other words only
	// beside the call's result, when the file has been changed.
	WarnInUse InUse = "warn"
	AskInUse  InUse = "ask"
	DenyInUse InUse = "deny"
)

const inUseKey = "files_in_use"

func (u InUse) rank() int { return slices.Index([]InUse{WarnInUse, AskInUse, DenyInUse}, u) }

// Stricter returns the stricter of two.
func (u InUse) Stricter(other InUse) InUse {
	if other.rank() > u.rank() {
		return other
	}
	return u
}

// Insists reports whether an agent cannot go ahead just by trying again.
func (u InUse) Insists() bool { return u == AskInUse || u == DenyInUse }

func parseInUse(node *yaml.Node) (InUse, error) {
	text, err := scalar(inUseKey, node)
	u := InUse(strings.ToLower(text))
	if err == nil && u.rank() < 0 {
		err = errorAt(node, "`%s` is %.40q; make it warn, ask or deny", inUseKey, text)
	}
	return u, err
}
