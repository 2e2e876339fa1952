package residence

import (
	"context"
	"errors"
	"fmt"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/repo"
)

// Gateway makes and ends agents.
type Gateway interface {
	CreateAgent(ctx context.Context, spec client.NewAgent) (client.Agent, error)
	RemoveAgent(ctx context.Context, id string) (client.Agent, error)
}

// Admit makes an agent and lets this machine's runner start it, or does neither.
// Without a client the agent is only a mailbox; with one, how must have passed Check.
func Admit(ctx context.Context, gateway Gateway, dir home.Dir, spec client.NewAgent, how Registration) (client.Agent, error) {
	spec.Dir, spec.Client = how.Dir, how.Client
	if how.Dir != "" {
		spec.Branch, spec.Remote = repo.Branch(how.Dir), repo.Remote(how.Dir)
	}
	agent, err := gateway.CreateAgent(ctx, spec)
	if err != nil || how.Client == "" {
		return agent, err
	}
	folder, err := Of(dir, agent.ID)
	if err == nil {
		err = folder.Register(how)
	}
	if err != nil {
		_, undoErr := gateway.RemoveAgent(context.WithoutCancel(ctx), agent.ID)
		return client.Agent{}, errors.Join(fmt.Errorf("the agent could not be registered on this machine: %w", err), undoErr)
	}
	return agent, nil
}
