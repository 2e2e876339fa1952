// Package policy decides which of an agent's tool calls need a person's approval
// and which are refused. It reads local files only, and runs nothing. A hook judges
// a call with a Policy, and the gateway judges it again with a Binding.
//
// It is a guard rail, not a sandbox: it sees the call, not what a program or a
// script goes on to do.
package policy

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/coordigent/coordigent/internal/repo"
)

// Action is what a policy says of a call.
type Action string

// The actions. Allow means only that no card is sent: like None, it leaves the
// call to the client's own permissions.
const (
	None  Action = "none"
	Allow Action = "allow"
	Ask   Action = "ask"
	Deny  Action = "deny"
)

// Kind is what a tool does, whatever its client calls it.
type Kind string

// The kinds of tool.
const (
	Shell Kind = "shell"
	Read  Kind = "read"
	Edit  Kind = "edit"
	Other Kind = "other"
)

// Where the policy files are.
const (
	HomeFile = "policy.yaml"             // in COORD_HOME
	RepoFile = ".coordigent/policy.yaml" // from a repository's top level
)

// Call is one use of a tool.
type Call struct {
	Tool    string // the client's own name for it
	Kind    Kind
	Command string   // the line, for Shell
	Paths   []string // the files it reads or writes
	Dir     string   // where it runs; the project's folder if empty
}

// Match is one ground for a verdict. File is empty if no rule is behind it, as
// when a command cannot be read.
type Match struct {
	Action Action `json:"action"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Rule   string `json:"rule,omitempty"` // the conditions that held
	Part   string `json:"part"`           // the command or path; it may hold secrets
	Reason string `json:"reason,omitempty"`
}

// Verdict is the answer for a call.
type Verdict struct {
	Action       Action
	Requirements []Requirement // for Ask: at least one, and all must be met
	Reason       string        // one line, for the agent and the approver
	Matches      []Match
	InUse        InUse // the strictest that any file has
}

// Policy is the rules in force for one project.
type Policy struct {
	homeDir    string
	projectDir string
	files      []*file // the home's, the gateway's if that is another, then the repository's
	own        int     // how many of them are not a repository's
}

//go:embed starter.yaml
var starter string

// Starter returns the policy that applies while COORD_HOME has none of its own.
func Starter() string { return starter }

// Load reads the policy in homeDir, the gateway's as last learnt, and that of the
// repository around projectDir. An error names the file, the line and the fix.
func Load(homeDir, projectDir string) (*Policy, error) {
	p, err := loadOwn(homeDir, projectDir, Learnt(homeDir))
	if err != nil {
		return nil, err
	}
	own, err := loadRepo(p.root())
	if err != nil {
		return nil, err
	}
	p.files = append(p.files, own)
	return p, nil
}

// Judge is Load and Check, under the given policy of the gateway's. A policy that
// cannot be loaded denies the call.
func Judge(homeDir, projectDir string, gateway Source, call Call) Verdict {
	p, err := loadOwn(homeDir, projectDir, gateway)
	if err != nil {
		return refuse(err)
	}
	own, err := loadRepo(p.root())
	if err != nil {
		return p.whileBroken(p.root(), err, call)
	}
	p.files = append(p.files, own)
	return p.Check(call)
}

// Check judges a call. If it runs in another repository than the project's,
// that one's policy is read and applies too.
func (p *Policy) Check(call Call) Verdict {
	files := p.files
	if root, ok := repo.Top(p.dirOf(call)); ok && root != p.root() {
		other, err := loadRepo(root)
		if err != nil {
			return p.whileBroken(root, err, call)
		}
		files = append(slices.Clip(files), other)
	}
	verdict := p.judge(files, call)
	for _, f := range files {
		verdict.InUse = verdict.InUse.Stricter(f.inUse)
	}
	return verdict
}

// whileBroken judges a call while the policy of the repository at root is
// broken. All is denied, except that a person may let a file tool mend it.
func (p *Policy) whileBroken(root string, err error, call Call) Verdict {
	mends := (call.Kind == Read || call.Kind == Edit) && len(call.Paths) == 1 &&
		resolve(within(p.dirOf(call), call.Paths[0])) == filepath.Join(root, RepoFile)
	if !mends {
		return refuse(fmt.Errorf("%w (an agent may ask to read and edit that file)", err))
	}
	var t tally
	for _, requirement := range p.judge(p.files, call).Requirements {
		t.require(requirement)
	}
	reason := "this would mend a broken policy: " + err.Error()
	t.add(Match{Action: Ask, Part: call.Paths[0], Reason: reason}, Requirement{Reason: reason})
	return t.verdict(None)
}

func refuse(err error) Verdict {
	return Verdict{Action: Deny, Reason: "nothing may run until the policy is mended: " + err.Error()}
}

func (p *Policy) root() string { return p.files[0].root }

func (p *Policy) dirOf(call Call) string {
	if call.Dir == "" {
		return p.projectDir
	}
	return resolve(within(p.projectDir, call.Dir))
}

// loadOwn loads all but the repository's policy.
func loadOwn(homeDir, projectDir string, gateway Source) (*Policy, error) {
	if homeDir == "" {
		return nil, errors.New("there is no folder to read the policy from; set COORD_HOME")
	}
	homeDir, homeErr := filepath.Abs(homeDir)
	projectDir, projectErr := filepath.Abs(projectDir)
	if err := errors.Join(homeErr, projectErr); err != nil {
		return nil, fmt.Errorf("cannot tell which policy applies: %w; change to a folder that exists", err)
	}
	p := &Policy{homeDir: homeDir, projectDir: resolve(projectDir)}
	f := &file{name: filepath.Join(homeDir, HomeFile)}
	f.root, _ = repo.Top(p.projectDir)
	text, err := readFile(f.name)
	if errors.Is(err, fs.ErrNotExist) {
		f.name, text, err = "the starter policy", starter, nil
	}
	if err != nil {
		return nil, err
	}
	p.files = []*file{f}
	if err = f.parse(text); errors.Is(err, errEmpty) {
		err = fmt.Errorf("%s, line 1: %w; write `rules: []` for none, or delete the file for the starter policy", f.name, err)
	} else if err == nil && !f.listsRules { // or setting one key would turn off the starter unseen
		err = fmt.Errorf("%s, line 1: it has no `rules`; write `rules: []` for none, or delete it, run `coord init` and add to the starter that this writes", f.name)
	}
	if f.binds = gateway.Text == text; err == nil && !f.binds && gateway != (Source{}) {
		var other *file
		other, err = gateway.parse(f.root)
		p.files = append(p.files, other)
	}
	p.own = len(p.files)
	return p, err
}

// loadRepo returns a file without rules if the repository has no policy.
func loadRepo(root string) (*file, error) {
	f := &file{name: filepath.Join(root, RepoFile), root: root}
	text, err := readFile(f.name)
	if err == nil {
		err = f.parse(text)
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, errEmpty) {
		err = nil
	}
	return f, err
}
