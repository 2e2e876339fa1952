package compat

import (
	"go/ast"
	"go/constant"
	"os"
	"testing"

	"golang.org/x/tools/go/packages"
)

const module = "github.com/coordigent/coordigent/"

// source is the module's code, type-checked.
type source struct {
	all                       []*packages.Package
	client, gateway, cli, mcp *packages.Package
}

func loadSource(t *testing.T) source {
	t.Helper()
	config := &packages.Config{Context: t.Context(), Mode: packages.LoadSyntax}
	var patterns []string
	for _, tree := range []string{"client", "gateway", "approvals", "relay", "adapters", "internal"} {
		patterns = append(patterns, module+tree+"/...")
	}
	all, err := packages.Load(config, patterns...)
	if err != nil || packages.PrintErrors(all) > 0 {
		t.Fatalf("the code does not load: %v", err)
	}
	byPath := map[string]*packages.Package{}
	for _, p := range all {
		byPath[p.PkgPath] = p
		// Go's test cache sees only what this process reads, and would miss a new file.
		if _, err := os.ReadDir(p.Dir); err != nil {
			t.Fatal(err)
		}
	}
	return source{all, byPath[module+"client"], byPath[module+"gateway"], byPath[module+"internal/cli"], byPath[module+"internal/mcpserver"]}
}

// nodes returns all the nodes of one kind under the roots.
func nodes[N ast.Node, R ast.Node](roots ...R) (found []N) {
	for _, root := range roots {
		for node := range ast.Preorder(root) {
			if n, ok := node.(N); ok {
				found = append(found, n)
			}
		}
	}
	return found
}

// text returns the value of a constant string, and "" for any other expression.
func text(p *packages.Package, e ast.Expr) string {
	if value := p.TypesInfo.Types[e].Value; value != nil && value.Kind() == constant.String {
		return constant.StringVal(value)
	}
	return ""
}
