package install

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/coordigent/coordigent/internal/hooks"
	"github.com/coordigent/coordigent/internal/install/jsonedit"
)

const hidden = "…"

// diff shows a file's changes. No pattern knows every secret, so the values shown
// are only those that coord itself writes.
func (r *run) diff(f *file) string {
	if f.action() == "keep" {
		return ""
	}
	view := func(text string) []byte {
		switch {
		case strings.TrimSpace(text) == "":
			return nil
		case f.doc != nil:
			doc, err := jsonedit.Parse(text)
			if err != nil {
				return nil
			}
			return []byte(doc.Redacted(r.show))
		case f.client == "codex":
			return []byte(r.showTables(text))
		}
		return []byte(text)
	}
	return string(diff.Diff(f.path, view(f.original), f.path, view(f.content())))
}

func (r *run) show(value string) string {
	words := slices.Concat(hooks.Clients, passedVariables(), []string{
		"command", "block", "approve", "mcp", "--client", "*", "v1", serverName, "mcp__" + serverName, r.carriedHome,
	})
	for _, ev := range r.kiro().events {
		words = append(words, ev.name, "coord-"+ev.name)
	}
	if slices.Contains(words, value) || r.isCoord(value) && !strings.ContainsAny(value, ":=") {
		return value
	}
	in := parseLine(value)
	if len(in.args) == 0 {
		return hidden
	}
	// The user may have put a variable before the binary's name.
	known := &run{place: &place{binary: in.args[0], carriedHome: in.home}}
	if !strings.HasPrefix(strings.TrimPrefix(value, "m=$("), known.call()+" ") {
		return hidden
	}
	if after, wrapped := r.userStatus(value); wrapped && after != "" {
		return known.call("statusline", "--after", hidden)
	} else if wrapped || r.isHook(value) {
		return value
	}
	return hidden
}

// showTables returns the server's tables alone.
func (r *run) showTables(text string) string {
	private := regexp.MustCompile(`(?s)""".*?"""|'''.*?'''|"(?:[^"\\]|\\.)*"|'[^']*'|#[^\n]*`)
	var out strings.Builder
	for _, t := range serverTables(text) {
		out.WriteString(private.ReplaceAllStringFunc(text[t.start:t.end], func(token string) string {
			if token+"\n" == tableMark {
				return token
			}
			return `"` + cmp.Or(r.show(strings.Trim(token, `"'`)), hidden) + `"`
		}))
	}
	return out.String()
}
