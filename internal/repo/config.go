package repo

import "strings"

// config is a git configuration file: the values of each section.subsection.key,
// with all but the subsection in lower case. Includes are not followed.
type config map[string][]string

func readConfig(path string) config {
	c, section := config{}, ""
	for line := range strings.Lines(strings.TrimPrefix(read(path), "\ufeff")) {
		line = uncommented(line)
		if header, isHeader := strings.CutPrefix(line, "["); isHeader {
			name, sub, _ := strings.Cut(strings.TrimSuffix(header, "]"), " ")
			section = strings.TrimSuffix(strings.ToLower(name)+"."+strings.TrimSpace(sub), ".")
		} else if key, value, ok := strings.Cut(line, "="); ok {
			key = section + "." + strings.ToLower(strings.TrimSpace(key))
			c[key] = append(c[key], strings.TrimSpace(value))
		}
	}
	return c
}

// uncommented returns a line without its comment and its quotes.
func uncommented(line string) string {
	var out strings.Builder
	quoted := false
	for _, r := range line {
		if r == '"' {
			quoted = !quoted
			continue
		}
		if !quoted && (r == '#' || r == ';') {
			break
		}
		out.WriteRune(r)
	}
	return strings.TrimSpace(out.String())
}

func (c config) first(key string) string {
	if len(c[key]) == 0 {
		return ""
	}
	return c[key][0]
}

func (c config) last(key string) string {
	if len(c[key]) == 0 {
		return ""
	}
	return c[key][len(c[key])-1]
}
