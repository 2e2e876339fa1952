package shellscan

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// redirections notes the files of a statement's redirections, each as a step of
// its own. It returns the scope with the new input, and whether output is diverted.
func (s *scanner) redirections(stmt *syntax.Stmt, in scope, at state) (inner scope, diverted bool) {
	inner = in
	for _, r := range stmt.Redirs {
		if r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc {
			inner.stdin = s.hereDocument(r, in, at)
			continue
		}
		if r.Op == syntax.WordHdoc {
			inner.stdin = stream{text: s.value(r.Word, assigned, in, at).text}
			continue
		}
		targets := s.words([]*syntax.Word{r.Word}, in, at)
		use := File{Reads: r.Op == syntax.RdrIn || r.Op == syntax.RdrInOut, Writes: r.Op != syntax.RdrIn}
		switch {
		case r.Op == syntax.DplIn:
			inner.stdin = unknownStream()
			continue
		case use.Reads:
			inner.stdin = s.contents(targets, in, at)
		case r.N == nil || r.N.Value == "1":
			diverted = true
		}
		c := call{Step: Step{Source: in.source(r), Gate: in.gate}, at: at}
		for _, target := range targets {
			if r.Op != syntax.DplOut || strings.Trim(target.text, "0123456789-") != "" {
				s.addFiles(&c, target, use)
			}
		}
		if len(c.Files) > 0 {
			s.steps = append(s.steps, c.Step)
		}
	}
	return inner, diverted
}

func (s *scanner) hereDocument(r *syntax.Redirect, in scope, at state) stream {
	if r.Hdoc != nil && strings.ContainsAny(in.source(r.Word), `'"\`) {
		text := r.Hdoc.Lit()
		s.spend(len(text))
		return stream{text: text}
	}
	return stream{text: s.value(r.Hdoc, document, in, at).text}
}
