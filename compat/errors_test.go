package compat

import (
	"go/ast"
	"go/types"
	"strings"
	"testing"

	"golang.org/x/tools/go/types/typeutil"
)

// errorFacts lists the code of each refusal, with its kind, which sets the HTTP status.
func errorFacts(t *testing.T, code source) facts {
	t.Helper()
	f := facts{}
	for _, p := range code.all {
		for _, call := range nodes[*ast.CallExpr](p.Syntax...) {
			callee := typeutil.StaticCallee(p.TypesInfo, call)
			if callee == nil {
				continue
			}
			switch strings.TrimPrefix(callee.FullName(), module) {
			case "internal/fault.New", "gateway/internal/api.newProblem":
				name := text(p, call.Args[1])
				if _, kind, constant := strings.Cut(types.ExprString(call.Args[0]), "."); name != "" && constant {
					f.add(name, "%s", strings.TrimPrefix(kind, "Status"))
				} else if name != "" {
					f.add(name, "code")
				}
			}
		}
	}
	if len(f) == 0 {
		t.Fatal("found no refusal; has fault.New moved?")
	}
	return f
}
