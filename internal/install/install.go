// Package install connects coding clients to coord: it merges hooks, the MCP
// server and the status line into their settings, takes them out again, and tells
// when a client would skip them. It never runs a client, and never grants a
// client's trust for the user.
package install

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/coordigent/coordigent/internal/policy"
)

// The limits of Options.Wait and Options.Patience.
const (
	DefaultWait = 12 * time.Hour
	MinWait     = time.Second
	MaxWait     = 7 * 24 * time.Hour // Node's timers overflow after 24 days
	MaxPatience = 25 * time.Second   // under the time-out of a hook that holds nothing
)

// Options says what to set up.
type Options struct {
	Clients []string      // none: those in use
	Global  bool          // for every folder of this user
	Remove  bool          // undo instead
	Mirror  bool          // give each session a chat thread
	Wait    time.Duration // how long a hook may hold a tool call

	Patience time.Duration // how long an ungated step waits for the gateway; 0: the hook's default
	// KeepParked keeps a session whose terminal closes with a card pending.
	KeepParked bool
	// Keep names the flags of the hooks that the user did not give, and
	// that hooks which are already there keep.
	Keep []string
}

// Change is what happens to one file.
type Change struct {
	Client string `json:"client,omitempty"`
	Path   string `json:"path"`
	Action string `json:"action"` // create, update, delete or keep
	// Diff shows none of the user's own values.
	Diff string `json:"diff,omitempty"`
}

// Plan is a set of changes, none of which has been written yet.
type Plan struct {
	Clients  []string  `json:"clients"`
	Changes  []Change  `json:"changes"`
	Findings []Finding `json:"findings"`

	files []*file
}

// run is one pass over the settings, which it changes in memory only.
type run struct {
	*place
	Options
	ledger   *ledger
	files    map[string]*file
	written  []*file             // those that the plan is about, in order
	listed   map[string][]string // git's answers
	findings []Finding
	errs     []error
	supplied bool // the hooks are for a runner's command line
}

func newRun(m Machine, o Options) (*run, error) {
	p, err := survey(m)
	if err != nil {
		return nil, err
	}
	r := &run{place: p, Options: o, files: map[string]*file{}, listed: map[string][]string{}}
	r.ledger, err = readLedger(r.open(m.Home.Path(ledgerFile)))
	return r, err
}

// Prepare works out the changes. If any file cannot be merged, there is no plan.
func Prepare(m Machine, o Options) (*Plan, error) {
	r, err := newRun(m, o)
	if err != nil {
		return nil, err
	}
	chosen, err := r.choose()
	if err != nil {
		return nil, err
	}
	if r.root == r.userHome && !r.Global {
		r.Global = true
		r.note(Info, "", "the settings of your home folder are those of every folder, so this is the same as --global", "")
	}
	if !r.inRepo && !r.Global && !r.Remove {
		r.note(Warning, "", r.root+" is not in a git repository, and only clients that start there are set up",
			"if that is the wrong folder, run `coord init --remove` here, and `coord init` in your project")
	}
	plan := &Plan{Clients: []string{}, Changes: []Change{}}
	for _, c := range chosen {
		plan.Clients = append(plan.Clients, c.name)
		if !r.Remove {
			r.keepFlags(c, o)
		}
		for _, p := range c.parts {
			if r.Remove {
				r.takeOut(c, p)
			} else {
				r.putIn(c, p)
			}
		}
	}
	r.exclude()
	if !r.Remove {
		if rules := r.open(r.Home.Path(policy.HomeFile)); rules.before == nil && rules.err == nil {
			rules.text = policy.Starter()
			r.include(rules, "")
		}
		r.checkBinary()
		for _, c := range chosen {
			r.checkClient(c)
		}
	}
	if err := r.failure(); err != nil {
		return nil, fmt.Errorf("%w\nnothing was written", err)
	}
	for _, f := range r.written {
		if action := f.action(); action != "keep" || !r.Remove {
			plan.Changes = append(plan.Changes, Change{Client: f.client, Path: f.path, Action: action, Diff: r.diff(f)})
		}
	}
	if !r.Remove {
		r.ledger.Binary = r.binary
	}
	r.ledger.save()
	plan.files, plan.Findings = slices.Concat(r.written, []*file{r.ledger.file}), append([]Finding{}, r.findings...)
	return plan, nil
}

func (r *run) failure() error {
	errs := r.errs
	for _, f := range r.written {
		errs = append(errs, f.failure())
	}
	return errors.Join(errs...)
}

// putIn sets up one part in exactly one place: the repository if it can be, or
// else the user's settings.
func (r *run) putIn(c *client, p part) {
	local, user := r.open(p.local), r.open(p.user)
	serves := r.root
	switch {
	case r.Global:
		serves = everywhere
	case p.shared(user):
		if p.name == hooksPart && !slices.Contains(r.ledger.served(user, p), r.root) {
			r.note(Info, c.name, fmt.Sprintf("%s already has the hooks for every folder, so they were brought up to date there", user.path), "")
		}
	case r.tracked(p.root, local):
	default:
		r.apply(c, p, local, true)
		r.ledger.add(c, p, local, p.root, serves)
		return
	}
	if !r.Global && r.tracked(p.root, local) {
		r.note(Info, c.name, fmt.Sprintf("git tracks %s, or a .gitignore asks it to, so coord uses %s instead, which applies to every folder", local.path, user.path), "")
	}
	r.apply(c, p, user, true)
	r.ledger.add(c, p, user, "", serves)

	// Some clients would run both the user's hooks and a repository's.
	for _, rec := range r.ledger.inRepositories(c, p) {
		other := r.open(rec.Path)
		r.ledger.add(c, p, user, "", r.ledger.served(other, p)...)
		r.withdraw(c, p, other)
	}
	if local != user && p.name == hooksPart && p.shared(local) && !r.tracked(p.root, local) {
		r.withdraw(c, p, local)
	}
}

// takeOut removes one part, unless other folders depend on it.
func (r *run) takeOut(c *client, p part) {
	local, user := r.open(p.local), r.open(p.user)
	if r.Global {
		r.withdraw(c, p, user)
		return
	}
	for _, f := range []*file{local, user} {
		served := r.ledger.served(f, p)
		switch {
		case r.ledger.release(f, p, r.root) > 0, f == user && len(served) == 0:
			if p.name == hooksPart && p.shared(f) {
				r.note(Info, c.name, fmt.Sprintf("the hooks in %s stay, since other folders use them", f.path),
					"to remove them, run `coord init --remove` in each, or `coord init --remove --global` if they are for every folder")
			}
		case len(served) > 0 || !r.tracked(p.root, f):
			r.withdraw(c, p, f)
		}
	}
}

func (r *run) withdraw(c *client, p part, f *file) {
	if f.before != nil || f.err != nil {
		r.apply(c, p, f, false)
	}
	delete(r.ledger.of(f).Parts, p.name)
}

func (r *run) apply(c *client, p part, f *file, on bool) {
	r.include(f, c.name)
	if f.err == nil {
		p.edit(edit{file: f, record: r.ledger.of(f), on: on, known: len(r.ledger.served(f, p)) > 0})
	}
}

func (r *run) include(f *file, client string) {
	if !slices.Contains(r.written, f) {
		f.client = client
		r.written = append(r.written, f)
	}
}

// open reads a file, once however many names lead to it.
func (r *run) open(path string) *file {
	target := follow(path)
	if r.files[target] == nil {
		r.files[target] = readFile(path, target)
	}
	return r.files[target]
}
