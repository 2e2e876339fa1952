package compat

import (
	"go/ast"
	"go/types"
	"reflect"
	"regexp"
	"strings"

	"golang.org/x/tools/go/packages"
)

var settingName = regexp.MustCompile(`^COORD_[A-Z_]*[A-Z]$`)

// settingFacts describes the fields of gateway.Settings, and the other commands'
// settings, which gateway knows only as the keys of a map.
func settingFacts(gateway *packages.Package) facts {
	f := facts{}
	fields := gateway.Types.Scope().Lookup("Settings").Type().Underlying().(*types.Struct)
	for i := range fields.NumFields() {
		tag, value, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("env"), ", default=")
		if name, _, _ := strings.Cut(tag, ","); name != "" {
			f.add(name, "%s, default %q", typeText(fields.Field(i).Type()), value)
		}
	}
	known := f.bySubject()
	for _, pair := range nodes[*ast.KeyValueExpr](gateway.Syntax...) {
		if name := text(gateway, pair.Key); settingName.MatchString(name) && known[name] == nil {
			f.add(name, `string, default ""`)
		}
	}
	return f
}
