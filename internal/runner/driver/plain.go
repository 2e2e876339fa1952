package driver

import (
	"strings"
	"unicode"
)

// plain keeps a coding client from acting on a prompt as it would on its user's
// typing. There "@path" attaches any file, with no tool call for the policy to
// see, and a leading "/", "$" or "!" makes a command. Each gets a backslash, as in
// Markdown. Addresses and paths, such as me@example.com and a/@b, need none.
func plain(prompt string) string {
	prompt = strings.TrimLeftFunc(prompt, unicode.IsSpace)
	var out strings.Builder
	before := ' '
	for i, r := range prompt {
		inWord := unicode.IsLetter(before) || unicode.IsDigit(before) || before == '/'
		if r == '@' && !inWord || i == 0 && strings.ContainsRune("/$!", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
		before = r
	}
	return out.String()
}
