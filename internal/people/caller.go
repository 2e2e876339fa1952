package people

import (
	"strings"

	"github.com/coordigent/coordigent/internal/fault"
)

// The values of Via that are no chat platform. Any other has a chat's power to decide.
const (
	ViaAPI      = "api"      // a token
	viaSettings = "settings" // COORD_PEOPLE
)

func isPlatform(via string) bool { return via != "" && via != ViaAPI && via != viaSettings }

// Whence words a Via to follow a name: " on Slack", " with a token", or nothing.
func Whence(via string) string {
	switch {
	case isPlatform(via):
		return " on " + strings.ToUpper(via[:1]) + via[1:]
	case via == ViaAPI:
		return " with a token"
	}
	return ""
}

// Caller is who is asking. A face authenticates and builds one; the rules then
// decide what it may do.
type Caller struct {
	// Person is the caller, or the owner of the calling agent.
	Person Person
	// Agent is the id of the agent that the caller is, or acts as.
	Agent string
	// OnBehalf says that the owner is acting as Agent, by hand.
	OnBehalf bool
	// Run is the id of the run whose token the caller holds, and Question that of
	// the question which the run is there to answer, if any.
	Run, Question string
	// Shell names the coding client whose shell the call came from, if known.
	Shell string
	// Via is ViaAPI or a platform.
	Via string
	// Token is the hash of the token that they came with, unless it is the admin's.
	Token string
	// Machine is as in Token.
	Machine bool
}

// IsAgent reports whether an agent itself is calling.
func (c Caller) IsAgent() bool { return c.Agent != "" && !c.OnBehalf }

// InChat reports whether a chat platform vouches for the caller.
func (c Caller) InChat() bool { return isPlatform(c.Via) }

// RequirePerson refuses anything that is, or may be, an agent. what completes
// the sentence "only a person can ...".
func (c Caller) RequirePerson(what string) error {
	switch {
	case c.Agent != "":
		return fault.New(fault.Forbidden, "person_required",
			"only a person can %s, and this is an agent's token or shell; ask its owner to do it", what)
	case c.Machine:
		return c.RequireLogin(what)
	case c.Shell != "":
		return fault.New(fault.Forbidden, "person_required",
			"only a person can %s, and this shell belongs to %.40s; use a terminal of your own", what, c.Shell)
	}
	return nil
}

// RequireLogin refuses a machine's token, unless an agent is calling with it.
func (c Caller) RequireLogin(what string) error {
	if !c.Machine || c.IsAgent() {
		return nil
	}
	return fault.New(fault.Forbidden, "login_required",
		"you need a login to %s; run `coord login`. Without one, `coord sessions message AGENT TEXT` reaches an agent of your own", what)
}

// RequireFullRun refuses a run that is there only to answer a question.
func (c Caller) RequireFullRun() error {
	if c.Question == "" {
		return nil
	}
	return fault.New(fault.Forbidden, "read_only", "this run only answers a question: it can ask other agents, but send, request and open nothing; say in your answer what should be done")
}

// RequireAdmin is RequirePerson for what only the admin may do.
func (c Caller) RequireAdmin(what string) error {
	if err := c.RequirePerson(what); err != nil {
		return err
	}
	if !c.Person.Admin {
		return fault.New(fault.Forbidden, "admin_required", "only the gateway's admin can %s; ask them to do it", what)
	}
	return nil
}

// DecideFrom is where decisions, and changes to who may make them, can come from.
type DecideFrom string

// The values of DecideFrom.
const (
	Anywhere DecideFrom = "anywhere"
	ChatOnly DecideFrom = "chat"
)

// Allow refuses a caller who may not use the power to decide from where they are.
func (d DecideFrom) Allow(c Caller, what string) error {
	if err := c.RequirePerson(what); err != nil {
		return err
	}
	if d != Anywhere && !c.InChat() {
		return fault.New(fault.Forbidden, "chat_only",
			"no token can %s on this gateway (COORD_DECIDE_FROM=chat): do it in chat, where the gateway's bot posts its cards", what)
	}
	return nil
}
