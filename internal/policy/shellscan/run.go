package shellscan

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/coordigent/coordigent/internal/programs"
)

// simple reads a command with its assignments and arguments.
func (s *scanner) simple(cmd *syntax.CallExpr, in scope, at state) outcome {
	argv := s.words(cmd.Args, in, at)
	with := at
	for _, a := range cmd.Assigns {
		with = s.assign(a, len(argv) > 0, in, with)
	}
	if len(argv) == 0 {
		return outcome{ok: with, failed: with}
	}
	var result outcome
	if f := s.functions[argv[0].text]; f != nil {
		result = s.callFunction(f, argv, in, with)
	}
	// The declaration may not have been reached, so the program counts too.
	direct := s.run(argv, in.source(cmd), in, with)
	if s.functions[argv[0].text] == nil {
		result = direct
	}
	for _, a := range cmd.Assigns { // they were for this command alone
		result.ok, result.failed = result.ok.forget(a.Name.Value), result.failed.forget(a.Name.Value)
	}
	return result
}

func (s *scanner) callFunction(f *function, argv []word, in scope, at state) outcome {
	f.called, in.text = true, f.in.text
	if in.depth++; in.depth > maxDepth {
		s.spend(maxWork)
	}
	// It may return at any point, and its variables may be local.
	end := at.or(s.statement(f.body, in, at.withArgs(argv)).after(at))
	return unknownOutcome(end.withArgs(at.args))
}

// run reads a program with its arguments, and whatever that runs in turn.
func (s *scanner) run(argv []word, source string, in scope, at state) outcome {
	if name := programs.Base(argv[0].text); argv[0].splits && !strings.Contains(argv[0].text, "/") ||
		strings.Contains(name, Unknown) || argv[0].glob && isPattern(name) && name != "[" {
		s.unreadable(source, "the program's name is known only when it runs", in)
	}
	return s.runProgram(programs.Named(argv[0].text), argv, source, in, at)
}

func (s *scanner) runProgram(how programs.Program, argv []word, source string, in scope, at state) outcome {
	if in.depth++; in.depth > maxDepth {
		s.unreadable(source, errTooDeep.Error(), in)
		return unknownOutcome(at)
	}
	c := &call{Step: Step{Source: source, Program: programs.Base(argv[0].text), Gate: in.gate}, how: how, argv: argv, in: in, at: at}
	if strings.Contains(argv[0].text, "/") {
		s.addFiles(c, argv[0], File{Reads: true})
	}
	if how.Name == "find" {
		return outcome{at, at, s.find(c)}
	}
	s.readArguments(c)
	c.Targets = c.how.Targets
	c.addSynonyms()
	c.input = s.inputOf(c)
	stdout := s.outputOf(c)
	s.nameFiles(c)
	s.record(c)
	if result, ok := s.builtin(c); ok {
		return result
	}
	if c.hasAny(c.how.Idle) {
		return outcome{at, at, stdout}
	}
	s.noteTyping(c)
	switch c.how.Role {
	case programs.Wrapper:
		result := s.wrapped(c)
		if c.Program == "command" || c.Program == "builtin" {
			return result
		}
	case programs.Shell, programs.Interpreter:
		s.interpreted(c)
	default:
		s.runLines(c)
	}
	return outcome{at, at, stdout}
}

// record adds a call's step. A rule may name a wrapper with its command, as in
// "sudo rm", so the step has that command's words too.
func (s *scanner) record(c *call) {
	step := c.Step
	if c.how.Name != "coord gate" && len(c.inner) > 0 {
		whole := call{Step: step, argv: append([]word{{}}, c.inner...), at: c.at}
		whole.Flags, whole.Operands = slices.Clone(step.Flags), slices.Clone(step.Operands)
		s.readArguments(&whole)
		step = whole.Step
	}
	if c.Program == "git" && slices.ContainsFunc(c.valuesOf("-c", "--config-env"), func(v string) bool { return strings.HasPrefix(strings.ToLower(v), "alias.") }) {
		step.Unreadable = "it defines a git alias"
	}
	s.steps = append(s.steps, step)
}

// runLines reads the shell lines that a program's options hold. A program that
// would start a shell, and has no line for it, gives it its input.
func (s *scanner) runLines(c *call) {
	for _, line := range c.lines {
		s.line(line.text, c.in, c.at.child())
	}
	if len(c.lines) == 0 && c.how.Login {
		s.runInput(c, true)
	}
}

// interpreted reads what a shell or an interpreter is told to run. Only shell
// text is understood: a script or a module counts as a program of that name.
func (s *scanner) interpreted(c *call) {
	isShell := c.how.Role == programs.Shell
	switch {
	case len(c.lines) > 0:
		s.runLines(c)
	case isShell && c.Has("-c") && len(c.inner) > 0:
		at := c.at.child()
		if len(c.inner) > 1 {
			at = at.withArgs(c.inner[1:])
		}
		s.line(c.inner[0].text, c.in, at)
	case c.runsModule():
		s.script(c, slices.Concat(c.code[len(c.code)-1:], c.inner), false)
	case len(c.code) > 0:
	case len(c.inner) == 0, isShell && c.Has("-s"):
		s.runInput(c, isShell)
	default:
		s.script(c, c.inner, isShell)
	}
}

func (s *scanner) script(c *call, argv []word, isShell bool) {
	switch name := argv[0].text; {
	case isStdin(name):
		s.runInput(c, isShell)
	case strings.HasPrefix(name, "/dev/fd/"):
		s.unreadable(c.Source, "it runs what another command prints", c.in)
	case isShell && strings.Contains(programs.Base(name), Unknown):
		s.unreadable(c.Source, "the script's name is known only when it runs", c.in)
	default:
		if !strings.Contains(name, "/") && !c.runsModule() {
			argv = slices.Concat([]word{{text: "./" + name, glob: argv[0].glob}}, argv[1:])
		}
		s.runProgram(programs.Program{}, argv, c.Source, c.in, c.at)
	}
}

// runInput reads what a program takes from its input as code.
func (s *scanner) runInput(c *call, isShell bool) {
	in, stdin := c.in, c.in.stdin
	in.stdin = stream{}
	switch {
	case stdin.text == Unknown:
		s.unreadable(c.Source, "it runs what another command prints", in)
	case isShell:
		s.line(stdin.text, in, c.at.child())
	}
	s.runsTyped(c)
	for _, path := range stdin.files {
		s.runProgram(programs.Program{}, []word{{text: path}}, c.Source, in, c.at)
	}
}
