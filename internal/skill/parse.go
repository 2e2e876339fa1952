package skill

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v3"
)

// Parse reads the SKILL.md of the named folder, however an editor saved it. An
// error starts with the line at fault.
func Parse(data []byte, folder string) (Skill, error) {
	doc, err := split(data)
	if err != nil {
		return Skill{}, err
	}
	s, lines := Skill{Name: folder, Enabled: true, Prompt: doc.body}, map[string]int{keyPrompt: doc.closeLine}
	for name, value := range doc.entries() {
		key := knownKey(name.Value)
		if key == "" {
			continue
		}
		if lines[key] != 0 {
			return Skill{}, errorAt(name.Line, "`%s` is given twice, here and on line %d; keep one", key, lines[key])
		}
		lines[key] = name.Line
		if err := s.set(key, value); err != nil {
			return Skill{}, errorAt(name.Line, "%v", err)
		}
	}
	for name := range doc.entries() {
		if key := misspelledKey(name.Value); key != "" && lines[key] == 0 {
			return Skill{}, errorAt(name.Line, "%.40q would have no effect; did you mean `%s`?", name.Value, key)
		}
	}
	s = s.tidy()
	if err = s.check(); err == nil && s.Name != folder {
		err = wrong(keyName, "the name is %q and the folder is %.70q; make them the same", s.Name, folder)
	}
	if m, ok := errors.AsType[*mistake](err); ok {
		return Skill{}, errorAt(max(lines[m.key], doc.openLine), "%v", m)
	}
	return s, nil
}

func (s *Skill) set(key string, node *yaml.Node) (err error) {
	if node.Alias != nil {
		node = node.Alias
	}
	text := strings.TrimSpace(node.Value)
	switch {
	case node.Kind != yaml.ScalarNode || node.Style&yaml.TaggedStyle != 0:
		return fmt.Errorf(`%s takes one plain value; put "quotes" around it if it starts with ! or holds a colon or brackets`, key)
	case strings.IndexAny(text, "“”‘’") == 0 && key != keyDescription && key != keyDisplayName:
		return fmt.Errorf(`the %s is in curly quotes; use "straight" ones`, key)
	case node.Tag == "!!null":
		text = ""
	}
	switch key {
	case keyEnabled:
		s.Enabled, err = parseSwitch(text)
	case keyMaxRuntime:
		s.MaxRuntime, err = parseRuntime(text)
	default:
		*map[string]*string{
			keyName: &s.Name, keyDisplayName: &s.DisplayName, keyDescription: &s.Description,
			keyCron: &s.Cron, keyTimezone: &s.Timezone, keyTarget: &s.Target,
		}[key] = text
	}
	return err
}

func parseSwitch(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, fmt.Errorf("enabled is %.40q; write true or false", text)
}

// parseRuntime reads a max-runtime. An empty one is 0.
func parseRuntime(text string) (time.Duration, error) {
	if text == "" {
		return 0, nil
	}
	d, err := parseDuration(text)
	if err != nil {
		return 0, fmt.Errorf("max-runtime is %.40q; write a length of time such as 90s, 15m or 2h30m", text)
	}
	return d, nil
}

func parseDuration(text string) (time.Duration, error) {
	return time.ParseDuration(strings.ToLower(strings.Join(strings.Fields(text), "")))
}

// knownKey returns the key that name spells, in any case and with any joiner
// (maxRuntime, max_runtime), or "" if it is somebody else's.
func knownKey(name string) string {
	for _, key := range []string{keyName, keyDisplayName, keyDescription, keyCron, keyTimezone, keyEnabled, keyTarget, keyMaxRuntime} {
		if letters(name) == letters(key) {
			return key
		}
	}
	return ""
}

// misspelledKey returns the key that name was probably meant to be, among those
// whose absence would silently change when a task runs.
func misspelledKey(name string) string {
	switch name = letters(name); name {
	case "schedule", "corn":
		return keyCron
	case "tz":
		return keyTimezone
	case "disabled":
		return keyEnabled
	}
	for _, key := range []string{keyCron, keyTimezone, keyEnabled, keyMaxRuntime} {
		if levenshtein.ComputeDistance(name, letters(key)) == 1 {
			return key
		}
	}
	return ""
}

func letters(name string) string {
	return strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name))
}

func errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
}
