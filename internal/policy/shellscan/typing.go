package shellscan

import (
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/programs"
)

// Some coding clients can type into a program that is running, and call no hook
// for that. So a program that would run what is typed cannot be read.

// noteTyping deals with the calls whose arguments settle whether they wait for
// typing. A shell or an interpreter with nothing to run is left to runInput.
func (s *scanner) noteTyping(c *call) {
	switch {
	case c.detaches():
		c.in.stdin.typed = false
	case c.hasAny(c.how.Prompt), c.how.Role == programs.Client && c.opensPrompt():
		s.runsTyped(c)
	}
}

// runsTyped notes a call that runs its input, if that is the line's own.
func (s *scanner) runsTyped(c *call) {
	if !c.in.stdin.typed || c.hasAny("--version -version --help -help") || c.hasAny(c.how.Batch) && !c.hasAny(c.how.Prompt) {
		return
	}
	s.unreadable(c.Source, "it runs whatever is typed into it later; give it the commands on the line, or a script", c.in)
	c.in.stdin.typed = false // once is enough
}

// detaches reports whether a wrapper keeps typing from reaching a shell.
func (c *call) detaches() bool {
	switch c.how.Name {
	case "docker exec", "docker run", "podman exec", "podman run", "kubectl exec", "oc exec":
		return !c.hasAny("-i --interactive --stdin") || c.hasAny("-d --detach")
	case "ssh": // a Git host has no shell
		return len(c.operands) > 0 && strings.HasPrefix(c.operands[0].text, "git@")
	}
	return false
}

// opensPrompt reports whether a database client's operands leave it with nothing to do.
func (c *call) opensPrompt() bool {
	switch c.how.Name {
	case "cockroach", "clickhouse": // these are servers too
		return len(c.operands) == 0 || programs.List("sql demo client local").Has(c.operands[0].text)
	case "mongo", "mongosh":
		if slices.ContainsFunc(c.operands, func(w word) bool { return strings.HasSuffix(w.text, ".js") }) {
			return false
		}
	}
	return !c.how.Inline || len(c.operands) <= c.how.Skip
}
