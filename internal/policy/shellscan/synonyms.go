package shellscan

import (
	"slices"
	"strings"
)

// addSynonyms gives a call the other spellings of its riskiest flags, so that a
// rule need name only one.
func (c *call) addSynonyms() {
	switch c.how.Name {
	case "rm":
		c.alike("-r", "-R", "--recursive")
		c.alike("-f", "--force")
	case "git push":
		for i, operand := range c.Operands {
			refspec, forced := strings.CutPrefix(operand.Text, "+")
			c.Operands[i].Text = refspec
			c.imply(forced, "--force")
			c.imply(len(refspec) > 1 && refspec[0] == ':', "--delete")
		}
		c.alike("--force-with-lease")
		c.imply(c.Has("--force-with-lease"), "--force")
		c.alike("-f", "--force")
		c.alike("-d", "--delete")
		c.alike("--mirror")
		c.alike("--prune")
	}
}

// alike adds all of names if the call has one, or a long one cut short.
func (c *call) alike(names ...string) {
	has := slices.ContainsFunc(c.Flags, func(f Flag) bool {
		return slices.ContainsFunc(names, func(name string) bool {
			return name == f.Name || len(f.Name) > 2 && f.Name != "--force" && strings.HasPrefix(name, f.Name)
		})
	})
	for _, name := range names {
		c.imply(has, name)
	}
}

func (c *call) imply(holds bool, name string) {
	if holds && !c.Has(name) {
		c.Flags = append(c.Flags, Flag{Name: name})
	}
}
