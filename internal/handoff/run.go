package handoff

import (
	"encoding/json"
	"time"
)

// RunVariable is how a runner tells the coord commands under a run about it.
const RunVariable = "COORDIGENT_RUN"

const (
	// RunWait is how long a run's gated call rides out a gateway that is away. It
	// never waits for a person.
	RunWait = 2 * time.Minute
	// RunPatience is the same for any other step. It suits a distant gateway, since
	// nobody watches a run.
	RunPatience = 5 * time.Second
)

// Reach is which tools a run may use.
type Reach string

// The reaches.
const (
	AnyTool      Reach = "any"
	ReadingTools Reach = "reading" // and Coordigent's own
	MessageTools Reach = "messages"
)

// Run is what those commands must know. With it, they park where they would wait.
type Run struct {
	// Origin is the same in all the runs of one piece of work.
	Origin string `json:"origin"`
	Reach  Reach  `json:"reach"`
	// Hooked names the client whose hooks the runner supplies, if it does. Those
	// that `coord init` installed then stand back, or each call would ask twice.
	Hooked string `json:"hooked,omitempty"`
	// Defer says that the client can stop at a call, and make it again on resuming.
	Defer bool `json:"defer,omitempty"`
	// Restarted is when a script was started from its top, by the gateway's clock.
	// It passes again through each gate that ran its command before then.
	Restarted time.Time `json:"restarted,omitzero"`
}

// Variable returns the run as an entry of an environment.
func (r Run) Variable() string {
	data, _ := json.Marshal(r) // plain values cannot fail
	return RunVariable + "=" + string(data)
}

// RunOf returns the run that a process is under, if any. A variable that cannot be
// read stands for the narrowest.
func RunOf(getenv func(string) string) (r Run, under bool) {
	text := getenv(RunVariable)
	if text != "" && json.Unmarshal([]byte(text), &r) != nil {
		r = Run{Reach: MessageTools}
	}
	return r, text != ""
}
