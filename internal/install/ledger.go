package install

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/coordigent/coordigent/internal/install/jsonedit"
)

const (
	ledgerFile = "clients.json"
	everywhere = "*" // stands for a folder, in a part set up with --global
)

// ledger remembers what the settings themselves cannot tell: which repositories
// are set up, and what was in a file before. Without it coord's entries are still
// found and removed, but so is an empty list that held one.
type ledger struct {
	Binary  string    `json:"binary"` // by which its entries are known after it is renamed
	Records []*record `json:"files"`

	file *file
}

// record is about one settings file.
type record struct {
	Path   string `json:"path"`
	Client string `json:"client"`
	Root   string `json:"root,omitempty"` // the repository that it is in
	// Parts lists the folders for whose sake each part is there.
	Parts map[string][]string `json:"parts"`
	// Theirs holds, by path, the user's values that a removal must leave.
	Theirs   map[string]string `json:"theirs,omitempty"`
	MadeDirs []string          `json:"made_dirs,omitempty"`
}

func readLedger(f *file) (*ledger, error) {
	l := &ledger{file: f}
	if f.err != nil || f.text != "" && json.Unmarshal([]byte(f.text), l) != nil || slices.Contains(l.Records, nil) {
		return nil, fmt.Errorf("cannot read %s, coord's list of the files it has set up; delete it and run this again", f.path)
	}
	return l, nil
}

func (l *ledger) of(f *file) *record {
	i := slices.IndexFunc(l.Records, func(rec *record) bool { return follow(rec.Path) == f.target })
	if i < 0 {
		i, l.Records = len(l.Records), append(l.Records, &record{Path: f.path, MadeDirs: missingDirs(f.target)})
	}
	rec := l.Records[i]
	if rec.Parts == nil {
		rec.Parts = map[string][]string{}
	}
	if rec.Theirs == nil {
		rec.Theirs = map[string]string{}
	}
	f.madeDirs = rec.MadeDirs
	return rec
}

func (l *ledger) served(f *file, p part) []string { return slices.Clone(l.of(f).Parts[p.name]) }

func (l *ledger) add(c *client, p part, f *file, root string, folders ...string) {
	rec := l.of(f)
	rec.Client, rec.Root = c.name, root
	rec.Parts[p.name] = slices.Compact(slices.Sorted(slices.Values(append(rec.Parts[p.name], folders...))))
}

// release notes that a folder no longer needs a part, unless it is the last that
// does, and returns how many others do.
func (l *ledger) release(f *file, p part, folder string) int {
	others := slices.DeleteFunc(l.served(f, p), func(served string) bool { return served == folder })
	if len(others) > 0 {
		l.of(f).Parts[p.name] = others
	}
	return len(others)
}

func (l *ledger) inRepositories(c *client, p part) []*record {
	return slices.DeleteFunc(slices.Clone(l.Records), func(rec *record) bool {
		return rec.Client != c.name || rec.Root == "" || len(rec.Parts[p.name]) == 0
	})
}

func (l *ledger) save() {
	l.Records = slices.DeleteFunc(l.Records, func(rec *record) bool { return len(rec.Parts) == 0 })
	l.file.text = ""
	if len(l.Records) > 0 {
		data, _ := json.MarshalIndent(l, "", "  ") // it holds only strings
		l.file.text = string(data) + "\n"
	}
}

// edit is the putting in or taking out of one part in one file.
type edit struct {
	*file
	record *record
	on     bool
	known  bool // the ledger has the part in this file
}

func (e edit) theirs(path jsonedit.Path) bool {
	_, ok := e.record.Theirs[path.String()]
	return ok
}

// remember notes an empty object or list of the user's that is about to be filled.
func (e edit) remember(path jsonedit.Path) {
	for n := range len(path) + 1 {
		if e.json().Empty(path[:n]) && (n > 0 || e.json().Text() == e.original) {
			e.record.Theirs[path[:n].String()] = ""
		}
	}
}

func (e edit) set(path jsonedit.Path, value any) {
	e.remember(path.Parent())
	e.json().Set(path, value)
}

func (e edit) append(path jsonedit.Path, value any) {
	e.remember(path)
	e.json().Append(path, value)
}

// delete removes a value, and whatever existed only to hold it.
func (e edit) delete(path jsonedit.Path) {
	if !e.json().Has(path) {
		return
	}
	e.json().Delete(path)
	e.keep = e.keep || e.theirs(nil)
	if parent := path.Parent(); len(parent) > 0 && e.json().Empty(parent) && !e.theirs(parent) {
		e.delete(parent)
	}
}
