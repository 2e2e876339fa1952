package model

// Step is one answer of the model's, in whichever format it is asked for.
type Step func(format) answer

// answer is a tool call if it has a name, and otherwise text.
type answer struct {
	text            string
	namespace, name string
	arguments       object
}

// Text ends the turn with words.
func Text(text string) Step {
	return func(format) answer { return answer{text: text} }
}

// Shell calls the client's shell tool.
func Shell(command string) Step {
	return func(f format) answer { return f.shell(command) }
}

// Write makes a file with the client's own tool for that. The path is absolute.
func Write(path, content string) Step {
	return func(f format) answer { return f.write(path, content) }
}

// Call calls any tool. An MCP tool goes by the name that its server gave it. The
// test fails if the client did not offer the tool.
func Call(tool string, arguments map[string]any) Step {
	return func(format) answer { return answer{name: tool, arguments: arguments} }
}
