package discover

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/rogpeppe/go-internal/lockedfile"
)

const (
	ledgerFile = "discovery.json"
	lockFile   = "discovery.lock"
)

// ledger is what the machine remembers between commands.
type ledger struct {
	Denied     []string `json:"denied"` // folders
	Candidates []entry  `json:"candidates"`
}

type entry struct {
	Candidate

	// Wanted is the address it would have had without a clash.
	Wanted string `json:"wanted"`
}

func (l *ledger) hides(dir string) bool { return l.denialOver(dir) != "" }

// denialOver returns the denied folder that dir is or is in, or "".
func (l *ledger) denialOver(dir string) string {
	for _, denied := range l.Denied {
		if under(dir, denied) {
			return denied
		}
	}
	return ""
}

// denialsAround returns the denied folders that are in a root, or have one in them.
func (l *ledger) denialsAround(roots ...string) []string {
	around := []string{}
	for _, denied := range l.Denied {
		if slices.ContainsFunc(roots, func(root string) bool { return under(denied, root) || under(root, denied) }) {
			around = append(around, denied)
		}
	}
	return around
}

// replace settles the addresses of what a scan of root found, in place, and
// stores it. An address that a person has seen stays with its folder, so a newly
// cloned project cannot be approved in another's stead.
func (l *ledger) replace(root string, found []entry, residents []Resident) {
	taken, before := map[string]bool{}, map[string]entry{}
	for _, r := range residents {
		taken[r.Namespace+"/"+r.Name] = true
	}
	l.Candidates = slices.DeleteFunc(l.Candidates, func(e entry) bool {
		// What is denied stays, so that its name can take the denial back.
		if under(e.Dir, root) && !l.hides(e.Dir) {
			before[e.Dir] = e
			return true
		}
		taken[e.Address()] = true
		return false
	})
	var unnamed []*entry
	for i := range found {
		e := &found[i]
		switch old := before[e.Dir]; {
		case e.markRegistered(residents):
		case old.Wanted == e.Wanted && old.Status != Registered && !taken[old.Address()]:
			e.Name, taken[old.Address()] = old.Name, true
		default:
			unnamed = append(unnamed, e)
		}
	}
	for _, e := range unnamed {
		e.Name = freeName(e.Candidate, taken)
		taken[e.Address()] = true
	}
	l.Candidates = append(l.Candidates, found...)
}

// markRegistered gives the candidate the address of its folder's agent, if any.
func (c *Candidate) markRegistered(residents []Resident) bool {
	i := slices.IndexFunc(residents, func(r Resident) bool { return r.Dir == c.Dir })
	if i >= 0 {
		c.OwnNamespace = c.OwnNamespace && c.Namespace == residents[i].Namespace
		c.Name, c.Namespace, c.Status = residents[i].Name, residents[i].Namespace, Registered
	}
	return i >= 0
}

func (m Machine) load() (*ledger, error) {
	l := &ledger{}
	text, err := m.Home.Read(ledgerFile)
	if err != nil || text == "" {
		return l, err
	}
	if err := json.Unmarshal([]byte(text), l); err != nil {
		return nil, fmt.Errorf("%s is damaged (%w); mend it, or delete it to forget all denials", m.Home.Path(ledgerFile), err)
	}
	return l, nil
}

// update changes the ledger under a lock, so that a gateway's scan cannot write
// over a denial made at the same time.
func (m Machine) update(change func(*ledger) error) error {
	if err := m.Home.Make(); err != nil {
		return err
	}
	unlock, err := lockedfile.MutexAt(m.Home.Path(lockFile)).Lock()
	if err != nil {
		return fmt.Errorf("%w; set COORD_HOME to a folder you can write", err)
	}
	defer unlock()
	l, err := m.load()
	if err != nil {
		return err
	}
	if err := change(l); err != nil {
		return err
	}
	data, err := json.MarshalIndent(l, "", "  ")
	if old, _ := m.Home.Read(ledgerFile); err != nil || old == string(data) {
		return err
	}
	return m.Home.Write(ledgerFile, string(data)+"\n")
}
