package install

import (
	"fmt"
	"path/filepath"
	"slices"
)

// Level is how much a finding matters.
type Level string

// The levels.
const (
	OK      Level = "ok"
	Info    Level = "info"
	Warning Level = "warning" // the hooks may be skipped
	Problem Level = "problem" // they are skipped, or fail
)

// Finding is a fact about a client's set-up, and how to mend it if it is a fault.
type Finding struct {
	Level  Level  `json:"level"`
	Client string `json:"client,omitempty"`
	Text   string `json:"text"`
	Fix    string `json:"fix,omitempty"`
}

func (r *run) note(level Level, client, text, fix string) {
	if finding := (Finding{level, client, text, fix}); !slices.Contains(r.findings, finding) {
		r.findings = append(r.findings, finding)
	}
}

// Check tells, for each client in use, whether it will run coord's hooks in the
// machine's current folder. It changes nothing.
func Check(m Machine) []Finding {
	r, err := newRun(m, Options{})
	if err != nil {
		return []Finding{{Level: Warning, Text: err.Error()}}
	}
	for _, c := range r.clients() {
		start := len(r.findings)
		hooked := r.hooked(c)
		if len(hooked) > 0 {
			r.checkClient(c)
		}
		for _, p := range c.parts[:2] {
			for _, f := range []*file{r.open(p.local), r.open(p.user)} {
				if p.shared(f); f.failure() != nil {
					r.note(Warning, c.name, f.failure().Error(), "")
				}
			}
		}
		switch {
		case slices.ContainsFunc(r.findings[start:], func(f Finding) bool { return f.Level != Info }):
		case len(hooked) > 0:
			r.note(OK, c.name, fmt.Sprintf("%s has coord's hooks, in %s", c.title, hooked[0].path), "")
		case r.inUse(c):
			r.note(Info, c.name, c.title+" is not set up in this folder", "run `coord init "+c.name+"`")
		}
	}
	return r.findings
}

// hooked returns the files from which a client takes coord's hooks here.
func (r *run) hooked(c *client) []*file {
	p := c.parts[0]
	files := slices.Compact([]*file{r.open(p.local), r.open(p.user)})
	return slices.DeleteFunc(files, func(f *file) bool { return !p.shared(f) })
}

func (r *run) checkBinary() {
	if temporary(r.binary) {
		r.note(Warning, "", r.binary+" is a temporary build of `go run`; once it is gone, every tool call is stopped",
			"install coord, with `go install` for one, and run `coord init` again")
	}
}

func (r *run) checkClient(c *client) {
	hooked := r.hooked(c)
	again := "run `coord init " + c.name + "`"
	if len(hooked) > 1 {
		r.note(Warning, c.name, fmt.Sprintf("both %s and %s have coord's hooks, which may run twice", hooked[0].path, hooked[1].path),
			again+"; if git tracks the first, delete them there")
	}
	for _, f := range hooked {
		found := r.findHooks(f.json())
		for _, ev := range c.events {
			if !slices.ContainsFunc(found, func(h installed) bool { return h.event == ev.name }) {
				r.note(Problem, c.name, fmt.Sprintf("%s lacks coord's %s hook", f.path, ev.name), again)
			}
		}
		for _, h := range found {
			in := parseLine(h.line)
			r.checkProgram(c, f, in.args[0], again)
			if in.home != "" && follow(in.home) != follow(string(r.Home)) {
				r.note(Warning, c.name, fmt.Sprintf("the hooks in %s use COORD_HOME=%s, and this shell uses %s", f.path, in.home, r.Home), again)
			}
		}
	}
	server := c.parts[1]
	for _, f := range []*file{r.open(server.local), r.open(server.user)} {
		switch {
		case !server.shared(f):
			continue
		case c.name == "codex":
			command, _, _ := f.codexConfig().server()
			r.checkProgram(c, f, command, again)
		default:
			r.checkProgram(c, f, f.json().String(serverPath().To("command")), again)
		}
		hooked = append(hooked, f)
	}
	for _, f := range hooked {
		r.checkForm(c, f)
	}
	c.advise()
}

func (r *run) checkProgram(c *client, f *file, program, fix string) {
	switch {
	case !filepath.IsAbs(program), follow(program) == follow(r.binary):
	case !executable(program):
		r.note(Problem, c.name, fmt.Sprintf("%s runs %s, which is no longer there", f.path, program), fix)
	default:
		r.note(Warning, c.name, fmt.Sprintf("%s runs %s, which is not this coord (%s)", f.path, program, r.binary), fix)
	}
}

// checkForm reports a form of file that coord keeps, but the client does not read.
func (r *run) checkForm(c *client, f *file) {
	var comments, commas bool
	if f.doc != nil {
		comments, commas = f.doc.Extensions()
	}
	level, verb := Problem, "cannot read"
	if c.name == "cursor" || c.name == "kiro" {
		level, verb = Warning, "may not read"
	}
	report := func(form, fix string) {
		r.note(level, c.name, fmt.Sprintf("%s %s %s, because it %s", c.title, verb, f.path, form), fix)
	}
	switch {
	case f.utf16 != nil:
		report("is UTF-16", "save it as UTF-8 without a byte order mark")
	case f.marked && f.doc != nil && c.name != "claude":
		report("starts with a byte order mark", "save it as UTF-8 without one")
	}
	if comments && c.name != "gemini" {
		report("has comments", "delete them")
	}
	if commas {
		report("has a comma before a closing bracket", "delete the comma")
	}
}
