package mcpserver

import (
	"context"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/safetext"
)

type agentQuery struct {
	Namespace string `json:"namespace,omitempty" jsonschema:"List only this project's agents"`
	After     string `json:"after,omitempty" jsonschema:"For the next page: the next of the last result"`
}

type agentsView struct {
	You    agentView   `json:"you"`
	Others []agentView `json:"others"`
	Next   string      `json:"next,omitempty"`
}

type agentView struct {
	Name      string `json:"name"`
	ShortID   string `json:"short_id"`
	Namespace string `json:"namespace"`
	Subject   string `json:"subject"`
	Owner     string `json:"owner"`
	Kind      string `json:"kind"`
	State     string `json:"state"`
	Client    string `json:"client,omitempty"`
	Branch    string `json:"branch,omitempty"`
	Task      string `json:"task,omitempty"`
}

func viewAgent(a client.Agent) agentView {
	return agentView{a.Name, a.ShortID, a.Namespace, a.Subject, a.Owner, a.Kind, a.State, a.Client, safetext.Prose(a.Branch), safetext.Prose(a.Task)}
}

func agentList(ctx context.Context, c *call, in agentQuery) error {
	list, err := c.self.gateway.Agents(ctx, client.AgentFilter{Namespace: in.Namespace}, client.Page{Cursor: in.After})
	if err != nil {
		return err
	}
	view := agentsView{You: viewAgent(c.self.Agent), Others: []agentView{}, Next: list.Next}
	for _, a := range list.Items {
		if a.ID != c.self.ID {
			view.Others = append(view.Others, viewAgent(a))
		}
	}
	return c.show(view)
}

type taskLine struct {
	Task string `json:"task" jsonschema:"One line of up to 200 characters, which everybody on the gateway can see. Empty clears it"`
}

func taskSet(ctx context.Context, c *call, in taskLine) error {
	self, err := c.self.gateway.SetTask(ctx, in.Task)
	if err != nil {
		return err
	}
	return c.show(viewAgent(self))
}
