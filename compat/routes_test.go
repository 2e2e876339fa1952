package compat

import "strings"

// openAPI is the part of an OpenAPI document that callers depend on.
type openAPI struct {
	Paths      map[string]map[string]operation
	Components struct{ Schemas map[string]*schema }
}

type operation struct {
	OperationID, Summary string
	Security             []map[string][]string
	Parameters           []parameter
	RequestBody          body
	Responses            map[string]body
}

type parameter struct {
	Name, In string
	Required bool
	Schema   *schema
}

type body struct {
	Required bool
	Content  map[string]struct{ Schema *schema }
}

func (o operation) needsToken() bool { return len(o.Security) == 0 || len(o.Security[0]) > 0 }

// routeFacts describes an API's operations, and the other paths that answer a GET.
func routeFacts(api openAPI, others []string) facts {
	d := schemas{facts{}, api.Components.Schemas}
	for _, path := range others {
		d.add("GET "+path, "route")
	}
	for path, methods := range api.Paths {
		for method, o := range methods {
			route := strings.ToUpper(method) + " " + path
			d.add(route, "operation %s", o.OperationID)
			if o.needsToken() {
				d.add(route, "requires a token")
			}
			for _, p := range o.Parameters {
				d.describe(route+" "+p.In+" "+p.Name, p.Schema, input)
				if p.Required && p.In != "path" {
					d.add(route, "requires %s %s", p.In, p.Name)
				}
			}
			if o.RequestBody.Required {
				d.add(route, "requires a body")
			}
			for kind, content := range o.RequestBody.Content {
				d.describe(route+" body "+kind, content.Schema, input)
			}
			for status, response := range o.Responses {
				if len(response.Content) == 0 {
					d.add(route+" "+status, "no body")
				}
				for kind, content := range response.Content {
					d.describe(route+" "+status+" "+kind, content.Schema, output)
				}
			}
		}
	}
	return d.facts
}
