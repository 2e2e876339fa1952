package compat

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

// edit is a change to a sample's text, and the break that it should be named as, if any.
type edit struct{ old, new, want string }

func (e edit) judge(t *testing.T, before, after facts) {
	t.Helper()
	got := strings.Join(breaks(before, after), "\n")
	if !strings.Contains(got, e.want) || (got == "") != (e.want == "") {
		t.Errorf("from %q to %q: want the break %q, got %q", e.old, e.new, e.want, got)
	}
}

func tryEdits(t *testing.T, sample string, describe func(string) facts, edits []edit) {
	t.Helper()
	for _, e := range edits {
		if !strings.Contains(sample, e.old) {
			t.Fatalf("the sample lacks %q", e.old)
		}
		e.judge(t, describe(sample), describe(strings.Replace(sample, e.old, e.new, 1)))
	}
}

func typeCheck(t *testing.T, text string) *types.Package {
	t.Helper()
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "p.go", text, 0)
	check(t, err)
	p, err := new(types.Config).Check("p", files, []*ast.File{file}, nil)
	check(t, err)
	return p
}

func TestBreaksInGoAreNamed(t *testing.T) {
	const sample = `package p
		const Done = "done"
		type Store interface { Get(key string) string }
		type Agent struct { ID string "json:\"id\""; secret int }
		func (a Agent) Name() string { return "" }
		func New(names ...string) {}`
	tryEdits(t, sample, func(text string) facts { return goFacts(typeCheck(t, text)) }, []edit{
		{"func New", "func Make", "removed: p.New: func(...string)"},
		{"...string", "[]string", "changed: p.New: func(...string) (now: func([]string))"},
		{"ID string", "ID int", "changed: p.Agent.ID: field string"},
		{`\"id\"`, `\"uid\"`, "(now: field string, JSON uid)"},
		{`"done"`, `"over"`, "changed: p.Done"},
		{"Get(key", "Put(); Get(key", "new demand: p.Store: requires method Put"},
		{"Get(key string) string", "", "removed: p.Store.Get"},
		{"(a Agent)", "(a *Agent)", "removed: p.Agent.Name: value method"},
		{"names ...", "all ...", ""},
		{"secret int", "Age int", ""},
		{"const", "type Closer interface { Close() }; const", ""},
	})
}

func TestBreaksInJSONOutputAreNamed(t *testing.T) {
	const sample = `package p; type T struct { Items []struct{ ID string "json:\"id\"" } "json:\"items\"" }`
	tryEdits(t, sample, func(text string) facts {
		f := facts{}
		f.json("", ".", typeCheck(t, text).Scope().Lookup("T").Type())
		return f
	}, []edit{
		{`\"id\"`, `\"name\"`, "removed: .items[].id: string"},
		{`\"id\"`, `\"id,omitempty\"`, "removed: .items[].id: always there"},
		{"ID string", "ID int", "changed: .items[].id: string (now: int)"},
		{"[]struct", "struct", "removed: .items[].id"},
		{"ID string", "Age int; Name string", ""},
	})
}

func TestBreaksInRoutesAreNamed(t *testing.T) {
	const sample = `{"paths": {"/a": {"post": {"operationId": "a", "security": [{}],
		"parameters": [{"name": "limit", "in": "query", "schema": {"type": "integer", "default": 100, "minimum": 2}}],
		"requestBody": {"content": {"json": {"schema": {"$ref": "#/In"}}}},
		"responses": {"201": {"content": {"json": {"schema": {"$ref": "#/Out"}}}}}}}},
		"components": {"schemas": {
		"In": {"type": "object", "required": ["title"], "properties": {
			"title": {"type": "string", "maxLength": 200}, "note": {"type": "string"}, "kind": {"type": "string", "enum": ["x", "y"]}}},
		"Out": {"type": "object", "required": ["id"], "properties": {"id": {"type":"string"}, "next": {"$ref": "#/Out"}}}}}}`
	tryEdits(t, sample, func(text string) facts {
		var api openAPI
		check(t, json.Unmarshal([]byte(text), &api))
		return routeFacts(api, nil)
	}, []edit{
		{`"post"`, `"put"`, "removed: POST /a: operation a"},
		{`"201"`, `"200"`, "removed: POST /a 201 json: Out"},
		{`"security": [{}],`, ``, "new demand: POST /a: requires a token"},
		{`"in": "query"`, `"in": "query", "required": true`, "new demand: POST /a: requires query limit"},
		{`"requestBody": {`, `"requestBody": {"required": true, `, "new demand: POST /a: requires a body"},
		{`100`, `50`, "changed: POST /a query limit: default 100 (now: default 50)"},
		{`"minimum": 2`, `"minimum": 3`, "requires value >= 3"},
		{`["title"]`, `["title", "note"]`, "new demand: input In: requires field note"},
		{`["title"], "properties": {`, `["title", "to"], "properties": {"to": {"type": "string"},`, "requires field to"},
		{`200}`, `99}`, "new demand: input In.title: requires length <= 99"},
		{`"note": {`, `"note": {"enum": ["a"], `, "new demand: input In.note: requires a listed value"},
		{`"x", "y"`, `"x"`, "removed: input In.kind: value y"},
		{`["id"]`, `[]`, "removed: output Out.id: always there"},
		{`"type":"string"`, `"type": ["string", "null"]`, "changed: output Out.id: string (now: null or string)"},
		{`"minimum": 2`, `"minimum": 1`, ""},
		{`200}`, `1000}`, ""},
		{`, "maxLength": 200`, ``, ""},
		{`["title"]`, `[]`, ""},
		{`"x", "y"`, `"x", "y", "z"`, ""},
		{`"note": {`, `"to": {"type": "object", "required": ["name"]}, "note": {`, ""},
		{`["id"]`, `["id", "next"]`, ""},
	})
}

func TestBreaksInCommandsAreNamed(t *testing.T) {
	describe := func(status int, change func(*cobra.Command)) facts {
		root, list := &cobra.Command{Use: "c"}, &cobra.Command{Use: "list", Aliases: []string{"ls"}, Args: cobra.MaximumNArgs(1)}
		list.Flags().IntP("limit", "n", 100, "")
		list.Flags().Bool("all", false, "")
		root.AddCommand(list)
		change(list)
		return commandFacts(root, typeCheck(t, fmt.Sprint("package p; const exitDenied = ", status)))
	}
	before := describe(77, func(*cobra.Command) {})
	edit{want: "changed: exit status Denied: 77 (now: 78)"}.judge(t, before, describe(78, func(*cobra.Command) {}))
	for want, change := range map[string]func(*cobra.Command){
		"removed: c list: command":                  func(c *cobra.Command) { c.Use = "show" },
		"removed: c list: alias ls":                 func(c *cobra.Command) { c.Aliases = nil },
		"removed: c list: takes 0 arguments":        func(c *cobra.Command) { c.Args = cobra.ExactArgs(1) },
		"removed: c list --all":                     func(c *cobra.Command) { c.ResetFlags() },
		"shorthand -n (now: shorthand -l)":          func(c *cobra.Command) { c.Flag("limit").Shorthand = "l" },
		`default "100" (now: int, default "50")`:    func(c *cobra.Command) { c.Flag("limit").DefValue = "50" },
		"new demand: c list: requires --all":        func(c *cobra.Command) { check(t, c.MarkFlagRequired("all")) },
		"requires at most one of --all --limit":     func(c *cobra.Command) { c.MarkFlagsMutuallyExclusive("limit", "all") },
		"new demand: c list: requires one of --all": func(c *cobra.Command) { c.MarkFlagsOneRequired("limit", "all") },
		"": func(c *cobra.Command) {
			c.Args, c.Short = cobra.ArbitraryArgs, "Other words"
			c.Flags().String("since", "", "")
		},
	} {
		edit{want: want}.judge(t, before, describe(77, change))
	}
}

func TestRecordingAddsAndNeverDrops(t *testing.T) {
	dir := t.TempDir()
	try := func(now, page string, write bool, wantError, wantFiles string) {
		t.Helper()
		err := reconcile(dir, map[string]facts{"a.txt": parseFacts(now)}, map[string]string{"page": page}, write)
		if !strings.Contains(fmt.Sprint(err), wantError) {
			t.Errorf("got %v, want %q", err, wantError)
		}
		record, _ := os.ReadFile(filepath.Join(dir, "a.txt"))
		written, _ := os.ReadFile(filepath.Join(dir, "page"))
		if got := string(record) + string(written); got != wantFiles {
			t.Errorf("the files hold %q, want %q", got, wantFiles)
		}
	}
	try("b: 1", "one", true, "<nil>", "b: 1\none")
	try("b: 1", "one", false, "<nil>", "b: 1\none")
	try("b: 1", "two", false, "page\nRun `make record`", "b: 1\none")
	try("b: 1\na: 1", "one", false, "+ a: 1\nRun `make record`", "b: 1\none")
	try("b: 1\na: 1", "one", true, "<nil>", "a: 1\nb: 1\none")
	try("b: 1\nc: 1", "two", false, "a.txt: removed: a: 1", "a: 1\nb: 1\none")
	try("b: 1\nc: 1", "two", true, "a.txt: removed: a: 1", "a: 1\nb: 1\none")

	check(t, os.WriteFile(filepath.Join(dir, "a.txt"), []byte("a: 1\r\nb: 1\r\n"), 0o644))
	try("a: 1\nb: 1", "one", false, "<nil>", "a: 1\r\nb: 1\r\none")
}
