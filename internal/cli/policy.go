package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/hooks"
	"github.com/coordigent/coordigent/internal/policy"
	"github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/safetext"
)

func (a *app) policyCommand() *cobra.Command {
	var tool string
	var paths []string
	test := &cobra.Command{
		Use:   "test ['COMMAND']",
		Short: "Explain what the policy says of a command or a tool call",
		Long: `Judge a call as an agent's hook would in this folder, and say which rules matched.
Nothing is run, and no gateway is needed: its rules are as a hook last learnt them.

The verdict is deny, ask, allow or none. With the last two, the coding client's
own permissions decide. The exit status is 0 for every verdict, and 1 if a policy
file is broken.`,
		Example: `coord policy test 'make test && git push -f'
coord policy test --tool edit --path .github/workflows/ci.yml
coord policy test --tool mcp__github__merge_pull_request --json`,
		Args: takes(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			call, err := policyCall(tool, paths, args)
			if err != nil {
				return err
			}
			return a.testPolicy(call)
		},
	}
	test.Flags().StringVar(&tool, "tool", "", "the tool's `NAME`: read, edit, or a client's own (default: the shell, or edit with --path)")
	test.Flags().StringArrayVar(&paths, "path", nil, "a `FILE` that the tool reads or writes")
	return group("policy", "Check the rules that hold agents' tool calls", test)
}

func policyCall(tool string, paths, args []string) (policy.Call, error) {
	call := policy.Call{Tool: tool, Paths: paths}
	switch {
	case len(args) > 0 && len(paths) > 0:
		return call, usagef("give a command or --path, not both")
	case len(args) > 0:
		call.Tool, call.Kind, call.Command = cmp.Or(tool, "bash"), policy.Shell, args[0]
	case tool == "" && len(paths) == 0:
		return call, usagef("give a command in quotes, or --tool or --path")
	default:
		call.Tool = cmp.Or(tool, string(policy.Edit))
		call.Kind = hooks.ToolKind(call.Tool)
	}
	if call.Kind == policy.Shell && strings.TrimSpace(call.Command) == "" {
		return call, usagef("the command is empty; give it in quotes, as in: coord policy test 'git push -f'")
	}
	return call, nil
}

// explanation is a verdict as `policy test` prints it.
type explanation struct {
	Action       policy.Action        `json:"action"`
	Reason       string               `json:"reason,omitempty"`
	Requirements []client.Requirement `json:"requirements"`
	Matches      []policy.Match       `json:"matches"`
	InUse        policy.InUse         `json:"files_in_use,omitempty"` // for an edit, if a policy sets it
}

func (a *app) testPolicy(call policy.Call) error {
	dir, err := a.homeDir()
	if err != nil {
		return err
	}
	rules, err := policy.Load(string(dir), ".")
	if err != nil {
		refusal := explanation{policy.Deny, err.Error(), []client.Requirement{}, []policy.Match{}, ""}
		return cmp.Or(a.result(refusal, func() {}), fmt.Errorf("%w; until then, agents' calls are denied", err))
	}
	verdict := rules.Check(call)
	e := explanation{verdict.Action, verdict.Reason, []client.Requirement{}, []policy.Match{}, ""}
	if call.Kind == policy.Edit {
		e.InUse = verdict.InUse
	}
	for _, r := range verdict.Requirements {
		e.Requirements = append(e.Requirements, hooks.Requirement(r))
	}
	for _, match := range verdict.Matches {
		match.Part = safetext.Mask(match.Part)
		e.Matches = append(e.Matches, match)
	}
	return a.result(e, func() { a.printExplanation(e) })
}

func (a *app) printExplanation(e explanation) {
	switch e.Action {
	case policy.None:
		a.print("none: no rule holds this call, so the client's own permissions decide")
	case policy.Allow:
		a.print("allow: no card is sent, and the client's own permissions still apply")
	default:
		a.print("%s: %s", e.Action, e.Reason)
	}
	if e.InUse != "" {
		a.print("If another agent holds the file: %s", e.InUse)
	}
	for _, r := range e.Requirements {
		a.fields("Needs", describeRequirement(r))
	}
	for _, match := range e.Matches {
		where := ""
		if match.File != "" {
			where = fmt.Sprintf("%s, line %d", match.File, match.Line)
		}
		a.print("")
		a.fields("Part", richtext.Cut(match.Part, 500), "Action", string(match.Action), "Rule", match.Rule, "From", where, "Reason", match.Reason)
	}
}

func describeRequirement(r client.Requirement) string {
	text := cmp.Or(strings.Join(r.Approvers, " or "), "the default approvers")
	if r.Quorum > 1 {
		text = fmt.Sprintf("%d of %s", r.Quorum, strings.ReplaceAll(text, " or ", ", "))
	}
	if r.NotOwner {
		text += ", not the agent's owner"
	}
	for _, part := range [][2]string{
		{", within ", r.ExpiresIn}, {"; reminders: ", r.RemindEvery}, {"; escalates to ", strings.Join(r.EscalateTo, ", ")},
		{"; escalation: ", r.EscalateAfter}, {"; cards go to ", r.Channel},
	} {
		if part[1] != "" {
			text += part[0] + part[1]
		}
	}
	return text
}
