package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"golang.org/x/term"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/lazyre"
	"github.com/coordigent/coordigent/internal/richtext"
	"github.com/coordigent/coordigent/internal/safetext"
	"github.com/coordigent/coordigent/internal/timers"
)

// print writes a line of the result. Whatever escape sequences an agent put in
// it are shown, and never obeyed.
func (a *app) print(format string, args ...any) {
	fmt.Fprintln(a.stdout, safetext.Prose(fmt.Sprintf(format, args...)))
}

// say writes a line of progress, or an error. Those end up in logs, so secrets
// are masked.
func (a *app) say(format string, args ...any) {
	fmt.Fprintln(a.stderr, "coord: "+safetext.Prose(safetext.Mask(fmt.Sprintf(format, args...))))
}

// revealing does for Cobra's own output, which repeats arguments, what print does
// for ours.
type revealing struct{ w io.Writer }

func (r revealing) Write(text []byte) (int, error) {
	if _, err := io.WriteString(r.w, safetext.Prose(string(text))); err != nil {
		return 0, err
	}
	return len(text), nil
}

// unescapedControls are those that JSON allows in a string and a terminal obeys.
var unescapedControls = lazyre.New(`[\x{7f}-\x{9f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

func (a *app) printJSON(value any) error {
	if isTerminal(a.stdout) {
		return a.printJSONIndented(value, "  ")
	}
	return a.printJSONIndented(value, "")
}

func (a *app) printJSONIndented(value any, indent string) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(a.stdout, unescapedControls().ReplaceAllStringFunc(text.String(), func(control string) string {
		return fmt.Sprintf(`\u%04x`, []rune(control)[0])
	}))
	return err
}

// result prints value as JSON under --json, and otherwise calls forPeople.
func (a *app) result(value any, forPeople func()) error {
	if a.json {
		return a.printJSON(value)
	}
	forPeople()
	return nil
}

// resultForAgents is result for the commands that agents read: it is JSON
// whenever the output is not a terminal.
func (a *app) resultForAgents(value any, forPeople func()) error {
	if !isTerminal(a.stdout) {
		return a.printJSON(value)
	}
	return a.result(value, forPeople)
}

// table prints one row for each item, under a header of tab-separated names. If
// there are no items, it says empty on stderr.
func table[T any](a *app, items []T, empty, header string, row func(T) []string) {
	if len(items) == 0 {
		a.say("%s", empty)
		return
	}
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, header)
	for _, item := range items {
		cells := row(item)
		for i, cell := range cells {
			cells[i] = richtext.Cut(strings.Join(strings.Fields(safetext.Prose(safetext.Mask(cell))), " "), 70)
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	_ = w.Flush() // a strings.Builder does not fail
	for line := range strings.Lines(text.String()) {
		a.print("%s", strings.TrimRight(line, " \n"))
	}
}

// fields prints the label and value pairs that have a value. A value's further
// lines are indented, so that none can pass for a label.
func (a *app) fields(pairs ...string) {
	const indent = 11
	for i := 0; i < len(pairs); i += 2 {
		if value := pairs[i+1]; value != "" {
			a.print("%-*s%s", indent, pairs[i], strings.ReplaceAll(value, "\n", "\n"+strings.Repeat(" ", indent)))
		}
	}
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func clock(t time.Time) string { return t.Local().Format("2006-01-02 15:04:05") }

// span writes a length of time as closely as people care: 45s, 12m30s, 23h59m.
func span(d time.Duration) string {
	if d = max(d, 0).Round(time.Second); d >= time.Hour {
		d = d.Truncate(time.Minute)
	}
	return timers.Format(d)
}

// collect reads the pages of a list, up to limit items, or all if that is 0.
func collect[T any](limit int, read func(client.Page) (client.List[T], error)) ([]T, error) {
	const pageSize = 500
	items := []T{}
	for page := (client.Page{Limit: pageSize}); ; {
		if limit > 0 {
			page.Limit = min(pageSize, limit-len(items))
		}
		list, err := read(page)
		items, page.Cursor = append(items, list.Items...), list.Next
		if err != nil || list.Next == "" || limit > 0 && len(items) >= limit {
			return items, err
		}
	}
}
