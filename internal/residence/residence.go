// Package residence is what a machine keeps about the agents that it may start:
// for each, a folder in COORD_HOME with its registration, its owner's prompt
// files and its client's session.
//
// What is written there comes from the machine: from its commands, or from its
// scan of a folder. A caller of the gateway can say when an agent has work, but
// never what to run.
package residence

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"
	"mvdan.cc/sh/v3/syntax"

	"github.com/coordigent/coordigent/internal/home"
)

// AgentsFolder is the folder in COORD_HOME that holds the agents' own.
const AgentsFolder = "agents"

// The files in an agent's folder.
const (
	SoulFile     = "soul.md"
	GoalFile     = "goal.md"
	TemplateFile = "events/message.received.md"

	registrationFile = "runner.json"
	sessionFile      = "session.json"
)

// The values of Registration.Client that are not a coding client's name.
const (
	ACP     = "acp"     // Run starts an agent that speaks the Agent Client Protocol
	Command = "command" // Run gets the prompt on stdin, and prints the answer
)

// Clients are the values of Registration.Client.
var Clients = []string{"claude", "codex", "cursor", "gemini", "kiro", ACP, Command}

// Registration is how to start an agent.
type Registration struct {
	Client string `json:"client"`
	// Run is a shell line. With a coding client it is optional, and takes the
	// place of the client's program.
	Run       string `json:"run,omitempty"`
	Dir       string `json:"dir,omitempty"`
	Knowledge string `json:"knowledge,omitempty"`
	// Borrowed marks a person's own session, kept only until its card is decided.
	Borrowed bool `json:"borrowed,omitempty"`
}

// Check says what keeps the registration from being started.
func (r Registration) Check() error {
	switch {
	case !slices.Contains(Clients, r.Client):
		return fmt.Errorf("%.40q is not a client that coord can start; choose from %s", r.Client, strings.Join(Clients, ", "))
	case (r.Client == ACP || r.Client == Command) && strings.TrimSpace(r.Run) == "":
		return fmt.Errorf("the client %s needs the command that starts it; give that with --run", r.Client)
	case r.Client != ACP && r.Client != Command && r.Run != "" && !takesFlags(r.Run):
		return fmt.Errorf("with the client %s, --run must be one command with no pipe, comment or --bare, or the flags that gate it would not take effect; "+
			`put anything more in a script that passes on "$@"`, r.Client)
	}
	for _, dir := range []string{r.Dir, r.Knowledge} {
		if info, err := os.Stat(dir); dir != "" && (err != nil || !info.IsDir() || !filepath.IsAbs(dir)) {
			return fmt.Errorf("%s is not a folder; create it, or name another", dir)
		}
	}
	return nil
}

// takesFlags reports whether what is added to a shell line reaches its one
// program, and that is not told to skip its hooks.
func takesFlags(line string) bool {
	const added = "--added"
	file, err := syntax.NewParser().Parse(strings.NewReader(line+" "+added), "")
	if err != nil || len(file.Stmts) != 1 {
		return false
	}
	call, simple := file.Stmts[0].Cmd.(*syntax.CallExpr)
	return simple && len(call.Args) > 1 && call.Args[len(call.Args)-1].Lit() == added &&
		!slices.ContainsFunc(call.Args, func(word *syntax.Word) bool { return word.Lit() == "--bare" })
}

// Session is the conversation that an agent's next run goes on with.
type Session struct {
	ID string `json:"id"`
	// Deferred is the id of the tool call that it stopped at, which its client tries again.
	Deferred string `json:"deferred_call,omitempty"`
}

// Folder is one agent's.
type Folder struct{ home.Dir }

// Of returns an agent's folder, which need not exist.
func Of(dir home.Dir, agentID string) (Folder, error) {
	if id, err := uuid.Parse(agentID); err != nil || id.String() != agentID {
		return Folder{}, fmt.Errorf("%.64q is not an agent's id", agentID)
	}
	return Folder{home.Dir(filepath.Join(dir.Path(AgentsFolder), agentID))}, nil
}

// Register lets this machine's runner start the agent.
func (f Folder) Register(r Registration) error { return f.store(registrationFile, r) }

// Borrow registers a person's own session. It never replaces what they registered
// themselves, whichever agent a gateway says that the session is.
func (f Folder) Borrow(client, dir, session string) error {
	if r, registered, _ := f.Registration(); registered && !r.Borrowed {
		return fmt.Errorf("%s is another agent's; check that COORD_URL names your gateway", f.Path(registrationFile))
	}
	return errors.Join(f.Register(Registration{Client: client, Dir: dir, Borrowed: true}), f.KeepSession(Session{ID: session}))
}

// Registration returns how to start the agent, if this machine may.
func (f Folder) Registration() (r Registration, registered bool, err error) {
	registered, err = f.load(registrationFile, &r)
	return r, registered, err
}

// Unregister undoes Register. What the owner wrote stays.
func (f Folder) Unregister() error {
	for _, name := range []string{registrationFile, sessionFile} {
		if err := os.Remove(f.Path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	_ = os.Remove(string(f.Dir)) // only if nothing else is in it
	return nil
}

// Session returns the agent's session, which is zero before its first run.
func (f Folder) Session() (s Session, err error) {
	_, err = f.load(sessionFile, &s)
	return s, err
}

// KeepSession records the agent's session.
func (f Folder) KeepSession(s Session) error { return f.store(sessionFile, s) }

func (f Folder) store(name string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return f.Write(name, string(data)+"\n")
}

func (f Folder) load(name string, into any) (found bool, err error) {
	text, err := f.Read(name)
	if err != nil || text == "" {
		return err != nil, err
	}
	if err := json.Unmarshal([]byte(text), into); err != nil {
		return true, fmt.Errorf("%s is damaged (%w); mend or delete it", f.Path(name), err)
	}
	return true, nil
}
