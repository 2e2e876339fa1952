// Package runner starts the agents that are registered on this machine, when the
// gateway has work for them. It only dials out.
package runner

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/handoff"
	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/residence"
	"github.com/coordigent/coordigent/internal/runner/driver"
)

// Runner is one machine's.
type Runner struct {
	Gateway *client.Client // with the rights of the agents' owner
	Home    home.Dir
	Binary  string // coord, for the agents' hooks and tools
	// Environ is passed on to the agents, less Coordigent's own settings.
	Environ []string
	// Scratch is where the agents' message files go, and where one with no folder
	// works. It is outside Home, which the policy closes to agents.
	Scratch string
	MaxRuns int
	Timeout time.Duration
	Log     *slog.Logger
}

// Run works until ctx ends, and returns once no agent of its own is running.
func (r Runner) Run(ctx context.Context) error {
	var tidying sync.WaitGroup
	defer tidying.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	tidying.Go(func() { r.returnBorrowed(ctx) })
	ran := make(chan struct{}, 1)
	tidying.Go(func() { r.reportBranches(ctx, ran) })
	handle := func(ctx context.Context, a client.Assignment) (string, error) {
		answer, err := r.handle(ctx, a)
		select {
		case ran <- struct{}{}:
		default: // a look is due already
		}
		return answer, err
	}
	return r.Gateway.Work(ctx, client.Worker{Takes: r.takes, Handle: handle, MaxRuns: r.MaxRuns, Timeout: r.Timeout, Log: r.Log})
}

// takes also accepts an agent whose registration is damaged, so that its run fails
// and says so.
func (r Runner) takes(agentID string) bool {
	folder, err := residence.Of(r.Home, agentID)
	if err != nil {
		return false
	}
	_, registered, _ := folder.Registration()
	return registered
}

func (r Runner) handle(ctx context.Context, a client.Assignment) (string, error) {
	job, tidy, err := r.prepare(ctx, a)
	defer tidy()
	if err != nil {
		return "", fmt.Errorf("it could not be started on its machine\n%w", err)
	}
	return driver.Drive(ctx, job)
}

// prepare reads everything afresh, so that an edit counts from the next run on.
func (r Runner) prepare(ctx context.Context, a client.Assignment) (job driver.Job, tidy func(), err error) {
	tidy = func() {}
	folder, err := residence.Of(r.Home, a.Agent.ID)
	if err != nil {
		return job, tidy, err
	}
	job = driver.Job{
		Binary: r.Binary, Home: r.Home, Gateway: a.Client, Outcome: a.ToolCall, StartedAt: a.StartedAt,
		Run: handoff.Run{Origin: a.Origin, Reach: handoff.AnyTool},
	}
	if job.Registration, _, err = folder.Registration(); err != nil {
		return job, tidy, err
	}
	if err := job.Check(); err != nil {
		return job, tidy, err
	}
	if a.Question {
		job.Run.Reach = handoff.ReadingTools
	} else if job.Session, err = folder.Session(); err != nil {
		return job, tidy, err
	} else {
		job.Keep = folder.KeepSession
	}
	scratch := filepath.Join(r.Scratch, a.Agent.ID)
	if job.Dir == "" {
		job.Dir, job.Run.Reach = filepath.Join(scratch, "desk"), handoff.MessageTools
	}
	job.Files = filepath.Join(scratch, "messages")
	if err := errors.Join(os.MkdirAll(job.Dir, 0o700), os.MkdirAll(job.Files, 0o700)); err != nil {
		return job, tidy, err
	}
	if a.Question { // which must not see the agent's other messages
		if job.Files, err = os.MkdirTemp(scratch, "question-"); err != nil {
			return job, tidy, err
		}
		files := job.Files
		tidy = func() { _ = os.RemoveAll(files) } // only litter if it fails
	}
	path, err := writeMessage(job.Files, a.Message)
	if err != nil {
		return job, tidy, err
	}
	job.Env = r.environment(a, job.Dir, path)
	job.Prompt, err = compose(ctx, folder, job.Knowledge, a, path)
	return job, tidy, err
}

// environment gives a run its own token, and none of the runner's. It also drops
// what marks the runner's shell as a coding client's.
func (r Runner) environment(a client.Assignment, dir, messagePath string) []string {
	env := slices.DeleteFunc(slices.Clone(r.Environ), func(entry string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
		return strings.HasPrefix(name, home.Prefix) || strings.HasPrefix(name, "COORDIGENT_") || handoff.IsShellMarker(name)
	})
	for i, entry := range env {
		if strings.HasPrefix(strings.ToUpper(entry), "PATH=") { // a service's may lack coord
			env[i] += string(filepath.ListSeparator) + filepath.Dir(r.Binary)
		}
	}
	return append(env, "PWD="+dir,
		"COORD_HOME="+string(r.Home), "COORD_URL="+r.Gateway.URL(), "COORD_TOKEN="+a.Token, "COORD_AGENT="+a.Agent.ID,
		"COORDIGENT_THREAD_ID="+a.Message.ThreadID, "COORDIGENT_MESSAGE_KIND="+a.Message.Kind, "COORDIGENT_MESSAGE_PATH="+messagePath,
	)
}
