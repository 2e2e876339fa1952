package install

import (
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/coordigent/coordigent/internal/timers"
)

// failed is in every hook's command line, and so marks it as coord's whatever the
// binary is called.
const failed = "coord failed"

// hookLine is the shell line for an event. Clients run the tool when a hook
// crashes, so the gate turns any failure into a refusal; and they take status 2,
// which is also Go's for a panic, as "block", so no other hook may fail at all.
func (r *run) hookLine(c *client, role role) string {
	line := r.hookCall(c)
	refusal := `echo "` + failed + `, so this call was stopped; the user can run coord doctor" >&2`
	switch {
	case role != gates:
		return line + ` || echo "` + failed + `" >&2`
	case c.name == "kiro": // where status 2 is how the hook denies
		return line + " || { [ $? -eq 2 ] || " + refusal + "; exit 2; }"
	}
	return line + " || { " + refusal + "; exit 2; }"
}

// wakeLine passes on status 2, which wakes the session, unless it comes from a
// crash or a usage error: that would wake it again at the end of every turn.
func (r *run) wakeLine(c *client) string {
	return "m=$(" + r.hookCall(c) + ` --wake 2>&1) || case $?:$m in 2:|2:panic:*|2:fatal*|2:coord:*) echo "` + failed +
		`" >&2;; 2:*) printf '%s\n' "$m" >&2; exit 2;; esac`
}

func (r *run) hookCall(c *client) string {
	line := r.call("hook", c.name, "--wait", timers.Format(r.Wait))
	if r.Patience > 0 {
		line += " --patience " + r.Patience.String()
	}
	if r.supplied {
		line += " --supplied"
	}
	if r.Mirror {
		line += " --mirror"
	}
	if r.KeepParked {
		line += " --keep-parked"
	}
	return line
}

// call is a shell line that runs coord.
func (r *run) call(args ...string) string {
	// Gemini CLI expands $NAME in its settings before any shell sees them.
	path := func(path string) string { return strings.ReplaceAll(quote(path), "$", "$''") }
	line := path(r.binary)
	if r.carriedHome != "" {
		line = "COORD_HOME=" + path(r.carriedHome) + " " + line
	}
	for _, arg := range args {
		line += " " + quote(arg)
	}
	return line
}

// quote writes a word for any POSIX shell. syntax.Quote refuses a line break,
// which a status line's command may hold.
func quote(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// invocation is the first command of a shell line.
type invocation struct {
	args  []string
	home  string // the COORD_HOME that it is given
	alone bool   // the line has no other command
}

func parseLine(line string) invocation {
	var in invocation
	parsed, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return in
	}
	calls := 0
	syntax.Walk(parsed, func(node syntax.Node) bool {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 {
			return true
		}
		if calls++; calls == 1 {
			// An empty Config runs nothing and reads no folder; what needs that has no words.
			in.args, _ = expand.Fields(&expand.Config{}, call.Args...)
			for _, assign := range call.Assigns {
				if assign.Name.Value == "COORD_HOME" && assign.Value != nil {
					words, _ := expand.Fields(&expand.Config{}, assign.Value) // Literal would keep the backslash of \'
					in.home = strings.Join(words, " ")
				}
			}
		}
		return true
	})
	in.alone = calls == 1
	return in
}

// isHook reports whether coord init wrote a line, or could have.
func (r *run) isHook(line string) bool {
	in := parseLine(line)
	return len(in.args) > 2 && in.args[1] == "hook" && (strings.Contains(line, `"`+failed) || in.alone && r.isCoord(in.args[0]))
}

func (r *run) isCoord(program string) bool {
	return filepath.Base(program) == "coord" || program == r.binary || program != "" && program == r.ledger.Binary
}
