package driver

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/coder/acp-go-sdk"
	"mvdan.cc/sh/v3/syntax"

	"github.com/coordigent/coordigent/internal/hooks"
	"github.com/coordigent/coordigent/internal/policy"
)

// acpCall is a tool call as an agent describes it. Any field but the id may be
// left to an earlier update.
type acpCall struct {
	ID        acp.ToolCallId `json:"toolCallId"`
	Title     string
	Kind      acp.ToolKind
	Status    acp.ToolCallStatus
	RawInput  json.RawMessage
	Locations []struct{ Path string }
	Content   []struct {
		Type          string
		Path, NewText string                // of a diff
		Content       struct{ Text string } // of anything else
	}
	Meta struct {
		Gemini struct {
			MCP struct {
				Server string `json:"server_name"`
				Tool   string `json:"tool_name"`
			}
		} `json:"gemini-cli"`
	} `json:"_meta"`
}

// over fills in from an earlier description what c leaves out.
func (c acpCall) over(earlier acpCall) acpCall {
	c.Title, c.Kind, c.Meta = cmp.Or(c.Title, earlier.Title), cmp.Or(c.Kind, earlier.Kind), cmp.Or(c.Meta, earlier.Meta)
	if c.RawInput == nil {
		c.RawInput = earlier.RawInput
	}
	if c.Locations == nil {
		c.Locations = earlier.Locations
	}
	if c.Content == nil {
		c.Content = earlier.Content
	}
	return c
}

// callInput is a call in the words that the policy and the cards know. An approval
// binds all of it, so it has nothing that differs when the call is made again.
type callInput struct {
	Command string          `json:"command,omitempty"`
	Cwd     string          `json:"cwd,omitempty"`
	Title   string          `json:"title,omitempty"`
	Paths   []string        `json:"paths,omitempty"`
	Content *string         `json:"content,omitempty"` // the one file's, after an edit
	Details []string        `json:"details,omitempty"`
	Input   json.RawMessage `json:"input,omitempty"`
}

func (c acpCall) prompt(job *Job) hooks.Prompt {
	p := hooks.Prompt{Gateway: job.Gateway, Home: job.Home, Run: job.Run, Session: job.Session.ID, Dir: job.Dir, Tool: string(cmp.Or(c.Kind, acp.ToolKindOther)), Kind: policy.Other}
	in := c.input()
	switch mcp := c.Meta.Gemini.MCP; {
	case mcp.Server != "": // whose title the model can choose
		p.Tool = "mcp__" + mcp.Server + "__" + mcp.Tool
	case c.Kind == acp.ToolKindExecute:
		p.Kind, in = policy.Shell, c.shell(in.Details)
	case c.Kind == acp.ToolKindRead, c.Kind == acp.ToolKindSearch:
		p.Kind = policy.Read
	case c.Kind == acp.ToolKindEdit, c.Kind == acp.ToolKindDelete, c.Kind == acp.ToolKindMove:
		if p.Kind = policy.Edit; len(in.Paths) == 1 && len(c.Content) == 1 && c.Content[0].Type == "diff" && c.RawInput == nil {
			p.Tool, in = "write", callInput{Paths: in.Paths, Content: &c.Content[0].NewText} // which is shown as a diff
		}
	case p.Tool == string(acp.ToolKindOther) && strings.HasPrefix(c.Title, "mcp__") && !strings.ContainsAny(c.Title, " \n"):
		p.Tool = c.Title
	}
	p.Input, _ = json.Marshal(in) // plain values cannot fail
	return p
}

func (c acpCall) input() callInput {
	in := callInput{Title: c.Title, Input: c.RawInput}
	for _, at := range c.Locations {
		in.Paths = append(in.Paths, at.Path)
	}
	for _, part := range c.Content {
		if part.Type == "diff" {
			in.Paths, in.Details = append(in.Paths, part.Path), append(in.Details, part.NewText)
		} else if part.Content.Text != "" {
			in.Details = append(in.Details, part.Content.Text)
		}
	}
	in.Paths = slices.Compact(slices.Sorted(slices.Values(in.Paths)))
	return in
}

// shell finds a command in the call's input, as a line or as words. Gemini CLI
// sends no input: its title is the line, and its text begins with the folder.
func (c acpCall) shell(details []string) callInput {
	var raw map[string]json.RawMessage // a struct would take "Command" for "command"
	if _ = json.Unmarshal(c.RawInput, &raw); len(raw) == 0 {
		in := callInput{Command: c.Title}
		if rest, elsewhere := strings.CutPrefix(strings.Join(details, "\n"), "[in "); elsewhere {
			in.Cwd, _, _ = strings.Cut(rest, "]")
		}
		return in
	}
	var in callInput
	for _, name := range []string{"cwd", "workdir", "working_dir"} {
		_ = json.Unmarshal(raw[name], &in.Cwd) // most are not there
	}
	var words []string
	if json.Unmarshal(raw["command"], &in.Command) != nil && json.Unmarshal(raw["command"], &words) == nil {
		for i, word := range words {
			quoted, err := syntax.Quote(word, syntax.LangBash)
			if err != nil {
				return callInput{} // a call with no command is refused
			}
			words[i] = quoted
		}
		in.Command = strings.Join(words, " ")
	}
	return in
}
