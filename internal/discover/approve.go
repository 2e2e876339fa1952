package discover

import (
	"cmp"
	"context"
	"fmt"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/residence"
)

// Overrides are what a person at the machine wants in place of what a scan listed.
type Overrides struct {
	Name, Namespace string
	Client, Run     string // as in a residence.Registration that has passed Check
}

// Approved is the agent that a candidate has become.
type Approved struct {
	client.Agent

	Soul string `json:"soul,omitempty"` // the file that got the project's persona
}

// Approve registers a candidate that Approvable returned, and lets this machine's
// runner start it.
func (m Machine) Approve(ctx context.Context, gateway residence.Gateway, c Candidate, with Overrides) (Approved, error) {
	spec := client.NewAgent{Name: cmp.Or(with.Name, c.Name), Namespace: cmp.Or(with.Namespace, c.Namespace)}
	how := residence.Registration{Client: cmp.Or(with.Client, c.Client), Run: with.Run, Dir: c.Dir}
	agent, err := residence.Admit(ctx, gateway, m.Home, spec, how)
	if err != nil || c.Persona == "" || how.Client == "" {
		return Approved{Agent: agent}, err
	}
	folder, err := residence.Of(m.Home, agent.ID)
	if err == nil {
		err = folder.Write(residence.SoulFile, c.Persona+"\n")
	}
	if err != nil {
		return Approved{Agent: agent}, fmt.Errorf("the agent is registered, but without its persona: %w", err)
	}
	return Approved{Agent: agent, Soul: folder.Path(residence.SoulFile)}, nil
}
