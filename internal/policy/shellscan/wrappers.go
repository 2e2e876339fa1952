package shellscan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/coordigent/coordigent/internal/programs"
)

// wrapped reads the command that a wrapper runs.
func (s *scanner) wrapped(c *call) outcome {
	s.wrapperEnv(c)
	if c.how.Remote {
		c.at = state{dirs: []string{Unknown}, vars: map[string]variable{}}
	}
	if c.how.Name == "coord gate" {
		c.in.gate = c.gate()
	}
	switch {
	case len(c.lines) > 0:
		s.line(join(slices.Concat(c.lines, c.inner), " "), c.in, c.at.child())
	case len(c.inner) == 0:
		s.runLines(c)
	case c.Program == "xargs":
		s.xargs(c)
	case c.Program == "parallel":
		s.line(join(c.inner, " ")+" "+Unknown, c.in, c.at.child())
	case c.how.Joins:
		s.line(join(c.inner, " "), c.in, c.at.child())
	default:
		return s.run(c.inner, c.Source, c.in, c.at)
	}
	return unknownOutcome(c.at)
}

// wrapperEnv applies what a wrapper does to its command's variables.
func (s *scanner) wrapperEnv(c *call) {
	for _, operand := range c.operands {
		if name, value, _ := strings.Cut(operand.text, "="); programs.IsAssignment(operand.text) && s.spend(16*len(c.at.vars)) {
			s.noteEnv(c.Source, c.in, name)
			c.at = c.at.set(name, word{text: value}, true)
		}
	}
	clears := c.Program == "exec" && c.Has("-c")
	if c.Program == "env" {
		for _, name := range c.valuesOf("-u", "--unset") {
			c.at = s.overwrite([]word{{text: name}}, c.Source, c.in, c.at)
		}
		clears = c.Has("-i", "--ignore-environment") || slices.Contains(c.operands, word{text: "-"})
	}
	if clears {
		s.steps = append(s.steps, Step{Source: c.Source, ClearsEnv: true, Gate: c.in.gate})
	}
}

// gate returns the gate that a `coord gate` sets up, or nil if it may be another
// program of that name or has options that cannot be told.
func (c *call) gate() *Gate {
	own := c.argv[:min(len(c.argv)-len(c.inner)+1, len(c.argv))]
	if c.argv[0].text != "coord" || !own[len(own)-1].known() ||
		slices.ContainsFunc(own, func(w word) bool { return w.splits }) ||
		slices.ContainsFunc(c.Flags, func(f Flag) bool { return strings.Contains(f.Name, Unknown) }) {
		return nil
	}
	gate := &Gate{Approvers: strings.Join(c.valuesOf("--approvers"), ","), Escalates: c.Has("--escalate-to", "--escalate-after")}
	gate.NotOwner = c.Has("--not-owner") && !slices.ContainsFunc(c.Flags, func(f Flag) bool { return f.Name == "--not-owner" && f.HasValue })
	if given := c.valuesOf("--quorum"); len(given) == 1 && !strings.HasPrefix(given[0], "0") {
		gate.Quorum, _ = strconv.Atoi(given[0]) // what is no number stands in for no quorum
	}
	return gate
}

// xargs reads a command that gets more arguments from its input.
func (s *scanner) xargs(c *call) {
	mark := ""
	for _, flag := range c.Flags {
		switch {
		case flag.HasValue && (flag.Name == "-I" || flag.Name == "-J" || flag.Name == "--replace"):
			mark = flag.Value
		case flag.Name == "-i", flag.Name == "--replace":
			mark = "{}"
		}
	}
	items := []word{{text: Unknown, splits: mark == ""}}
	if text := c.in.stdin.substituted(); !c.Has("-a", "--arg-file", "-d", "--delimiter") && !strings.ContainsAny(text, Unknown+`"'\`) {
		items = nil
		for _, item := range strings.FieldsFunc(text, func(r rune) bool {
			return r == '\n' || r == 0 || (r == ' ' || r == '\t') && mark == "" && !c.Has("-0", "--null")
		}) {
			items = append(items, word{text: item, glob: isPattern(item)})
		}
	}
	c.in.stdin = stream{}
	if mark == "" || len(items) == 0 {
		s.run(slices.Concat(c.inner, items), c.Source, c.in, c.at)
		return
	}
	s.runForEach(c, c.inner, mark, items)
}

// runForEach reads a command once for each item, which takes the place of mark.
func (s *scanner) runForEach(c *call, command []word, mark string, items []word) {
	for _, item := range items {
		argv := slices.Clone(command)
		for i, arg := range argv {
			count := strings.Count(arg.text, mark)
			if !s.spend(itemCost + len(arg.text) + count*len(item.text)) {
				return
			}
			if count > 0 {
				argv[i] = word{strings.ReplaceAll(arg.text, mark, item.text), arg.splits, arg.glob || item.glob}
			}
		}
		s.run(argv, c.Source, c.in, c.at)
	}
}
