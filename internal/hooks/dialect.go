package hooks

import (
	"bytes"
	"encoding/json"
	"strings"
	"time"

	"github.com/coordigent/coordigent/internal/policy"
)

// dialect is how one client speaks to its hooks. It only translates.
type dialect struct {
	name    string
	moments map[string]moment      // by the event's name, in lower case
	tools   map[string]policy.Kind // by the tool's name, in lower case
	// folderFields are where its shell tool is told to run in another folder.
	folderFields []string
	// chances are the moments at which the client takes mail.
	chances []moment
	// wait is how long to hold a call: less than the client's default time-out.
	wait time.Duration
	// promptWaits says that it shows its own prompt only once the hook has answered.
	promptWaits bool
	// lastWord, if any, goes to stderr before a call is held. It denies the call in a
	// client that would run it when the hook is killed together with its shell.
	lastWord string
	// amend, if any, reads what the client puts in places of its own.
	amend  func(e *event, p payload, getenv func(string) string)
	render func(e event, a answer) output
}

// Clients are the names that [Options.Client] takes.
var Clients = []string{"claude", "codex", "cursor", "gemini", "kiro"}

func dialectNamed(name string) *dialect {
	switch name {
	case "claude":
		return claude()
	case "codex":
		return codex()
	case "cursor":
		return cursor()
	case "gemini":
		return gemini()
	case "kiro":
		return kiro()
	}
	return nil
}

// ToolKind returns what the tool of that name does, in whichever client has it.
func ToolKind(name string) policy.Kind {
	for _, client := range Clients {
		if kind, known := dialectNamed(client).tools[strings.ToLower(name)]; known {
			return kind
		}
	}
	return policy.Other
}

// decision is what a hook says of a tool call.
type decision int

const (
	undecided decision = iota // the client's own permissions apply
	approved                  // by a person whom the client would not have asked
	allowed                   // by a person who may answer the client's own prompt
	denied
	deferred // the client ends here, and asks again when it is resumed
)

// answer is what a hook says, in terms that no client owns.
type answer struct {
	decision decision
	text     string          // for the agent: why a call is denied, or context
	input    json.RawMessage // the call's input, if an answer to a prompt changes it
}

// output is an answer as a client takes it.
type output struct {
	stdout, stderr string
	status         int
}

// blocking is the exit status at which every client stops a tool, provided that
// stderr says something.
const blocking = 2

func jsonOutput(v any) output { return output{stdout: encode(v) + "\n"} }

// encode is for values that cannot fail to encode.
func encode(v any) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(v)
	return string(bytes.TrimSpace(out.Bytes()))
}
