package shellscan

import (
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/programs"
)

const (
	findRuns    programs.List = "-exec -execdir -ok -okdir"
	findNarrows programs.List = "-name -iname -path -ipath -wholename -regex -iregex -empty"
)

// find reads the find command, whose arguments are a language of their own. It
// returns the names that it prints, as patterns.
func (s *scanner) find(c *call) stream {
	args := c.argv[1:]
	for len(args) > 0 && programs.List("-H -L -P -E").Has(args[0].text) {
		args = args[1:]
	}
	for ; len(args) > 0 && !strings.HasPrefix(args[0].text, "-") && args[0].text != "(" && args[0].text != "!"; args = args[1:] {
		c.addOperand(args[0], false, false)
	}
	starts := c.operands
	if len(starts) == 0 {
		starts = []word{{text: "."}}
	}
	names, commands := c.readFindTests(args)
	found := s.findResults(c, starts, names)
	for _, start := range starts {
		s.addFiles(c, start, File{Reads: true})
	}
	if c.Has("-delete") {
		c.Files = nil // a rule about deleting must not take the start for what goes
		for _, name := range found {
			s.addFiles(c, name, File{Writes: true, Removes: true})
		}
	}
	s.record(c)
	if c.Has("-execdir", "-okdir") {
		var dirs []string
		for _, start := range starts {
			dirs = append(dirs, s.folders(start, c.at)...)
		}
		c.at, found = c.at.in(dirs), s.findResults(c, []word{{text: "."}}, names)
	}
	for _, command := range commands {
		s.runForEach(c, command, "{}", found)
	}
	if len(commands) > 0 || c.Has("-printf", "-ls") {
		return unknownStream()
	}
	return stream{text: join(found, "\n")}
}

// readFindTests returns the names that find looks for, and the commands it runs.
func (c *call) readFindTests(args []word) (names []string, commands [][]word) {
	negated := false
	for ; len(args) > 0; args = args[1:] {
		flag := Flag{Name: args[0].text}
		if len(args) > 1 {
			flag.Value = args[1].text
		}
		switch {
		case flag.Name == "!" || flag.Name == "-not":
			negated = true
		case findRuns.Has(flag.Name):
			end := 1
			for end < len(args) && args[end].text != ";" && (args[end].text != "+" || args[end-1].text != "{}") {
				end++
			}
			if end > 1 {
				commands = append(commands, args[1:end])
			}
			args = args[end-1:]
		case flag.Name == "-name" || flag.Name == "-iname":
			names = append(names, flag.Value)
		case args[0].splits:
			c.addOperand(args[0], false, false)
		}
		if strings.HasPrefix(flag.Name, "-") {
			c.Flags = append(c.Flags, flag)
		}
	}
	if negated || c.Has("-prune") && c.Has("-o") || len(names) == 0 {
		names = []string{"*"}
	}
	return names, commands
}

// findResults stands for what find would find by each name just beneath each
// start. A search that nothing narrows finds its start too.
func (s *scanner) findResults(c *call, starts []word, names []string) (found []word) {
	if !c.hasAny(findNarrows) {
		found = slices.Clone(starts)
	}
	for _, start := range starts {
		for _, name := range names {
			if !s.spend(itemCost + len(start.text) + len(name)) {
				return found
			}
			found = append(found, word{text: start.text + "/" + name, glob: true})
		}
	}
	return found
}
