package demo

import (
	"context"
	"errors"
	"fmt"

	"github.com/coordigent/coordigent/client"
)

var nightly = client.NewTask{Name: "nightly", Description: "Test and release", Target: "backend/api", Cron: "0 2 * * *", Prompt: "Run the tests, and hand a good release to infra/ops."}

// PipelineResult is how the story of the pipeline ended.
type PipelineResult struct {
	Simulated bool            `json:"simulated"` // the chat and the agents always are
	Approval  client.Approval `json:"approval"`
	Runs      int             `json:"runs"`    // how often the runner started an agent
	Deploys   int             `json:"deploys"` // as the script itself counted them
}

// RunPipeline tells the story of a night's pipeline. If the input or ctx ends
// before a decision, the request stays pending; that is no error.
func RunPipeline(ctx context.Context, terminal Terminal) (result PipelineResult, err error) {
	err = onStage(ctx, terminal, func(stage stage) error {
		working := context.WithoutCancel(ctx) // only a wait for the person is cut short
		crew, err := startCrew(working, stage)
		if err != nil {
			return err
		}
		defer crew.stop()
		p := pipeline{stage: stage, crew: crew}
		if err := p.night(working); err != nil {
			return err
		}
		if err := p.morning(ctx); err != nil {
			return err
		}
		result = PipelineResult{Simulated: true, Approval: p.request, Runs: crew.runs()}
		if result.Deploys, err = crew.deploys(); err == nil {
			p.conclude(result)
		}
		return err
	})
	return result, err
}

// pipeline is one telling.
type pipeline struct {
	stage

	crew    *crew
	request client.Approval
}

// nightRuns is one run of each agent.
const nightRuns = 2

func (p *pipeline) night(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	p.screen.heading("Coordigent demo: a pipeline")
	p.screen.prose("The chat is simulated: this terminal is " + owner + "'s phone. The two agents are shell scripts, where yours would be " +
		"Claude Code or Codex. The gateway, the relay, the runner and the gate are real.")
	p.screen.heading("One agent lives in each project folder, and none is running")
	p.screen.shell(fmt.Sprintf("$ coord agent create api --dir backend --run 'sh %[1]s'\n$ coord agent create ops --dir infra --run 'sh %[1]s'\n"+
		"$ coord access allow backend infra\n$ coord task create %s --target %s --cron %q …", agentFile, nightly.Name, nightly.Target, nightly.Cron))
	c := p.gateway.Client
	_, accessErr := c.SetAccess(ctx, client.Access{Source: "backend", Target: "infra", Action: "allow"})
	_, taskErr := c.CreateTask(ctx, nightly)

	p.screen.heading("2 a.m.: the task wakes backend/api")
	p.screen.prose("The demo does not wait for the night, and fires it now.")
	_, runErr := c.RunTask(ctx, nightly.Name)
	if err := errors.Join(accessErr, taskErr, runErr); err != nil {
		return err
	}
	if err := p.crew.await(ctx, nightRuns); err != nil {
		return err
	}
	task, taskErr := c.Task(ctx, nightly.Name)
	inbox, inboxErr := c.Inbox(ctx, p.crew.infra.ID, false, client.Page{})
	pending, pendingErr := c.Approvals(ctx, client.Pending, client.Page{})
	if err := errors.Join(taskErr, inboxErr, pendingErr); err != nil {
		return err
	} else if task.LastRun == nil || len(inbox.Messages) == 0 || len(pending.Items) == 0 {
		return errors.New("the scripted agents did not hand off and ask; please report this as a bug")
	}
	p.request = pending.Items[0]
	p.screen.box("The task's result: "+task.LastRun.Status, task.LastRun.Summary, nil)
	p.screen.heading("Its message wakes infra/ops")
	p.screen.box("From "+inbox.Messages[0].From, inbox.Messages[0].Subject, nil)
	p.screen.prose("infra/ops asks before it deploys, and is parked: its process has ended, and the gateway keeps its place.")
	return nil
}

// morning types one line at a time, until there is a decision or the input ends.
func (p *pipeline) morning(ctx context.Context) error {
	p.screen.heading("8 a.m., on " + owner + "'s phone")
	if err := p.showChat(ctx); err != nil {
		return err
	}
	p.screen.hint("Reply to the card: approved, or denied and why. A question wakes the agent too, and it sleeps again after. Ctrl-D leaves.")
	for p.request.Status == client.Pending {
		line, ok := p.nextLine(ctx, nil)
		if !ok {
			p.screen.prose("No decision came, so infra/ops sleeps on.")
			return nil
		}
		p.phone.enter(line)
		if err := p.awaitEffect(ctx); err != nil {
			return err
		}
	}
	return nil
}

// awaitEffect waits for a run for each thing that the person has said to the agent.
func (p *pipeline) awaitEffect(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	if err := p.awaitReceipt(ctx); err != nil {
		return err
	}
	thread, err := p.gateway.Client.Thread(ctx, p.request.ThreadID, client.Page{})
	if err != nil {
		return err
	}
	runs := nightRuns
	for _, m := range thread.Messages {
		if m.FromKind == "person" {
			runs++
		}
	}
	if err := p.crew.await(ctx, runs); err != nil {
		return err
	}
	if p.request, err = p.gateway.Client.Approval(ctx, p.request.ID); err != nil {
		return err
	}
	return p.showChat(ctx)
}

func (p *pipeline) conclude(result PipelineResult) {
	p.screen.heading("The deployment " + howOften(result.Deploys))
	p.screen.prose(fmt.Sprintf("The runner started an agent %d times. To have yours woken: coord agent scan FOLDER.", result.Runs))
}
