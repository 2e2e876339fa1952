package model

import "strings"

// openAI is the Responses API, which Codex speaks.
type openAI struct{}

func (openAI) read(body object) Request {
	r := conversation(objects(body["input"]), func(item object) bool {
		return item["role"] == "assistant" || item["type"] == "function_call"
	})
	for _, tool := range objects(body["tools"]) {
		if tool["type"] != "namespace" {
			r.Tools = append(r.Tools, Tool{Name: nameOf(tool)})
		}
		for _, member := range objects(tool["tools"]) {
			r.Tools = append(r.Tools, Tool{Namespace: nameOf(tool), Name: nameOf(member)})
		}
	}
	return r
}

func (openAI) shell(command string) answer {
	return answer{name: "exec_command", arguments: object{"cmd": command}}
}

// write goes through the shell tool: Codex offers no patch tool to a model that
// it does not know, but applies such a command itself.
func (o openAI) write(path, content string) answer {
	added := "+" + strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\n", "\n+")
	return o.shell("apply_patch <<'PATCH'\n*** Begin Patch\n*** Add File: " + path + "\n" + added + "\n*** End Patch\nPATCH")
}

func (openAI) events(id string, a answer) []object {
	item := object{"type": "message", "role": "assistant", "id": "msg_" + id, "content": []object{{"type": "output_text", "text": a.text}}}
	if a.name != "" {
		item = object{"type": "function_call", "call_id": "call_" + id, "name": a.name, "arguments": encode(a.arguments)}
		if a.namespace != "" {
			item["namespace"] = a.namespace
		}
	}
	response := object{"id": "resp_" + id}
	return []object{
		{"type": "response.created", "response": response},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": response},
	}
}
