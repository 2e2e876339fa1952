package compat

import (
	"go/types"
	"reflect"
	"strings"
)

// goFacts describes all that packages export.
func goFacts(pkgs ...*types.Package) facts {
	f := facts{}
	for _, p := range pkgs {
		for _, name := range p.Scope().Names() {
			object, subject := p.Scope().Lookup(name), p.Name()+"."+name
			if !object.Exported() {
				continue
			}
			switch object := object.(type) {
			case *types.Const:
				f.add(subject, "const %s = %s", typeText(object.Type()), object.Val().ExactString())
			case *types.Var:
				f.add(subject, "var %s", typeText(object.Type()))
			case *types.Func:
				f.add(subject, "%s", typeText(object.Type()))
			case *types.TypeName:
				f.goType(subject, object.Type())
			}
		}
	}
	return f
}

func (f facts) goType(subject string, t types.Type) {
	parameters := ""
	if named, ok := t.(*types.Named); ok {
		parameters = typeParameters(named.TypeParams())
	}
	switch shape := t.Underlying().(type) {
	case *types.Struct:
		f.add(subject, "type%s struct", parameters)
		f.goFields(subject, shape)
	case *types.Interface:
		f.add(subject, "type%s interface", parameters)
		for method := range shape.Methods() {
			f.add(subject, "requires method %s", method.Name())
		}
	default:
		f.add(subject, "type%s %s", parameters, typeText(shape))
	}
	// A value's method is listed for its pointer too, so it can gain the first.
	for receiver, of := range map[string]types.Type{"value": t, "pointer": types.NewPointer(t)} {
		for method := range types.NewMethodSet(of).Methods() {
			if method.Obj().Exported() {
				f.add(subject+"."+method.Obj().Name(), "%s method%s", receiver, strings.TrimPrefix(typeText(method.Type()), "func"))
			}
		}
	}
}

func (f facts) goFields(subject string, s *types.Struct) {
	for i := range s.NumFields() {
		field := s.Field(i)
		if inner, ok := field.Type().Underlying().(*types.Struct); ok && field.Embedded() && !field.Exported() {
			f.goFields(subject, inner)
		}
		if !field.Exported() {
			continue
		}
		fact := "field " + typeText(field.Type())
		if field.Embedded() {
			fact = "embedded " + fact
		}
		if name, _ := jsonTag(s, i); name != "" && name != "-" {
			fact += ", JSON " + name
		}
		f.add(subject+"."+field.Name(), "%s", fact)
	}
}

func jsonTag(s *types.Struct, field int) (name, options string) {
	name, options, _ = strings.Cut(reflect.StructTag(s.Tag(field)).Get("json"), ",")
	return name, options
}

// typeText writes a type without the names of parameters, which no caller depends on.
func typeText(t types.Type) string {
	signature, ok := t.(*types.Signature)
	if !ok {
		return types.TypeString(t, (*types.Package).Name)
	}
	list := func(tuple *types.Tuple) (texts []string) {
		for v := range tuple.Variables() {
			texts = append(texts, typeText(v.Type()))
		}
		return texts
	}
	in, out := list(signature.Params()), list(signature.Results())
	if signature.Variadic() {
		in[len(in)-1] = "..." + strings.TrimPrefix(in[len(in)-1], "[]")
	}
	results := strings.Join(out, ", ")
	if len(out) > 1 {
		results = "(" + results + ")"
	}
	return strings.TrimSpace("func" + typeParameters(signature.TypeParams()) + "(" + strings.Join(in, ", ") + ") " + results)
}

func typeParameters(list *types.TypeParamList) string {
	var texts []string
	for p := range list.TypeParams() {
		texts = append(texts, p.Obj().Name()+" "+typeText(p.Constraint()))
	}
	if texts == nil {
		return ""
	}
	return "[" + strings.Join(texts, ", ") + "]"
}
