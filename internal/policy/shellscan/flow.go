package shellscan

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// maxRepeats is how often a loop's body is read for its variable's values.
// Beyond that the variable is unknown.
const maxRepeats = 64

// function is a shell function, with what held where it was declared.
type function struct {
	body   *syntax.Stmt
	in     scope
	at     state
	called bool
}

func (s *scanner) statements(list []*syntax.Stmt, in scope, at state) outcome {
	result := outcome{ok: at}
	for _, stmt := range list {
		at = result.after(at)
		printed := result.stdout
		result = s.statement(stmt, in, at)
		result.stdout = s.concat(printed, result.stdout)
	}
	return result
}

func (s *scanner) statement(stmt *syntax.Stmt, in scope, at state) outcome {
	if !s.spend(itemCost + 16*len(at.vars)) {
		return unknownOutcome(at)
	}
	in, diverted := s.redirections(stmt, in, at)
	result := s.command(stmt.Cmd, in, at)
	if diverted {
		result.stdout = unknownStream()
	}
	switch {
	case stmt.Background || stmt.Coprocess:
		result.ok, result.failed = at, at
	case stmt.Negated:
		result.ok, result.failed = result.failed, result.ok
	}
	return result
}

func (s *scanner) command(cmd syntax.Command, in scope, at state) outcome {
	switch cmd := cmd.(type) {
	case nil: // redirections alone
		s.steps = append(s.steps, Step{Source: ":", Program: ":", Gate: in.gate})
	case *syntax.CallExpr:
		return s.simple(cmd, in, at)
	case *syntax.DeclClause:
		at = s.declare(cmd, in, at)
	case *syntax.BinaryCmd:
		return s.binary(cmd, in, at)
	case *syntax.Block:
		return s.statements(cmd.Stmts, in, at)
	case *syntax.Subshell:
		return outcome{at, at, s.statements(cmd.Stmts, in, at).stdout}
	case *syntax.TimeClause:
		if cmd.Stmt != nil {
			return s.statement(cmd.Stmt, in, at)
		}
	case *syntax.IfClause:
		at = s.branches(cmd, in, at)
	case *syntax.CaseClause:
		at = s.cases(cmd, in, at)
	case *syntax.WhileClause:
		at = s.repeat(at, func(at state) state {
			at = s.statements(cmd.Cond, in, at).after(at)
			return at.or(s.statements(cmd.Do, in, at).after(at))
		})
	case *syntax.ForClause:
		at = s.forLoop(cmd, in, at)
	case *syntax.FuncDecl:
		f := &function{body: cmd.Body, in: in, at: at}
		s.functions[cmd.Name.Value], s.declared = f, append(s.declared, f)
	default:
		s.nested(cmd, in, at)
	}
	return unknownOutcome(at)
}

func (s *scanner) binary(cmd *syntax.BinaryCmd, in scope, at state) outcome {
	x := s.statement(cmd.X, in, at)
	second := func(from state) outcome {
		if from.reached() {
			return s.statement(cmd.Y, in, from)
		}
		s.statement(cmd.Y, in, at)
		return outcome{}
	}
	switch cmd.Op {
	case syntax.AndStmt:
		y := second(x.ok)
		return outcome{y.ok, x.failed.or(y.failed), s.concat(x.stdout, y.stdout)}
	case syntax.OrStmt:
		y := second(x.failed)
		return outcome{x.ok.or(y.ok), y.failed, unknownStream()}
	default: // zsh runs the end of a pipe in the shell itself, and bash does not
		in.stdin = x.stdout
		y := second(at)
		return outcome{at.or(y.ok), at.or(y.failed), y.stdout}
	}
}

func (s *scanner) branches(clause *syntax.IfClause, in scope, at state) (end state) {
	for ; clause != nil; clause = clause.Else {
		test := s.statements(clause.Cond, in, at)
		from := outcome{ok: test.ok}.after(at)
		end = end.or(s.statements(clause.Then, in, from).after(from))
		if len(clause.Cond) == 0 { // the else
			return end
		}
		at = outcome{failed: test.failed}.after(at)
	}
	return end.or(at)
}

func (s *scanner) cases(clause *syntax.CaseClause, in scope, at state) state {
	s.nested(clause.Word, in, at)
	for _, item := range clause.Items {
		for _, pattern := range item.Patterns {
			s.nested(pattern, in, at)
		}
		at = at.or(s.statements(item.Stmts, in, at).after(at))
	}
	return at
}

func (s *scanner) forLoop(clause *syntax.ForClause, in scope, at state) state {
	name, values := "", []word{{text: Unknown}}
	if loop, ok := clause.Loop.(*syntax.WordIter); ok {
		name = loop.Name.Value
		s.noteEnv(in.source(loop), in, name)
		items := s.words(loop.Items, in, at)
		if n := len(items); n > 0 && n*in.repeats <= maxRepeats {
			values, in.repeats = items, n*in.repeats
		}
		if slices.ContainsFunc(items, func(w word) bool { return w.splits }) {
			values = append(values, word{text: Unknown})
		}
	} else {
		s.nested(clause.Loop, in, at)
	}
	return s.repeat(at.forget(name), func(at state) (end state) {
		for _, value := range values {
			end = end.or(s.statements(clause.Do, in, at.set(name, value, false)).after(at))
		}
		return end
	})
}

// repeat reads a loop's body until another round would tell nothing new.
func (s *scanner) repeat(at state, body func(state) state) state {
	for {
		next := at.or(body(at))
		if next.equal(at) || !s.spend(itemCost) {
			return next
		}
		at = next
	}
}

// nested reads the commands inside a node whose value does not matter.
func (s *scanner) nested(node syntax.Node, in scope, at state) {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Stmt:
			at = at.or(s.statement(node, in, at).after(at))
			return false
		case *syntax.ExtGlob:
			s.extendedGlob(node, in)
		}
		return s.spend(8)
	})
}
