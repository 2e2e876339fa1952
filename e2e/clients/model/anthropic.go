package model

// anthropic is the Messages API, which Claude Code speaks.
type anthropic struct{}

func (anthropic) read(body object) Request {
	r := conversation(objects(body["messages"]), func(turn object) bool { return turn["role"] == "assistant" })
	for _, tool := range objects(body["tools"]) {
		r.Tools = append(r.Tools, Tool{Name: nameOf(tool)})
	}
	return r
}

func (anthropic) shell(command string) answer {
	return answer{name: "Bash", arguments: object{"command": command}}
}

func (anthropic) write(path, content string) answer {
	return answer{name: "Write", arguments: object{"file_path": path, "content": content}}
}

func (anthropic) events(id string, a answer) []object {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": a.text}, "end_turn"
	if a.name != "" {
		block = object{"type": "tool_use", "id": "toolu_" + id, "name": a.name, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(a.arguments)}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	return []object{
		{"type": "message_start", "message": object{
			"id": "msg_" + id, "type": "message", "role": "assistant", "model": "scripted", "content": []any{}, "usage": usage,
		}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	}
}
