package driver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"github.com/coordigent/coordigent/internal/handoff"
	"github.com/coordigent/coordigent/internal/install"
	"github.com/coordigent/coordigent/internal/residence"
)

// claudeResult is what `claude -p --output-format json` prints.
type claudeResult struct {
	Type     string   `json:"type"`
	Result   string   `json:"result"`
	IsError  bool     `json:"is_error"`
	Errors   []string `json:"errors"`
	Deferred struct {
		ID string `json:"id"`
	} `json:"deferred_tool_use"`
}

// driveClaude runs Claude Code headless. A call that needs approval is deferred,
// which ends the process; resumed with no prompt, it makes that very call again.
func driveClaude(ctx context.Context, job Job) (string, error) {
	job.Run.Hooked = "claude"
	if call := job.Session.Deferred; call != "" && job.Outcome {
		answer, err := job.claude(ctx, "")
		// If that call still waits, the outcome may be another's, which only the prompt tells.
		stuck := err == nil && job.Session.Deferred == call
		if !stuck && !mentions(err, "No deferred tool marker", "No conversation found") {
			return answer, err
		}
	}
	answer, err := job.claude(ctx, job.Prompt)
	if mentions(err, "No conversation found") { // it clears out old sessions
		job.Session = residence.Session{}
		return job.claude(ctx, job.Prompt)
	}
	return answer, err
}

func (j *Job) claude(ctx context.Context, prompt string) (string, error) {
	// Deferring the same call again would end the process before it read the prompt.
	j.Run.Defer = j.Keep != nil && (prompt == "" || j.Session.Deferred == "")
	args := j.claudeArgs()
	if j.Session.ID == "" {
		if err := j.keep(residence.Session{ID: uuid.NewString()}); err != nil {
			return "", err
		}
		args = append(args, "--session-id="+j.Session.ID)
	} else {
		args = append(args, "--resume="+j.Session.ID)
	}

	stdout := &head{limit: maxStdout}
	err := j.process("claude", args...).run(ctx, strings.NewReader(prompt), stdout)
	result, found := lastClaudeResult(stdout.String())
	switch {
	case result.IsError:
		return "", fmt.Errorf("claude reported an error\n%s", cmp.Or(result.Result, strings.Join(result.Errors, "\n")))
	case err != nil:
		return "", err
	case !found:
		return "", errors.New("claude printed no result; check that it is Claude Code, and up to date")
	}
	return result.Result, j.keep(residence.Session{ID: j.Session.ID, Deferred: result.Deferred.ID})
}

// claudeArgs only ever narrow what the owner's own settings permit, but for
// Coordigent's tools and the folder of the message.
func (j *Job) claudeArgs() []string {
	args := []string{
		"--print", "--output-format=json", "--settings=" + install.RunSettings("claude", j.Binary),
		"--mcp-config=" + install.RunServers("claude", j.Binary), "--allowedTools=mcp__coord", "--add-dir=" + j.Files,
	}
	switch j.Run.Reach {
	case handoff.AnyTool:
	case handoff.ReadingTools:
		args = append(args, "--strict-mcp-config", "--tools=Read,Grep,Glob")
	default:
		args = append(args, "--strict-mcp-config", "--tools=")
	}
	if j.Keep == nil {
		args = append(args, "--no-session-persistence", "--permission-mode=dontAsk")
	}
	return args
}

// lastClaudeResult reads the last line of the output. With its verbose setting on,
// that is a list which ends in the result.
func lastClaudeResult(stdout string) (claudeResult, bool) {
	stdout = strings.TrimSpace(stdout)
	line := stdout[strings.LastIndexByte(stdout, '\n')+1:]
	if !strings.HasPrefix(line, "[") {
		line = "[" + line + "]"
	}
	var all []claudeResult
	if json.Unmarshal([]byte(line), &all) != nil || len(all) == 0 {
		return claudeResult{}, false
	}
	last := all[len(all)-1]
	return last, last.Type == "result"
}
