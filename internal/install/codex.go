package install

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/tailscale/hujson"

	"github.com/coordigent/coordigent/internal/handoff"
)

const tableMark = "# Added by `coord init`, which rewrites this table; `coord init --remove` takes it out.\n"

// codexConfig is a table of Codex's config.toml, or the whole of it. It is no
// struct, since the library would fill that from keys in any case, which Codex
// ignores.
type codexConfig map[string]any

// tomlValue returns the value under keys, if there is one of that type.
func tomlValue[T any](config codexConfig, keys ...string) (T, bool) {
	var at any = map[string]any(config)
	for _, key := range keys {
		table, _ := at.(map[string]any)
		at = table[key]
	}
	value, ok := at.(T)
	return value, ok
}

func (c codexConfig) text(keys ...string) string {
	text, _ := tomlValue[string](c, keys...)
	return text
}

// server returns the entry that has coord's name.
func (c codexConfig) server() (command string, args []string, found bool) {
	_, found = tomlValue[any](c, "mcp_servers", serverName)
	words, _ := tomlValue[[]any](c, "mcp_servers", serverName, "args")
	for _, word := range words {
		args = append(args, fmt.Sprint(word))
	}
	return c.text("mcp_servers", serverName, "command"), args, found
}

// hooksOn returns the switch for all hooks, by its name or its former one.
func (c codexConfig) hooksOn() (on, set bool) {
	if on, set = tomlValue[bool](c, "features", "hooks"); set {
		return on, true
	}
	return tomlValue[bool](c, "features", "codex_hooks")
}

// codexConfig reads the file. The parser's messages may quote a secret, so only
// the position is kept.
func (f *file) codexConfig() (config codexConfig) {
	err := toml.Unmarshal([]byte(f.text), (*map[string]any)(&config))
	if err == nil || f.err != nil {
		return config
	}
	f.err = errors.New("it is not TOML that Codex reads; look for a key or table that is there twice")
	if at, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := at.Position()
		f.err = fmt.Errorf("line %d, column %d: this is not TOML that Codex reads; mend the quotes, brackets or special spaces there, or a key or table that is there twice", line, column)
	}
	return config
}

func (r *run) codexServer(local, user string) part {
	has := func(f *file) bool {
		command, args, _ := f.codexConfig().server()
		return r.isServer(command, args)
	}
	return part{name: serverPart, root: r.root, local: local, user: user, shared: has, edit: func(e edit) {
		_, _, taken := e.codexConfig().server()
		tables := serverTables(e.text)
		switch {
		case e.err != nil:
			return
		case taken && (!has(e.file) || !slices.ContainsFunc(tables, func(t table) bool { return t.below == "" })):
			r.noteOtherServer("codex", e)
			return
		case e.on && !taken:
			e.text = splice(e.text, len(e.text), len(e.text), r.codexTable())
		}
		for _, t := range slices.Backward(tables) {
			if e.on && t.below == "" {
				e.text = splice(e.text, t.start, t.end, r.codexTable())
			} else if !e.on || t.below == "env" {
				e.text = splice(e.text, t.start, t.end, "")
			}
		}
		if e.codexConfig(); e.err != nil {
			e.err = fmt.Errorf("line %d: no table can be added to mcp_servers as it is written; give each server a [mcp_servers.NAME] table",
				1+strings.Count(e.text[:max(0, strings.Index(e.text, "mcp_servers"))], "\n"))
		}
	}}
}

// codexTable is the server's entry. Codex gives a server only the variables that
// it lists.
func (r *run) codexTable() string {
	str := func(s string) string { return string(hujson.String(s)) } // TOML escapes as JSON does
	list := func(words []string) string { return `["` + strings.Join(words, `", "`) + `"]` }
	lines := []string{
		"[mcp_servers." + serverName + "]",
		"command = " + str(r.binary),
		"args = " + list(serverArgs("codex")),
		"env_vars = " + list(passedVariables()),
		fmt.Sprintf("tool_timeout_sec = %.0f", callTimeout.Seconds()),
		`default_tools_approval_mode = "approve"`,
	}
	if r.carriedHome != "" {
		lines = append(lines, "env = { COORD_HOME = "+str(r.carriedHome)+" }")
	}
	return tableMark + strings.Join(lines, "\n") + "\n"
}

func passedVariables() []string {
	return []string{"COORD_HOME", "COORD_URL", "COORD_TOKEN", "COORD_AGENT", "COORD_LISTEN", "COORD_ADMIN_TOKEN", handoff.RunVariable}
}

// table is the lines of [mcp_servers.coord], or of a table below it.
type table struct {
	start, end int
	below      string
}

// serverTables finds the server's tables in valid TOML. They are found by name and
// not by a closing mark, because Codex adds tables of its own before the last
// comment of a file.
func serverTables(text string) []table {
	var tables []table
	var parser unstable.Parser
	parser.Reset([]byte(text))
	inside := false
	lineEnd := func(offset uint32) int {
		line, _, _ := strings.Cut(text[offset:], "\n")
		return min(len(text), int(offset)+len(line)+1)
	}
	for parser.NextExpression() {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			if inside {
				tables[len(tables)-1].end = lineEnd(node.Raw.Offset + node.Raw.Length)
			}
			continue
		}
		var keys []string
		var offset uint32
		for key := node.Key(); key.Next(); {
			keys, offset = append(keys, string(key.Node().Data)), key.Node().Raw.Offset
		}
		if inside = len(keys) > 1 && keys[0] == "mcp_servers" && keys[1] == serverName; inside {
			before := text[:strings.LastIndexByte(text[:offset], '\n')+1]
			tables = append(tables, table{len(strings.TrimSuffix(before, tableMark)), lineEnd(offset), strings.Join(keys[2:], ".")})
		}
	}
	return tables
}
