package command

import (
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/coordigent/coordigent/internal/safetext"
)

var lines = map[string][]string{
	`./migrate.sh --env=prod naïve`:             {"./migrate.sh", "--env=prod", "naïve"},
	`rm 'a b' '' '*' '~' '#' '{a,b}'`:           {"rm", "a b", "", "*", "~", "#", "{a,b}"},
	`psql -c "DELETE WHERE a = 'b'"`:            {"psql", "-c", "DELETE WHERE a = 'b'"},
	`sh -c 'echo '\''$HOME'\'''`:                {"sh", "-c", "echo '$HOME'"},
	"sh -c 'cd a\n\tmake'":                      {"sh", "-c", "cd a\n\tmake"},
	`'A=b' c`:                                   {"A=b", "c"},
	`'if' if`:                                   {"if", "if"},
	`echo $'\u202ea\'\\\r\x1b\xffb' '‹U+202E›'`: {"echo", "\u202ea'\\\r\x1b\xffb", "‹U+202E›"},
}

func TestLinesReadAsPeopleTypeThem(t *testing.T) {
	for want, argv := range lines {
		if got := quoteLine(argv); got != want {
			t.Errorf("quoteLine(%q) = %s, want %s", argv, got, want)
		}
	}
}

// If a shell can read the arguments back, no two lists of them share a line.
func FuzzLineReadsBack(f *testing.F) {
	for _, argv := range lines {
		f.Add(strings.Join(argv, "\x00"))
	}
	f.Fuzz(func(t *testing.T, joined string) {
		argv := strings.Split("x\x00"+joined, "\x00")
		line := quoteLine(argv)
		file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
		if err != nil || len(file.Stmts) != 1 || safetext.Reveal(line) != line {
			t.Fatalf("%q gives %q: %v", argv, line, err)
		}
		got, err := expand.Fields(&expand.Config{}, file.Stmts[0].Cmd.(*syntax.CallExpr).Args...)
		if err != nil || !slices.Equal(got, argv) {
			t.Errorf("%q gives %q, which reads as %q: %v", argv, line, got, err)
		}
	})
}
