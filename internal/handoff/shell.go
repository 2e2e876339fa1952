package handoff

import "slices"

// ShellMarker is what a coding client sets in the shells that it starts. An agent
// can unset it, so its absence proves nothing.
type ShellMarker struct {
	Client     string // as people know it
	Name       string // as `coord hook` names it
	Marker     string
	SessionIDs []string // the variables that hold its own ids for the session
}

// ShellMarkers are those of all the clients.
var ShellMarkers = []ShellMarker{
	{"Claude Code", "claude", "CLAUDECODE", []string{"CLAUDE_CODE_SESSION_ID"}},
	{"Codex", "codex", "CODEX_THREAD_ID", []string{"CODEX_SESSION_ID", "CODEX_THREAD_ID"}},
	{"Gemini CLI", "gemini", "GEMINI_CLI", nil},
	{"Cursor", "cursor", "CURSOR_AGENT", []string{"CURSOR_CONVERSATION_ID"}},
	{"Kiro", "kiro", "KIRO_SESSION_ID", []string{"KIRO_SESSION_ID"}},
}

// Sessions returns the ids of the client's session that an environment holds.
func (m ShellMarker) Sessions(getenv func(string) string) (ids []string) {
	for _, variable := range m.SessionIDs {
		if id := getenv(variable); id != "" {
			ids = append(ids, id)
		}
	}
	return ids
}

// IsShellMarker reports whether name is one of their variables.
func IsShellMarker(name string) bool {
	return slices.ContainsFunc(ShellMarkers, func(m ShellMarker) bool { return name == m.Marker || slices.Contains(m.SessionIDs, name) })
}
