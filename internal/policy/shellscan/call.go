package shellscan

import (
	"slices"
	"strings"
	"unicode"

	"github.com/coordigent/coordigent/internal/programs"
)

// call is one program with its arguments sorted out.
type call struct {
	Step
	how  programs.Program
	argv []word
	in   scope
	at   state // with the folder that its options name

	operands []word // as in Step.Operands
	values   []word // of its options, but for those below
	scripts  []word
	code     []word
	lines    []word
	inner    []word // the command or script that it runs, with the arguments
}

// readArguments sorts a call's arguments, up to the command that it runs.
func (s *scanner) readArguments(c *call) {
	var afterFlag, afterDashes, pastSubcommand bool
	skip := c.how.Skip
	for args := c.argv[1:]; len(args) > 0 && s.spend(itemCost+len(args[0].text)); {
		arg := args[0]
		sub, isSub := c.how.Sub(arg.text)
		switch {
		case arg.text == "--" && !afterDashes:
			args, afterFlag, afterDashes = args[1:], false, true
			continue
		case !afterDashes && c.how.IsOption(arg.text):
			args, afterFlag = s.readOption(c, args)
			if c.how.Role == programs.Wrapper && len(c.lines) > 0 || c.runsModule() {
				c.inner = args
				return
			}
			continue
		case isSub && !pastSubcommand:
			c.how, skip = sub, sub.Skip
		case c.how.Role == programs.Wrapper && skip > 0:
			skip--
		case c.startsInner(arg):
			c.inner = args
			return
		default:
			pastSubcommand = pastSubcommand || !afterFlag
		}
		c.addOperand(arg, afterFlag, afterDashes)
		args, afterFlag = args[1:], false
	}
}

func (c *call) addOperand(w word, afterFlag, afterDashes bool) {
	c.operands = append(c.operands, w)
	c.Operands = append(c.Operands, Operand{Text: w.text, Splits: w.splits, AfterFlag: afterFlag, AfterDashes: afterDashes})
}

func (c *call) startsInner(arg word) bool {
	switch c.how.Role {
	case programs.Wrapper:
		return !programs.IsAssignment(arg.text) && arg.text != "-"
	case programs.Shell, programs.Interpreter:
		return len(c.code) == 0
	default:
		return false
	}
}

// runsModule tells "python -m alembic", which is as good as "alembic".
func (c *call) runsModule() bool { return c.how.Code.Has("-m") && c.Has("-m") }

// readOption reads the option that starts args. It reports whether the next
// argument may be its value, for all that is known.
func (s *scanner) readOption(c *call, args []word) (rest []word, mayTakeNext bool) {
	arg, rest := args[0], args[1:]
	name, text, attached := c.how.Option(arg.text)
	if name == "" {
		flag := Flag{}
		flag.Name, flag.Value, flag.HasValue = strings.Cut(arg.text, "=")
		switch {
		case flag.HasValue:
			c.values = append(c.values, word{text: flag.Value, glob: arg.glob})
		case strings.Contains(arg.text, "/"): // as in -oout/file
			c.values = append(c.values, word{text: arg.text[2:]})
		case len(rest) > 0 && !c.how.IsOption(rest[0].text):
			flag.Value = rest[0].text
		}
		c.Flags = append(c.Flags, flag)
		if len(flag.Name) > 2 {
			c.addCluster(flag.Name, flag.Value)
		}
		return rest, !flag.HasValue
	}
	value := word{text: text, splits: arg.splits, glob: arg.glob}
	if !attached && len(rest) > 0 {
		value, rest = rest[0], rest[1:]
	}
	if !strings.HasPrefix(arg.text, name) {
		cluster, _, _ := strings.Cut(arg.text, name[1:])
		c.addCluster(cluster, "")
	}
	c.Flags = append(c.Flags, Flag{Name: name, Value: value.text, HasValue: true})
	switch {
	case c.how.Script.Has(name):
		c.scripts = append(c.scripts, value)
	case c.how.Code.Has(name):
		c.code = append(c.code, value)
	case c.how.Line.Has(name):
		c.lines = append(c.lines, value)
	case c.how.Folder.Has(name):
		c.at = c.at.in(s.folders(value, c.at))
		s.addFiles(c, word{text: "."}, File{Reads: true})
	default:
		c.values = append(c.values, value)
	}
	return rest, false
}

// addCluster adds a flag for each letter of -rf.
func (c *call) addCluster(cluster, next string) {
	var seen []rune
	for _, r := range cluster[1:] {
		if string(r) != Unknown && (r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)) {
			return
		}
		if !slices.Contains(seen, r) {
			seen = append(seen, r)
			c.Flags = append(c.Flags, Flag{Name: "-" + string(r), Value: next})
		}
	}
}

// valuesOf returns the values that flags were given.
func (c *call) valuesOf(names ...string) (values []string) {
	for _, flag := range c.Flags {
		if flag.HasValue && slices.Contains(names, flag.Name) {
			values = append(values, flag.Value)
		}
	}
	return values
}

func (c *call) hasAny(names programs.List) bool {
	return slices.ContainsFunc(c.Flags, func(f Flag) bool { return names.Has(f.Name) })
}
