package compat

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

type schema = jsonschema.Schema

// direction is who writes a value. What is a demand on the caller's input is a
// promise about the gateway's output.
type direction string

const (
	input  direction = "input"
	output direction = "output"
)

// schemas describes JSON schemas that may refer to the named ones.
type schemas struct {
	facts

	named map[string]*schema
}

func (d schemas) describe(subject string, s *schema, way direction) {
	if s.Ref != "" {
		name := path.Base(s.Ref)
		d.add(subject, "%s", name)
		if subject = string(way) + " " + name; !d.facts[subject+": object"] {
			d.describe(subject, d.named[name], way)
		}
		return
	}
	kinds := slices.Sorted(slices.Values(s.Types))
	if s.Type != "" || len(kinds) == 0 {
		kinds = []string{strings.TrimSpace(cmp.Or(s.Type, "any") + " " + s.Format)}
	}
	if way == output {
		d.add(subject, "%s", strings.Join(kinds, " or "))
	} else {
		for _, kind := range kinds {
			d.add(subject, "%s", kind)
		}
		d.limits(subject, s)
	}
	for _, value := range s.Enum {
		d.add(subject, "value %v", value)
	}
	for name, field := range s.Properties {
		d.describe(subject+"."+name, field, way)
	}
	for _, name := range s.Required {
		if way == output {
			d.add(subject+"."+name, "always there")
		} else {
			d.add(subject, "requires field %s", name)
		}
	}
	if s.Items != nil {
		d.describe(subject+"[]", s.Items, way)
	}
	if values := s.AdditionalProperties; values != nil && (values.Type != "" || values.Ref != "") {
		d.describe(subject+"{}", values, way)
	}
	for _, choice := range slices.Concat(s.AnyOf, s.OneOf, s.AllOf) {
		d.describe(subject, choice, way)
	}
}

func (d schemas) limits(subject string, s *schema) {
	bounds := map[string]any{
		"length <=": s.MaxLength, "length >=": s.MinLength, "items <=": s.MaxItems, "items >=": s.MinItems,
		"value <=": s.Maximum, "value >=": s.Minimum, "value <": s.ExclusiveMaximum, "value >": s.ExclusiveMinimum,
	}
	for relation, bound := range bounds {
		if number, err := json.Marshal(bound); err == nil && string(number) != "null" {
			d.add(subject, "requires %s %s", relation, number)
		}
	}
	if s.Pattern != "" {
		d.add(subject, "requires pattern %s", s.Pattern)
	}
	if s.Enum != nil {
		d.add(subject, "requires a listed value")
	}
	if s.Default != nil {
		d.add(subject, "default %s", s.Default)
	}
}
