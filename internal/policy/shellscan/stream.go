package shellscan

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/coordigent/coordigent/internal/programs"
	"github.com/coordigent/coordigent/internal/textfile"
)

// maxInput is how much is read from files for all of a line's commands.
const maxInput = 1 << 20

// stream is what a command prints or is fed. The zero stream is empty.
type stream struct {
	text  string   // just Unknown if nothing is known
	files []string // whose contents are part of it
	typed bool     // it includes the line's own input, which may be typed later
}

func unknownStream() stream { return stream{text: Unknown} }

func (s *scanner) concat(a, b stream) stream {
	if a.text == Unknown || b.text == Unknown || !s.spend(len(a.text)+len(b.text)+16*len(a.files)) {
		return unknownStream()
	}
	return stream{a.text + b.text, slices.Concat(a.files, b.files), a.typed || b.typed}
}

// substituted returns the stream as $(…) gives it.
func (a stream) substituted() string {
	if len(a.files) > 0 || a.typed {
		return Unknown
	}
	return strings.TrimRight(a.text, "\n")
}

func isStdin(name string) bool { return name == "-" || name == "/dev/stdin" || name == "/dev/fd/0" }

// contents returns the stream of some files. What the line may have written to
// is unknown.
func (s *scanner) contents(names []word, in scope, at state) (all stream) {
	for _, name := range names {
		switch {
		case name.text == "/dev/null":
		case isStdin(name.text):
			all = s.concat(all, in.stdin)
		default:
			paths := s.paths(name, at)
			if name.glob && len(paths) > 1 && len(paths) <= maxMatches {
				paths = paths[1:]
			}
			if slices.ContainsFunc(paths, func(path string) bool {
				return strings.Contains(path, Unknown) || strings.HasPrefix(path, "/dev/") || s.written[filepath.Clean(path)]
			}) {
				return unknownStream()
			}
			all = s.concat(all, stream{files: paths})
		}
	}
	return all
}

// outputOf returns what a call prints, for the few programs where that is plain.
func (s *scanner) outputOf(c *call) stream {
	args := c.argv[1:]
	switch c.Program {
	case "echo":
		for len(args) > 0 && programs.List("-n -e -E -ne -en").Has(args[0].text) {
			args = args[1:]
		}
		text := join(args, " ")
		if strings.Contains(text, `\`) { // shells differ on whether echo applies these
			text += "\n" + unescape(text)
		}
		if !c.Has("-n") {
			text += "\n"
		}
		return stream{text: text}
	case "printf":
		return s.printf(args)
	case "cat":
		if len(c.operands) == 0 {
			return c.in.stdin
		}
		return s.contents(c.operands, c.in, c.at)
	case "tee":
		return c.in.stdin
	case "pwd":
		return stream{text: c.at.get("PWD").text}
	case "mktemp":
		return stream{text: scratch}
	case "nproc":
		return stream{text: "0" + Unknown}
	case "git": // the current branch, which git also knows by this name
		if line := join(args, " "); line == "branch --show-current" || line == "rev-parse --abbrev-ref HEAD" {
			return stream{text: "HEAD"}
		}
	}
	return unknownStream()
}

// printf knows no verb but %s.
func (s *scanner) printf(args []word) stream {
	if len(args) == 0 || strings.HasPrefix(args[0].text, "-") || strings.Contains(strings.ReplaceAll(args[0].text, "%s", ""), "%") {
		return unknownStream()
	}
	var out strings.Builder
	format, args := args[0].text, args[1:]
	for parts := strings.Split(format, "%s"); s.spend(itemCost*len(parts) + len(format)); {
		for i, part := range parts {
			if i > 0 && len(args) > 0 {
				out.WriteString(args[0].text)
				args = args[1:]
			}
			out.WriteString(unescape(part))
		}
		if len(args) == 0 || len(parts) == 1 {
			break
		}
	}
	return stream{text: out.String()}
}

// inputOf returns the function behind Step.Input.
func (s *scanner) inputOf(c *call) func() (string, bool) {
	given, fed := c.argv[1:], c.in.stdin
	statements := given
	if c.how.Role == programs.Client {
		// An unknown host or database hides no statement.
		given = slices.Concat(c.operands, c.code, c.values)
		statements = slices.Concat(c.operands[min(c.how.Skip, len(c.operands)):], c.code)
		fed = s.concat(fed, s.contents(c.scripts, c.in, c.at))
	}
	s.spend(len(fed.text) / 4)
	return sync.OnceValues(func() (string, bool) {
		texts := []string{join(given, " "), fed.text}
		whole := !strings.Contains(join(statements, "")+fed.text, Unknown)
		for _, path := range fed.files {
			text, ok := s.readFile(path)
			texts, whole = append(texts, text), whole && ok
		}
		return strings.Join(texts, ";"), whole
	})
}

func (s *scanner) readFile(path string) (text string, ok bool) {
	info, err := s.stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxInput-s.read {
		return "", false
	}
	if info.Size() == 0 { // as are the kernel's files that block when read
		return "", true
	}
	s.read += info.Size()
	data, err := os.ReadFile(path)
	if err == nil {
		text, err = textfile.Decode(data)
	}
	return text, err == nil
}
