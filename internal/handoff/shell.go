package handoff

import "slices"

// ShellMarker is what a coding client sets in the shells that it starts. An agent
// can unset it, so its absence proves nothing.
type ShellMarker struct{ Client, Marker, SessionID string }

// ShellMarkers are those of all the clients.
var ShellMarkers = []ShellMarker{
	{"Claude Code", "CLAUDECODE", "CLAUDE_CODE_SESSION_ID"},
	{"Codex", "CODEX_THREAD_ID", "CODEX_SESSION_ID"},
	{"Gemini CLI", "GEMINI_CLI", ""},
	{"Cursor", "CURSOR_AGENT", "CURSOR_CONVERSATION_ID"},
	{"Kiro", "KIRO_SESSION_ID", "KIRO_SESSION_ID"},
}

// IsShellMarker reports whether name is one of their variables.
func IsShellMarker(name string) bool {
	return name != "" && slices.ContainsFunc(ShellMarkers, func(m ShellMarker) bool { return name == m.Marker || name == m.SessionID })
}
