package compat

import (
	"cmp"
	"go/ast"
	"go/types"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"
)

// reader follows calls within one package, to the JSON that they write. Unlike a
// run, it also sees the fields that are mostly left out.
type reader struct {
	*packages.Package

	printers  []string                    // the functions that write their first argument as JSON
	bodies    map[types.Object]ast.Node   // of functions, and of variables that hold one
	arguments map[types.Object][]ast.Expr // of all calls to each function
	reached   map[*ast.CallExpr]bool
}

func newReader(p *packages.Package, printers ...string) reader {
	r := reader{p, printers, map[types.Object]ast.Node{}, map[types.Object][]ast.Expr{}, map[*ast.CallExpr]bool{}}
	for _, call := range nodes[*ast.CallExpr](p.Syntax...) {
		callee := typeutil.Callee(p.TypesInfo, call)
		r.arguments[callee] = append(r.arguments[callee], call.Args...)
	}
	for _, function := range nodes[*ast.FuncDecl](p.Syntax...) {
		r.bodies[p.TypesInfo.Defs[function.Name]] = function.Body
	}
	for _, assignment := range nodes[*ast.AssignStmt](p.Syntax...) {
		if name, ok := assignment.Lhs[0].(*ast.Ident); ok && p.TypesInfo.Defs[name] != nil {
			if _, ok := p.TypesInfo.TypeOf(name).(*types.Signature); ok {
				r.bodies[p.TypesInfo.Defs[name]] = assignment.Rhs[0]
			}
		}
	}
	return r
}

func (r reader) prints(call *ast.CallExpr) bool {
	callee := typeutil.StaticCallee(r.TypesInfo, call)
	return callee != nil && callee.Pkg() == r.Types && slices.Contains(r.printers, callee.Name())
}

// printedFrom returns the types that code can pass to a printer.
func (r reader) printedFrom(code ...ast.Node) (printed []types.Type) {
	seen, bound := map[types.Object]bool{}, map[types.Type]types.Type{}
	for ; len(code) > 0; code = code[1:] {
		for _, call := range nodes[*ast.CallExpr](code[0]) {
			if r.prints(call) {
				t := r.TypesInfo.TypeOf(call.Args[0])
				if argument, ok := bound[t]; ok {
					t = argument
				}
				printed, r.reached[call] = append(printed, t), true
			}
		}
		for _, name := range nodes[*ast.Ident](code[0]) {
			object := r.TypesInfo.Uses[name]
			if r.bodies[object] == nil || seen[object] || slices.Contains(r.printers, object.Name()) {
				continue
			}
			seen[object], code = true, append(code, r.bodies[object])
			for i, argument := range slices.Collect(r.TypesInfo.Instances[name].TypeArgs.Types()) {
				bound[object.Type().(*types.Signature).TypeParams().At(i)] = argument
			}
		}
	}
	return printed
}

// missedNothing fails the test if some JSON would go unrecorded.
func (r reader) missedNothing(t *testing.T) {
	t.Helper()
	if len(r.reached) == 0 {
		t.Errorf("nothing in %s calls %v; have they been renamed?", r.Name, r.printers)
	}
	for object, body := range r.bodies {
		for _, call := range nodes[*ast.CallExpr](body) {
			if r.prints(call) && !r.reached[call] && !slices.Contains(r.printers, object.Name()) {
				t.Errorf("%s writes JSON, and this test cannot tell for which command or tool", r.Fset.Position(call.Pos()))
			}
		}
	}
}

// json describes how encoding/json writes a type, by paths as jq has them. It
// stops at client's structs, whose fields are in go.txt.
func (f facts) json(prefix, path string, t types.Type) {
	subject := prefix + path
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	_, isStruct := t.Underlying().(*types.Struct)
	methods := types.NewMethodSet(types.NewPointer(t))
	if isStruct && strings.HasPrefix(typeText(t), "client.") || methods.Lookup(nil, "MarshalJSON") != nil || methods.Lookup(nil, "MarshalText") != nil {
		f.add(subject, "%s", typeText(t))
		return
	}
	switch shape := t.Underlying().(type) {
	case *types.Slice:
		f.json(prefix, path+"[]", shape.Elem())
	case *types.Map:
		f.json(prefix, path+"{}", shape.Elem())
	case *types.Struct:
		for i := range shape.NumFields() {
			field := shape.Field(i)
			name, options := jsonTag(shape, i)
			if name == "" && field.Embedded() {
				f.json(prefix, path, field.Type())
			} else if name != "-" && field.Exported() {
				inner := strings.TrimSuffix(path, ".") + "." + cmp.Or(name, field.Name())
				f.json(prefix, inner, field.Type())
				if !strings.Contains(options, "omit") {
					f.add(prefix+inner, "always there")
				}
			}
		}
	default:
		f.add(subject, "%s", typeText(shape))
	}
}
