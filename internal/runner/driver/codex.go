package driver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/handoff"
	"github.com/coordigent/coordigent/internal/install"
	"github.com/coordigent/coordigent/internal/residence"
)

// codexEvent is a line of what `codex exec --json` prints.
type codexEvent struct {
	Type     string `json:"type"`
	ThreadID string `json:"thread_id"`
	Item     struct {
		Type string `json:"type"`
		Text string `json:"text"`
	} `json:"item"`
	Error struct {
		Message string `json:"message"`
	} `json:"error"`
}

// driveCodex runs Codex headless. It cannot stop at a call, so one that needs
// approval is refused with word to end the turn, and to make it again on resuming.
func driveCodex(ctx context.Context, job Job) (string, error) {
	job.Run.Hooked = "codex"
	config := install.CodexRunConfig(job.Binary)
	trust, err := job.codexTrust(ctx, config)
	if err != nil {
		return "", err
	}
	config = append(config, trust)
	answer, err := job.codex(ctx, config)
	if mentions(err, "no rollout found") { // its owner has cleared out the session
		job.Session = residence.Session{}
		return job.codex(ctx, config)
	}
	return answer, err
}

func (j *Job) codex(ctx context.Context, config []string) (answer string, err error) {
	args := append(configFlags(config), "exec", "--json", "--skip-git-repo-check")
	if j.Run.Reach != handoff.AnyTool {
		args = append(args, "--sandbox=read-only")
	}
	if j.Keep == nil {
		args = append(args, "--ephemeral")
	}
	if j.Session.ID != "" {
		args = append(args, "resume", "--", j.Session.ID)
	}

	var failure error
	completed := false
	events := &lines{read: func(line []byte) {
		var e codexEvent
		_ = json.Unmarshal(line, &e) // anything else is no event
		switch {
		case e.Type == "thread.started":
			failure = j.keep(residence.Session{ID: e.ThreadID})
		case e.Type == "item.completed" && e.Item.Type == "agent_message":
			answer = e.Item.Text
		case e.Type == "turn.completed":
			completed = true
		case e.Type == "turn.failed":
			failure = fmt.Errorf("codex reported an error\n%s", e.Error.Message)
		}
	}}
	err = j.process("codex", append(args, "-")...).run(ctx, strings.NewReader(j.Prompt), events)
	if err = cmp.Or(failure, err); err == nil && !completed {
		err = errors.New("codex printed no result; check that it is Codex, and up to date")
	}
	return answer, err
}

func configFlags(config []string) (args []string) {
	for _, value := range config {
		args = append(args, "--config", value)
	}
	return args
}

// codexHook is a hook as Codex's hooks/list describes it.
type codexHook struct {
	Key, EventName, Source, CurrentHash string
}

// codexTrust returns the setting that trusts the runner's hooks, and no others.
// Codex silently skips a hook whose digest it does not know, so the digests are
// its own, and a Codex that would leave out the gate is not started.
func (j *Job) codexTrust(ctx context.Context, config []string) (string, error) {
	var hooks []codexHook
	err := j.process("codex", append(configFlags(config), "app-server")...).converse(ctx, func(to io.Writer, from io.Reader) (err error) {
		hooks, err = listCodexHooks(to, from, j.Dir)
		return err
	})
	if err != nil {
		return "", err
	}
	hooks = slices.DeleteFunc(hooks, func(h codexHook) bool { return h.Source != "sessionFlags" })
	if !slices.ContainsFunc(hooks, func(h codexHook) bool { return h.EventName == "preToolUse" }) {
		return "", errors.New("codex would not run the hook that gates its tool calls; update it, or see whether an administrator allows only managed hooks")
	}
	digests := map[string]string{}
	for _, h := range hooks {
		digests[h.Key] = h.CurrentHash
	}
	return install.CodexTrust(digests), nil
}

func listCodexHooks(to io.Writer, from io.Reader, dir string) ([]codexHook, error) {
	folder, _ := json.Marshal(dir) // a string cannot fail
	// If it is not listening, it will not answer either.
	fmt.Fprintf(to, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"coord","version":"1"}}}
{"method":"initialized"}
{"id":2,"method":"hooks/list","params":{"cwds":[%s]}}
`, folder)
	for replies := json.NewDecoder(from); ; {
		var reply struct {
			ID     json.RawMessage
			Result struct{ Data []struct{ Hooks []codexHook } }
		}
		if err := replies.Decode(&reply); err != nil {
			return nil, fmt.Errorf("codex did not list its hooks; check that it is Codex, and up to date\n%w", err)
		}
		if string(reply.ID) == "2" {
			var hooks []codexHook
			for _, found := range reply.Result.Data {
				hooks = append(hooks, found.Hooks...)
			}
			return hooks, nil
		}
	}
}
