package policy

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/policy/shellscan"
)

const gateAsks = "coord gate asks for this itself"

// judging is one call on its way through the rules.
type judging struct {
	tally
	places

	call Call
	// spared are the actions for which the starter's own rules are passed over.
	spared []Action
}

func (p *Policy) judge(files []*file, call Call) Verdict {
	userHome, _ := os.UserHomeDir() // without one, no path starts there
	j := judging{call: call, places: places{coordHome: p.homeDir, userHome: cmp.Or(userHome, os.DevNull), resolved: map[string]string{}}}
	return j.run(files[:p.own], files[p.own:], p.dirOf(call))
}

// run judges the call, which starts in dir, by the user's and the gateway's own
// files and by those of repositories.
func (j *judging) run(own, repos []*file, dir string) Verdict {
	steps := j.steps(dir)
	allowed, unmatched := false, false
	for i := range steps {
		step := &steps[i]
		if step.Unreadable != "" && !slices.Contains(j.spared, Ask) {
			reason := "the command cannot be read: " + step.Unreadable
			j.record(step, Match{Action: Ask, Part: step.Source, Reason: reason}, Requirement{Reason: reason})
		}
		targets := make([]target, len(step.Files))
		for i, f := range step.Files {
			targets[i] = j.target(f)
		}
		// A repository's allow excuses from its own rules and no more.
		excused, asks := j.apply(own[0], step, targets)
		for _, f := range own[1:] {
			_, more := j.apply(f, step, targets)
			asks = append(asks, more...)
		}
		allowed, unmatched = allowed || excused, unmatched || !excused && j.acts(step)
		for _, f := range repos {
			_, extra := j.apply(f, step, targets)
			// Nor does it choose who may decide: its approvers come on top of those
			// whom the user's own policy names, or else of the default ones.
			for _, needs := range extra {
				if len(asks) == 0 && !gated(step, Requirement{}) {
					j.require(Requirement{Expires: needs.Expires, RemindEvery: needs.RemindEvery, Channel: needs.Channel, Reason: needs.Reason})
				}
			}
		}
	}
	if allowed && !unmatched {
		return j.verdict(Allow)
	}
	return j.verdict(None)
}

// steps divides the call into the parts that are judged one by one.
func (j *judging) steps(dir string) []shellscan.Step {
	var steps []shellscan.Step
	if j.call.Kind == Shell {
		scan := shellscan.Scan
		if j.elsewhere {
			scan = shellscan.ScanElsewhere
		}
		steps = scan(j.call.Command, dir, map[string]string{"HOME": j.userHome, "COORD_HOME": j.coordHome})
	}
	for _, name := range j.call.Paths {
		path := name
		if name == "~" || strings.HasPrefix(name, "~/") {
			path = j.userHome + name[1:]
		}
		steps = append(steps, shellscan.Step{Source: name, Files: []shellscan.File{{
			Path: within(dir, path), Reads: j.call.Kind != Edit, Writes: j.call.Kind != Read,
		}}})
	}
	if len(steps) == 0 {
		steps = []shellscan.Step{{Source: j.call.Tool}}
	}
	return steps
}

// acts tells a command or a tool's use from a mere redirection or assignment.
func (j *judging) acts(step *shellscan.Step) bool { return j.call.Kind != Shell || step.Program != "" }

// apply finds a file's first match for a step. It reports whether that is an
// allow, and what the file asks for. A rule with paths settles only the files that
// it matches, and one that only may match settles nothing: the search goes on.
func (j *judging) apply(f *file, step *shellscan.Step, open []target) (allowed bool, asks []Requirement) {
	for i := range f.rules {
		r := &f.rules[i]
		found, why, named := j.matchStep(r, step)
		if found == no || r.stock && slices.Contains(j.spared, r.action) {
			continue
		}
		settled := found == yes
		if r.paths != nil {
			var source string
			found, source, open = j.matchPaths(r, f.root, found, open)
			why = append(why, "path: "+source)
			settled = found == yes && !slices.ContainsFunc(open, func(t target) bool { return t.Operand == 0 || t.Operand > named })
		}
		if found == no || found == maybe && r.action == Allow {
			continue
		}
		match := Match{Action: r.action, File: f.name, Line: r.line, Rule: cmp.Or(strings.Join(why, ", "), "any call"), Part: step.Source}
		match.Reason = cmp.Or(r.needs.Reason, fmt.Sprintf("the rule for %s (%s, line %d)", cut(match.Rule, 200), f.name, r.line))
		if found == maybe {
			match.Action, match.Reason = Ask, "part of the command is known only when it runs, so this may apply: "+match.Reason
		}
		needs := r.needs
		needs.Reason = match.Reason
		// The gateway holds a gate to its own rules, as far as the command alone shows them.
		if f.binds && step.Gate != nil && r.action == Ask && needs.namesWho() && r.byCommandAlone() {
			match.Action, match.Reason, asks = None, gateAsks, append(asks, needs)
		}
		j.record(step, match, needs)
		if match.Action == Ask {
			asks = append(asks, needs)
		}
		if settled {
			return r.action == Allow, asks
		}
	}
	return false, asks
}

// matchStep checks all of a rule but its paths. It returns the conditions that
// held, and how many operands the command pattern names.
func (j *judging) matchStep(r *rule, step *shellscan.Step) (result truth, why []string, named int) {
	if r.paths == nil && r.env == nil && !j.acts(step) {
		return no, nil, 0
	}
	result = yes
	check := func(key string, found truth, source string) {
		if result = min(result, found); result != no {
			why = append(why, key+": "+source)
		}
	}
	if r.tools != nil && r.paths == nil {
		found, source := j.matchTool(r.tools, shellscan.File{})
		check("tool", found, source)
	}
	if r.commands != nil && result != no {
		best, source := no, ""
		for _, p := range r.commands {
			if found, n := p.match(step, r.action == Allow); found > best {
				best, source, named = found, p.source, n
			}
		}
		check("command", best, source)
	}
	if r.env != nil && result != no {
		found, source := matchEnv(r.env, step)
		check("env", found, source)
	}
	if r.texts != nil && result != no {
		found, source := matchText(r.texts, step)
		check("text", found, source)
	}
	return result, why, named
}

// matchTool counts a shell command as a read or an edit of the files it touches.
func (j *judging) matchTool(tools []string, f shellscan.File) (truth, string) {
	names := []string{string(j.call.Kind), strings.ToLower(j.call.Tool)}
	if f.Reads {
		names = append(names, string(Read))
	}
	if f.Writes {
		names = append(names, string(Edit))
	}
	for _, tool := range tools {
		if slices.ContainsFunc(names, func(name string) bool { return matchWord(tool, name) == yes }) {
			return yes, tool
		}
	}
	return no, ""
}

// matchPaths returns the targets that the rule leaves unsettled. An unknown path
// counts only for a rule that surely matches the command: otherwise every
// "$FILE" would be asked about.
func (j *judging) matchPaths(r *rule, root string, command truth, targets []target) (result truth, source string, open []target) {
	for _, t := range targets {
		found, pattern := j.match(r.paths, root, t, r.action == Allow)
		if tool, _ := j.matchTool(r.tools, t.File); r.tools != nil && tool == no || found == maybe && (r.commands == nil || command != yes) {
			found = no
		}
		if found = min(found, command); found > result {
			result, source = found, pattern
		}
		if found != yes {
			open = append(open, t)
		}
	}
	return result, source, open
}

func matchEnv(patterns []string, step *shellscan.Step) (result truth, source string) {
	if step.ClearsEnv {
		return yes, patterns[0]
	}
	for _, pattern := range patterns {
		for _, name := range step.Env {
			if found := matchWord(pattern, name); found > result {
				result, source = found, pattern
			}
		}
	}
	return result, source
}

// record notes a match, unless it asks for an approval that `coord gate` will
// get from the same people.
func (j *judging) record(step *shellscan.Step, match Match, needs Requirement) {
	if match.Action == Ask && gated(step, needs) {
		match.Action, match.Reason = None, gateAsks
	}
	j.add(match, needs)
}

// gated reports whether a `coord gate` holds the step, and whoever can pass it
// meets needs.
func gated(step *shellscan.Step, needs Requirement) bool {
	gate := step.Gate
	if gate == nil || gate.Escalates || needs.EscalateAfter != 0 || needs.EscalateTo != nil ||
		max(gate.Quorum, 1) < needs.Quorum || needs.NotOwner && !gate.NotOwner {
		return false
	}
	asked, required := approverSet(gate.Approvers), needs.Approvers
	if slices.Contains(required, "everyone") {
		return true
	}
	return (len(asked) == 0) == (len(required) == 0) &&
		!slices.ContainsFunc(asked, func(name string) bool { return !slices.Contains(required, name) })
}
