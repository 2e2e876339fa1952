package compat

import (
	"go/types"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// manyArguments stands for any greater number too.
const manyArguments = 3

// flagGroups has the keys under which Cobra notes the rules between flags.
var flagGroups = map[string]string{
	"cobra_annotation_mutually_exclusive":     "at most one of",
	"cobra_annotation_one_required":           "one of",
	"cobra_annotation_required_if_others_set": "all or none of",
}

// tree returns a command and all those under it, in the order of the help.
func tree(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, child := range cmd.Commands() {
		all = append(all, tree(child)...)
	}
	return all
}

// commandFacts describes the commands, and the exit statuses that cli declares.
// Hidden flags count, since `coord init` writes them into people's files.
func commandFacts(root *cobra.Command, cli *types.Package) facts {
	f := facts{}
	root.InitDefaultVersionFlag()
	for _, cmd := range tree(root) {
		path := cmd.CommandPath()
		f.add(path, "command")
		for _, alias := range cmd.Aliases {
			f.add(path, "alias %s", alias)
		}
		word := "x"
		for _, word = range cmd.ValidArgs {
			f.add(path, "argument %s", word)
		}
		for n := range manyArguments + 1 {
			// With no Args, Cobra takes the root's words for commands, and coord msg counts its own.
			if cmd.Args != nil && cmd.ValidateArgs(slices.Repeat([]string{word}, n)) == nil {
				f.add(path, "takes %d arguments", n)
			}
		}
		cmd.InheritedFlags().VisitAll(func(flag *pflag.Flag) { f.flag(path, flag) })
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) { f.flag(path, flag) })
	}
	for _, name := range cli.Scope().Names() {
		if status, ok := cli.Scope().Lookup(name).(*types.Const); ok && strings.HasPrefix(name, "exit") {
			f.add("exit status "+strings.TrimPrefix(name, "exit"), "%s", status.Val())
		}
	}
	return f
}

func (f facts) flag(path string, flag *pflag.Flag) {
	subject := path + " --" + flag.Name
	f.add(subject, "%s, default %q", flag.Value.Type(), flag.DefValue)
	if flag.Shorthand != "" {
		f.add(subject, "shorthand -%s", flag.Shorthand)
	}
	if flag.NoOptDefVal != "" && flag.Value.Type() != "bool" {
		f.add(subject, "alone means %q", flag.NoOptDefVal)
	}
	if isRequired(flag) {
		f.add(path, "requires --%s", flag.Name)
	}
	for key, rule := range flagGroups {
		for _, group := range flag.Annotations[key] {
			f.add(path, "requires %s --%s", rule, strings.Join(slices.Sorted(strings.FieldsSeq(group)), " --"))
		}
	}
}

func isRequired(flag *pflag.Flag) bool { return flag.Annotations[cobra.BashCompOneRequiredFlag] != nil }
