package model

// google is the Gemini API, which Gemini CLI speaks.
type google struct{}

func (google) read(body object) Request {
	r := conversation(objects(body["contents"]), func(turn object) bool { return turn["role"] == "model" })
	for _, group := range objects(body["tools"]) {
		for _, tool := range objects(group["functionDeclarations"]) {
			r.Tools = append(r.Tools, Tool{Name: nameOf(tool)})
		}
	}
	return r
}

func (google) shell(command string) answer {
	return answer{name: "run_shell_command", arguments: object{"command": command}}
}

func (google) write(path, content string) answer {
	return answer{name: "write_file", arguments: object{"file_path": path, "content": content}}
}

func (google) events(_ string, a answer) []object {
	part := object{"text": a.text}
	if a.name != "" {
		part = object{"functionCall": object{"name": a.name, "args": a.arguments}}
	}
	return []object{{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}}}}
}
