// Package driver starts one kind of agent with a prompt, and reads its answer. It
// knows how each client is started and resumed, and nothing of when.
package driver

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/handoff"
	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/residence"
)

// Job is one run of an agent.
type Job struct {
	residence.Registration // its Dir is set

	Prompt string
	// Outcome says that the prompt only tells how the request for a tool call ended.
	Outcome bool
	// StartedAt is by the gateway's clock.
	StartedAt time.Time
	// Files is a folder outside Dir that the prompt points into.
	Files string

	Session residence.Session // to go on with; zero for a new one
	// Keep records the session as soon as it is known, and again when it changes.
	// It is nil if the session is to be thrown away.
	Keep func(residence.Session) error

	Run     handoff.Run // a driver fills in all but Origin and Reach
	Env     []string    // of the agent, but for Run
	Binary  string      // coord, for its hooks and tools
	Home    home.Dir
	Gateway *client.Client // with the run's rights
}

// Drive runs a job to its end, or until it parks, and returns its last words. No
// process of it remains. The first line of an error says what went wrong, and the
// rest is what the agent printed.
func Drive(ctx context.Context, job Job) (string, error) {
	if job.Client == residence.Command {
		return driveCommand(ctx, job)
	}
	job.Prompt = plain(job.Prompt)
	switch job.Client {
	case "claude":
		return driveClaude(ctx, job)
	case "codex":
		return driveCodex(ctx, job)
	case "gemini":
		return driveACP(ctx, job, "gemini", "--acp")
	case "cursor":
		return driveACP(ctx, job, "cursor-agent", "acp")
	case "kiro":
		return driveACP(ctx, job, "kiro-cli", "acp")
	default:
		return driveACP(ctx, job, "")
	}
}

func (j *Job) keep(s residence.Session) error {
	if j.Session = s; j.Keep == nil {
		return nil
	}
	return j.Keep(s)
}

func mentions(err error, phrases ...string) bool {
	return err != nil && slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(err.Error(), phrase) })
}
