package model

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Request is what a client has shown the model.
type Request struct {
	Conversation string // all its text, less the system prompt and the tools
	Latest       string // the part that follows the model's last answer
	Tools        []Tool
}

// Tool is a tool on offer. Only Codex has namespaces.
type Tool struct{ Namespace, Name string }

// tool finds a tool whatever the client has done to an MCP name: each adds a
// prefix, and some turn dots into underscores.
func (r Request) tool(name string) (Tool, bool) {
	name = strings.ReplaceAll(name, ".", "_")
	var found []Tool
	for _, tool := range r.Tools {
		if strings.HasSuffix("_"+strings.ReplaceAll(tool.Name, ".", "_"), "_"+name) {
			found = append(found, tool)
		}
	}
	if len(found) == 0 {
		return Tool{}, false
	}
	// message_send must not find coordigent_message_send.
	return slices.MinFunc(found, func(a, b Tool) int { return len(a.Name) - len(b.Name) }), true
}

// format is one maker's API.
type format interface {
	read(body object) Request
	shell(command string) answer
	write(path, content string) answer
	events(id string, a answer) []object
}

type object = map[string]any

// conversation reads a list of turns, of which byModel picks the model's own.
func conversation(turns []object, byModel func(object) bool) Request {
	var all, latest strings.Builder
	for _, turn := range turns {
		writeText(&all, turn)
		writeText(&latest, turn)
		if byModel(turn) {
			latest.Reset()
		}
	}
	return Request{Conversation: all.String(), Latest: latest.String()}
}

// writeText writes every string in a JSON value, one to a line.
func writeText(out *strings.Builder, value any) {
	switch value := value.(type) {
	case string:
		out.WriteString(value + "\n")
	case []any:
		for _, item := range value {
			writeText(out, item)
		}
	case object:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			writeText(out, value[key])
		}
	}
}

func objects(value any) (list []object) {
	items, _ := value.([]any)
	for _, item := range items {
		if o, ok := item.(object); ok {
			list = append(list, o)
		}
	}
	return list
}

func nameOf(o object) string {
	name, _ := o["name"].(string)
	return name
}

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // a script's arguments are not JSON
	}
	return string(data)
}
