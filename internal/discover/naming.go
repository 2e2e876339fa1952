package discover

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/names"
	"github.com/coordigent/coordigent/internal/repo"
)

// maxStem leaves room in a name for the number that settles a clash.
const maxStem = 58

// propose describes the agent of a place, under the name that it would like.
func propose(root string, p place) entry {
	c := Candidate{Dir: p.dir, Status: New, Markers: p.markers}
	var m manifest
	if slices.Contains(p.markers, manifestFile) {
		path := filepath.Join(p.dir, manifestFile)
		var err error
		if m, err = readManifest(path); err != nil {
			c.Status, c.Problem = Broken, fmt.Sprintf("%s: %v; mend the file and scan again", path, err)
		}
	}
	c.Name = cmp.Or(agentName(m.Name), agentName(filepath.Base(p.dir)), "agent")
	c.Client, c.Persona = cmp.Or(m.client(), p.client), strings.TrimSpace(m.Persona)
	c.Namespace = namespace(root, p)
	if strings.TrimSpace(m.Namespace) != "" {
		own, err := names.Namespace(m.Namespace)
		if err != nil {
			own = names.Slug(m.Namespace)
		}
		c.Namespace, c.OwnNamespace = own, true
	}
	return entry{Candidate: c, Wanted: c.Address()}
}

// agentName spells text as a name, or is "" if nothing of it can be kept.
func agentName(text string) string {
	if name, err := names.Agent(text); err == nil {
		return name
	}
	return names.Latin(text)
}

// namespace is the first folder under the root, unless that would split a
// repository that the root is in.
func namespace(root string, p place) string {
	if _, inRepository := repo.Top(root); inRepository && !p.cloned {
		return repo.Namespace(root)
	}
	if p.dir == root {
		return names.Slug(filepath.Base(root))
	}
	const separator = string(filepath.Separator)
	first, _, _ := strings.Cut(strings.TrimPrefix(p.dir[len(root):], separator), separator)
	return names.Slug(first)
}

// freeName returns the candidate's name if it may have it, or else that name
// behind its parent folder's, and then with a number.
func freeName(c Candidate, taken map[string]bool) string {
	stem := strings.TrimPrefix(agentName(filepath.Base(filepath.Dir(c.Dir)))+"-"+c.Name, "-")
	stem = stem[:min(len(stem), maxStem)]
	for n := 0; ; n++ {
		name := c.Name
		if n == 1 {
			name = stem
		} else if n > 1 {
			name = fmt.Sprintf("%s-%d", stem, n)
		}
		if _, err := names.Agent(name); err == nil && !taken[c.Namespace+"/"+name] {
			return name
		}
	}
}
