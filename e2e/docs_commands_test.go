package e2e_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"

	"github.com/coordigent/coordigent/internal/cli"
)

var (
	docWord = regexp.MustCompile(`"[^"]*"|'[^']*'|[^\s\[\]]+`)
	// docLiteral matches a word to be typed as it stands, or a choice of such.
	docLiteral = regexp.MustCompile(`^[a-z][a-z|-]*$`)
)

// docCalls returns the arguments of each coord in a script, also behind a program
// such as sudo.
func docCalls(script string) (calls [][]string, err error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, err
	}
	for node := range syntax.Preorder(file) {
		if call, ok := node.(*syntax.CallExpr); ok {
			var words []string
			for _, word := range call.Args {
				words = append(words, script[word.Pos().Offset():word.End().Offset()])
			}
			i := slices.IndexFunc(words, func(word string) bool { return word == "coord" || strings.HasSuffix(word, "/coord") })
			if i == 0 || i > 0 && i+1 < len(words) && docLiteral.MatchString(words[i+1]) {
				calls = append(calls, words[i+1:])
			}
		}
	}
	return calls, nil
}

// docSpanCalls does the same for a code span, which may hold a synopsis and no shell.
func docSpanCalls(span string) (calls [][]string) {
	for _, call := range regexp.MustCompile(`(?:^|[\s(])coord ([^)]*)`).FindAllStringSubmatch(span, -1) {
		calls = append(calls, docWord.FindAllString(call[1], -1))
	}
	return calls
}

// docMistake says what in words is not a command or a flag under cmd.
func docMistake(cmd *cobra.Command, words []string) error {
	cmd.InitDefaultHelpFlag()
	cmd.InheritedFlags() // merges them into Flags
	for i := 0; i < len(words); i++ {
		word := words[i]
		switch name, _, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "="); {
		case slices.Contains([]string{"--", "|", "||", "&&", ";"}, word):
			return nil
		case strings.HasPrefix(word, "-") && name != "":
			flag := cmd.Flags().Lookup(name)
			if len(word) == 2 {
				flag = cmd.Flags().ShorthandLookup(name)
			}
			if flag == nil {
				return fmt.Errorf("%s has no flag %s", cmd.CommandPath(), word)
			}
			if flag.NoOptDefVal == "" && !hasValue {
				i++
			}
		case !docLiteral.MatchString(word):
		case cmd.HasSubCommands():
			for choice := range strings.SplitSeq(word, "|") {
				if child, _, _ := cmd.Find([]string{choice}); child != cmd {
					if err := docMistake(child, words[i+1:]); err != nil {
						return err
					}
				} else if !cmd.HasParent() || cmd.ValidateArgs([]string{choice}) != nil {
					return fmt.Errorf("%s has no command %s", cmd.CommandPath(), choice)
				}
			}
			return nil
		case cmd.ValidArgs != nil:
			for choice := range strings.SplitSeq(word, "|") {
				if !slices.Contains(cmd.ValidArgs, choice) {
					return fmt.Errorf("%s does not take %s", cmd.CommandPath(), choice)
				}
			}
		}
	}
	return nil
}

func TestTheManualAndTheHelpNameOnlyRealCommandsAndFlags(t *testing.T) {
	root := cli.Commands()
	root.InitDefaultVersionFlag()
	root.InitDefaultHelpCmd()
	var scripts, spans []docText
	for _, page := range docPages(t) {
		scripts, spans = append(scripts, page.blocks...), append(spans, page.spans...)
	}
	for commands := []*cobra.Command{root}; len(commands) > 0; commands = append(commands[1:], commands[0].Commands()...) {
		scripts = append(scripts, docText{at: commands[0].CommandPath() + " --help", text: commands[0].Example})
	}
	checked := 0
	check := func(at string, calls [][]string) {
		for _, words := range calls {
			checked++
			if err := docMistake(root, words); err != nil {
				t.Errorf("%s: %v", at, err)
			}
		}
	}
	for _, script := range scripts {
		calls, err := docCalls(script.text)
		if err != nil {
			t.Errorf("%s: %v", script.at, err)
		}
		check(script.at, calls)
	}
	for _, span := range spans {
		check(span.at, docSpanCalls(span.text))
	}
	if t.Logf("checked %d uses of coord", checked); checked < 100 {
		t.Error("that is too few for the pages to have been read")
	}
}

func TestAMistakeInTheManualsCommandsIsFound(t *testing.T) {
	for text, want := range map[string]string{
		"coord agents":                          "coord has no command agents",
		"coord agent make api":                  "coord agent has no command make",
		"coord access allow|refuse FROM TO":     "coord access has no command refuse",
		"coord token [--user NAME]":             "coord token has no flag --user",
		"coord --json gate --tilte x -- ls":     "coord gate has no flag --tilte",
		"sudo A=b coord doctor --env f":         "coord doctor has no flag --env",
		"export TOKEN=$(coord tokens)":          "coord has no command tokens",
		"coord setup discord":                   "coord setup does not take discord",
		"coord gate --title 'a --b' -- ls --no": "<nil>",
	} {
		found := [][][]string{docSpanCalls(text)}
		if !strings.ContainsAny(text, "[|") {
			calls, _ := docCalls(text)
			found = append(found, calls)
		}
		for _, calls := range found {
			if len(calls) != 1 || fmt.Sprint(docMistake(cli.Commands(), calls[0])) != want {
				t.Errorf("%s was read as %q, and should give %s", text, calls, want)
			}
		}
	}
}
