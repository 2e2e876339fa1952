package compat

import (
	"go/ast"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// tool is an entry of MCP's tools/list.
type tool struct {
	Name        string
	InputSchema *schema
}

// toolFacts describes the tools' arguments, and the JSON in their results. That
// has no schema, so it is read from the call in server that defines the tool.
func toolFacts(t *testing.T, tools []tool, server *packages.Package) facts {
	t.Helper()
	d, r := schemas{facts: facts{}}, newReader(server, "show")
	for _, tool := range tools {
		d.describe(tool.Name+" input", tool.InputSchema, input)
		for _, call := range nodes[*ast.CallExpr](server.Syntax...) {
			if len(call.Args) > 0 && text(server, call.Args[0]) == tool.Name {
				for _, shown := range r.printedFrom(call) {
					d.json(tool.Name+" result ", ".", shown)
				}
			}
		}
	}
	r.missedNothing(t)
	return d.facts
}

// arguments maps the names of a tool's arguments to whether they are required.
func arguments(s *schema, prefix string) map[string]bool {
	all := map[string]bool{}
	for name, field := range s.Properties {
		if len(field.Properties) > 0 {
			maps.Copy(all, arguments(field, prefix+name+"."))
		} else {
			all[prefix+name] = slices.Contains(s.Required, name)
		}
	}
	return all
}

// The manual may leave the ? off an argument that the tool itself insists on.
func TestTheManualHasEveryToolWithItsArguments(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../docs/mcp.md")
	check(t, err)
	rows := map[string]string{}
	for _, row := range regexp.MustCompile("(?m)^\\| `([\\w.]+)` \\|([^|]*)\\|[^|\n]*\\|").FindAllStringSubmatch(string(page), -1) {
		rows[row[1]] = row[2]
	}
	tools := serve(t).tools
	for _, tool := range tools {
		if !strings.Contains(string(page), "`"+tool.Name+"`") {
			t.Errorf("docs/mcp.md lacks %s", tool.Name)
		}
	}
	for name, row := range rows {
		i := slices.IndexFunc(tools, func(tool tool) bool { return tool.Name == name })
		if i < 0 {
			t.Errorf("docs/mcp.md lists %s, which the server lacks", name)
			continue
		}
		missing := arguments(tools[i].InputSchema, "")
		for _, stated := range regexp.MustCompile("`([\\w.]+)(\\??)`").FindAllStringSubmatch(row, -1) {
			if required, known := missing[stated[1]]; !known || required && stated[2] == "?" {
				t.Errorf("docs/mcp.md gives %s the argument %s, which it lacks or requires", name, stated[0])
			}
			delete(missing, stated[1])
		}
		for argument := range missing {
			t.Errorf("docs/mcp.md lacks the argument %s of %s", argument, name)
		}
	}
}
