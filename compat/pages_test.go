package compat

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const generated = "<!-- Written by `make record`. Change the code, not this page. -->\n\n"

func row(cells ...string) string {
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

// prose keeps Markdown from reading a help text as markup.
var prose = strings.NewReplacer("*", `\*`, "<", "&lt;", "\n", " ").Replace

func commandsPage(root *cobra.Command) string {
	var page strings.Builder
	page.WriteString(generated + "# Commands\n\n`coord` alone shows the [live view](live.md). " +
		"Every command takes `--json`, and `--help`, which says more and has examples. A command's flags are in the rows below it.\n")
	for _, group := range root.Groups() {
		fmt.Fprintf(&page, "\n## %s\n\n| Command | Does |\n|---|---|\n", group.ID)
		for _, top := range root.Commands() {
			if top.GroupID != group.ID {
				continue
			}
			for _, cmd := range tree(top) {
				page.WriteString(row("**`"+strings.TrimSuffix(cmd.UseLine(), " [flags]")+"`**", prose(cmd.Short)))
				cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
					if !flag.Hidden {
						page.WriteString(flagRow(flag, cmd.HasSubCommands() && cmd.PersistentFlags().Lookup(flag.Name) != nil))
					}
				})
			}
		}
	}
	return page.String()
}

func flagRow(flag *pflag.Flag, inherited bool) string {
	value, usage := pflag.UnquoteUsage(flag)
	name := strings.TrimSpace("--" + flag.Name + " " + value)
	if flag.Shorthand != "" {
		name = "-" + flag.Shorthand + ", " + name
	}
	usage = prose(usage)
	if isRequired(flag) {
		usage += " (required)"
	}
	if !slices.Contains([]string{"", "false", "0", "0s", "[]"}, flag.DefValue) {
		usage += " (default `" + flag.DefValue + "`)"
	}
	if inherited {
		usage += " (also for the commands under it)"
	}
	return row("&emsp;`"+name+"`", usage)
}

func routesPage(api openAPI) string {
	var page strings.Builder
	page.WriteString(generated + "# Routes\n\nThe [API](api.md) page has the conventions, and the [OpenAPI document](../compat/openapi.json) " +
		"has the fields of each body. A route that needs a token also takes `?as=`.\n\n| Route | Does | Takes | Gives |\n|---|---|---|---|\n")
	for _, route := range slices.Sorted(maps.Keys(api.Paths)) {
		for _, method := range slices.Sorted(maps.Keys(api.Paths[route])) {
			o := api.Paths[route][method]
			takes, does := bodyNames(o.RequestBody), prose(o.Summary)
			for _, p := range o.Parameters {
				if p.In == "query" && p.Name != "as" {
					takes = append(takes, "`?"+p.Name+"`")
				}
			}
			var gives []string
			for _, status := range slices.Sorted(maps.Keys(o.Responses)) {
				if status != "default" {
					gives = append(append(gives, status), bodyNames(o.Responses[status])...)
				}
			}
			if !o.needsToken() {
				does += ". Needs no token"
			}
			page.WriteString(row("`"+strings.ToUpper(method)+" "+route+"`", does, strings.Join(takes, " "), strings.Join(gives, " ")))
		}
	}
	return page.String()
}

func bodyNames(b body) (names []string) {
	for _, kind := range slices.Sorted(maps.Keys(b.Content)) {
		if ref := b.Content[kind].Schema.Ref; ref != "" {
			names = append(names, path.Base(ref))
		}
	}
	return names
}
