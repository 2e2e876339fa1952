package compat

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/internal/cli"
)

var record = flag.Bool("record", false, "write additions to the record, and the generated pages")

func TestThePublicFaceIsAsRecorded(t *testing.T) {
	t.Parallel()
	code, served, commands := loadSource(t), serve(t), cli.Commands()
	promises := map[string]facts{
		"go.txt":       goFacts(code.client.Types, code.gateway.Types),
		"commands.txt": commandFacts(commands, code.cli.Types),
		"output.txt":   outputFacts(t, commands, code.cli),
		"settings.txt": settingFacts(code.gateway),
		"errors.txt":   errorFacts(t, code),
		"routes.txt":   routeFacts(served.api, served.others),
		"tools.txt":    toolFacts(t, served.tools, code.mcp),
	}
	pages := map[string]string{
		"openapi.json":        served.document,
		"../docs/commands.md": commandsPage(commands),
		"../docs/routes.md":   routesPage(served.api),
	}
	if err := reconcile(".", promises, pages, *record); err != nil {
		t.Fatal(err)
	}
}

// reconcile compares the files in dir with what they should hold. With write, it
// brings them up to date, unless anything is broken: then it changes none.
func reconcile(dir string, promises map[string]facts, pages map[string]string, write bool) error {
	var broken []string
	texts, stale := maps.Clone(pages), map[string]string{}
	for name, now := range promises {
		texts[name] = now.String()
	}
	var report strings.Builder
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		data, err := os.ReadFile(dir + "/" + name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		old := strings.ReplaceAll(string(data), "\r\n", "\n")
		if old == texts[name] {
			continue
		}
		stale[name] = texts[name]
		fmt.Fprintf(&report, "\n  %s", name)
		if now, ok := promises[name]; ok {
			for _, what := range breaks(parseFacts(old), now) {
				broken = append(broken, name+": "+what)
			}
			for _, line := range now.without(parseFacts(old)) {
				fmt.Fprintf(&report, "\n    + %s", line)
			}
		}
	}
	switch {
	case len(broken) > 0:
		return fmt.Errorf("this breaks programs written against the record in compat/:\n  %s\n"+
			"Keep the old beside the new. `make record` will not record a break; see docs/compatibility.md", strings.Join(broken, "\n  "))
	case len(stale) > 0 && !write:
		return fmt.Errorf("nothing is broken, but these are out of date:%s\nRun `make record`, and commit what it writes", &report)
	}
	for name, text := range stale {
		if err := os.WriteFile(dir+"/"+name, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}
