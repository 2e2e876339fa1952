package compat

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"testing"

	"github.com/spf13/cobra"
	"golang.org/x/tools/go/packages"
)

// outputFacts describes what each command prints under --json.
func outputFacts(t *testing.T, root *cobra.Command, cli *packages.Package) facts {
	t.Helper()
	f, r := facts{}, newReader(cli, "result", "resultForAgents", "printJSON", "printJSONIndented")
	for _, cmd := range tree(root) {
		for _, printed := range r.printedFrom(r.codeOf(cmd)...) {
			f.json(cmd.CommandPath()+" --json ", ".", printed)
		}
	}
	for object, body := range r.bodies {
		if object.Name() == "finish" {
			for _, printed := range r.printedFrom(body) {
				f.json("a refusal under --json ", ".", printed)
			}
		}
	}
	r.missedNothing(t)
	return f
}

// codeOf finds what a command runs, by its Short. That text is in the command's
// literal, or else is passed to the function that makes it, or else is in that
// function's body.
func (r reader) codeOf(cmd *cobra.Command) []ast.Node {
	var exact, passed, inBody []ast.Node
	isShort := func(e ast.Expr) bool { return text(r.Package, e) == cmd.Short }
	for _, function := range nodes[*ast.FuncDecl](r.Syntax...) {
		for _, literal := range nodes[*ast.CompositeLit](function) {
			if typeText(r.TypesInfo.TypeOf(literal)) != "cobra.Command" {
				continue
			}
			run := cmp.Or[ast.Node](fieldOf(literal, "RunE"), function)
			switch short := fieldOf(literal, "Short"); {
			case isShort(short):
				exact = append(exact, run)
			case text(r.Package, short) != "":
			case slices.ContainsFunc(r.arguments[r.TypesInfo.Defs[function.Name]], isShort):
				passed = append(passed, run)
			case slices.ContainsFunc(nodes[ast.Expr](function), isShort):
				inBody = append(inBody, run)
			}
		}
	}
	for _, code := range [][]ast.Node{exact, passed} {
		if code != nil {
			return code
		}
	}
	return inBody
}

func fieldOf(literal *ast.CompositeLit, name string) ast.Expr {
	for _, element := range literal.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok && types.ExprString(pair.Key) == name {
			return pair.Value
		}
	}
	return nil
}
