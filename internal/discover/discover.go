// Package discover finds the project folders on this machine that could each
// have an agent, and remembers them and which of them a person has denied.
//
// A scan registers nothing. A candidate is approved as the last scan showed it, so
// a file that changes afterwards cannot move it to another namespace.
package discover

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/home"
)

// Status is where a candidate stands.
type Status string

// The statuses.
const (
	New        Status = "new"
	Registered Status = "registered"
	Broken     Status = "broken" // its manifest cannot be read
)

// Candidate is a folder with a marker, and the agent that it would become.
type Candidate struct {
	Name      string   `json:"name"`
	Namespace string   `json:"namespace"`
	Dir       string   `json:"dir"`
	Status    Status   `json:"status"`
	Client    string   `json:"client,omitempty"` // empty if coord can start none of its clients
	Markers   []string `json:"markers,omitempty"`
	// OwnNamespace says that the folder's manifest chose the namespace.
	OwnNamespace bool   `json:"namespace_from_manifest,omitempty"`
	Persona      string `json:"persona,omitempty"`
	Problem      string `json:"problem,omitempty"` // with Broken
}

// Address is the candidate's namespace and name, which no other has.
func (c Candidate) Address() string { return c.Namespace + "/" + c.Name }

// Digest differs for two candidates whose approval would register different things.
func (c Candidate) Digest() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", c.Dir, c.Address(), c.Client, c.Persona)))
}

// Resident is an agent that the gateway already has.
type Resident struct{ Name, Namespace, Dir string }

// Machine is where folders are scanned, and the findings kept.
type Machine struct {
	Home home.Dir
	// UserHome holds the clients' own settings, which do not make it a project.
	UserHome  string
	Residents []Resident
}

// Report is the outcome of a scan.
type Report struct {
	Root       string      `json:"root"`
	Candidates []Candidate `json:"candidates"`
	// Denied are the folders that were left out, with all that is under them.
	Denied     []string `json:"denied"`
	Unreadable []string `json:"unreadable"`
	// Advice says what to check when there is no candidate.
	Advice string `json:"advice,omitempty"`
}

// realFolder returns the real path of a folder to scan, or says why it is none.
func realFolder(folder string) (string, error) {
	root, err := realPath(folder)
	if err != nil {
		return "", fmt.Errorf("cannot scan %s (%w); name the folder that holds your projects", folder, err)
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a folder; name the folder that holds your projects", folder)
	}
	return root, nil
}

// Scan lists the candidates in and under a folder, and remembers them in place
// of those found there before.
func (m Machine) Scan(ctx context.Context, folder string) (Report, error) {
	root, err := realFolder(folder)
	if err != nil {
		return Report{}, err
	}
	before, err := m.load()
	if err != nil {
		return Report{}, err
	}
	w := walk(ctx, root, before.hides)
	if ctx.Err() != nil {
		return Report{}, ctx.Err()
	}
	userHome, _ := realPath(m.UserHome) // without one, no folder is set apart
	var found []entry
	for _, place := range w.places {
		if m.UserHome == "" || place.dir != userHome || slices.Contains(place.markers, manifestFile) {
			found = append(found, propose(root, place))
		}
	}

	report := Report{Root: root, Candidates: []Candidate{}, Denied: []string{}, Unreadable: append([]string{}, w.unreadable...)}
	err = m.update(func(l *ledger) error {
		// A denial may have come during the walk.
		found = slices.DeleteFunc(found, func(e entry) bool { return l.hides(e.Dir) })
		l.replace(root, found, m.residents())
		for _, e := range found {
			report.Candidates = append(report.Candidates, e.Candidate)
		}
		report.Denied = l.denialsAround(root)
		return nil
	})
	if len(found) == 0 {
		report.Advice = advice(root, w, report.Denied)
	}
	return report, err
}

func advice(root string, w *walker, denied []string) string {
	lines := []string{
		fmt.Sprintf("no agent was found in %s; check that:", root),
		"a project there has one of " + strings.Join(markerPaths(), ", "),
		fmt.Sprintf("it is at most %d folders down, and not in a dot-folder or in %s", maxDepth, strings.Join(skippedFolders, ", ")),
		"it is not behind a symbolic link; scan the link itself",
	}
	if len(w.unreadable) > 0 {
		lines = append(lines, "you may read "+w.unreadable[0])
	}
	if len(denied) > 0 {
		lines = append(lines, fmt.Sprintf("it is not under %s, which was denied; `coord agent deny --undo FOLDER` takes that back", strings.Join(denied, " or ")))
	}
	return strings.Join(lines, "\n  - ")
}

// residents returns them with real paths, as candidates have.
func (m Machine) residents() []Resident {
	all := slices.Clone(m.Residents)
	for i, r := range all {
		if dir, err := realPath(r.Dir); err == nil && r.Dir != "" {
			all[i].Dir = dir
		}
	}
	return all
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// under reports whether path is dir or inside it.
func under(path, dir string) bool {
	const separator = string(filepath.Separator)
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, separator)+separator)
}
