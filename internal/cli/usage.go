package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// usualWords are what other programs call our commands, from the command that
// they are tried on.
var usualWords = map[string]string{
	"ls": "list", "rm": "remove", "delete": "remove", "uninstall": "remove", "add": "create", "new": "create", "create": "add", "get": "show",
	"start": "serve", "status": "doctor", "pending": "approval list", "send": "msg", "reject": "deny",
}

// takes checks the number of arguments; most is -1 for any.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("something is missing; write it as: %s", cmd.UseLine())
		case most < 0 || len(args) <= most:
			return nil
		case nearCommand(cmd, args[0]) != "":
			return onlyCommands(cmd, args)
		}
		var quotes string
		if most > 0 || cmd.Flags().NFlag() > 0 {
			quotes = ", with quotes around a value that has spaces"
		}
		return fmt.Errorf("%.40q is one word too many; write it as: %s%s", args[most], cmd.UseLine(), quotes)
	}
}

// takesCommand is takes for a command line to run. In `--title Drop users -- ls`,
// the line would otherwise be `users -- ls`.
func takesCommand(least int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if cmd.ArgsLenAtDash() < 0 && slices.Contains(args, "--") {
			return fmt.Errorf("%.40q stands before --; put quotes around a value that has spaces, or -- before the whole command", args[0])
		}
		return takes(least, -1)(cmd, args)
	}
}

// onlyCommands refuses a word that is none of cmd's commands.
func onlyCommands(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var guess string
	if near := nearCommand(cmd, args[0]); near != "" {
		guess = fmt.Sprintf("; did you mean `%s %s`?", cmd.CommandPath(), near)
	}
	return fmt.Errorf("unknown command %.40q%s", args[0], guess)
}

// helpTopic checks the arguments of `coord help`.
func helpTopic(help *cobra.Command, args []string) error {
	cmd, rest, err := help.Root().Find(args)
	if err != nil || !cmd.HasSubCommands() {
		return err
	}
	return onlyCommands(cmd, rest)
}

// nearCommand returns the command under cmd that word may have been meant as, if any.
func nearCommand(cmd *cobra.Command, word string) string {
	var names []string
	for _, child := range cmd.Commands() {
		if child.IsAvailableCommand() {
			names = append(names, child.Name())
		}
	}
	usual := usualWords[strings.ToLower(word)]
	if first, _, _ := strings.Cut(usual, " "); slices.Contains(names, first) {
		return usual
	}
	return nearWord(word, names)
}

// nearWord returns the name of which word is a misspelling or else the start, if any.
func nearWord(word string, names []string) string {
	word = strings.ToLower(word)
	nearest, least := "", min(2, len(word)/2)+1
	for _, name := range names {
		if distance := levenshtein.ComputeDistance(word, name); distance < least {
			nearest, least = name, distance
		}
	}
	if i := slices.IndexFunc(names, func(name string) bool { return strings.HasPrefix(name, word) }); i >= 0 && len(word) > 2 {
		return cmp.Or(nearest, names[i])
	}
	return nearest
}

// flagMistake rewords an error of the flag parser, and says what may have been meant.
func flagMistake(cmd *cobra.Command, err error) error {
	if wrong, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		if want := map[string]string{"int": "a whole number", "bool": "true or false", "duration": "a length of time with its unit, such as 90s or 5m"}[wrong.GetFlag().Value.Type()]; want != "" {
			return fmt.Errorf("--%s is %.40q; give %s", wrong.GetFlag().Name, wrong.GetValue(), want)
		}
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	words := cmd.Flags().Args() // those before the flag
	if len(words) > 0 && nearCommand(cmd, words[0]) != "" {
		return onlyCommands(cmd, words)
	}
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	typed, _, _ := strings.Cut(cmp.Or(unknown.GetSpecifiedShortnames(), unknown.GetSpecifiedName()), "=")
	switch near := nearWord(typed, names); {
	case near != "":
		return fmt.Errorf("%w; did you mean --%s?", err, near)
	case len(words) > 0:
		return fmt.Errorf("%w; if it is part of a text or a command, put that in quotes or after --", err)
	}
	return err
}
