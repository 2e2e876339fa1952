package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/coordigent/coordigent/internal/safetext"
)

// askPatience is under the time-out that coord init and the runner give a client.
const askPatience = 4 * time.Minute

type question struct {
	Target   string `json:"target" jsonschema:"An agent's name, or project/SLUG for the agent of that project"`
	Question string `json:"question" jsonschema:"With all the context it needs: it sees nothing of your conversation"`
}

func askAgent(ctx context.Context, c *call, in question) error {
	if in.Target == "" || in.Question == "" {
		return errors.New(`give both "target", an agent that agent_list shows, and "question"`)
	}
	ctx, cancel := context.WithTimeout(ctx, askPatience)
	defer cancel()
	answer, err := c.self.gateway.Ask(ctx, in.Target, in.Question)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no answer came within %s; send a message instead, with message_send", askPatience)
	} else if err != nil {
		return err
	}
	answer.Reply = safetext.Prose(answer.Reply)
	return c.show(answer)
}
