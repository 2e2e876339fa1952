// Package skill reads and writes SKILL.md, the file that describes a task, and
// works out when its schedule fires. It knows nothing of the store or of agents.
package skill

import (
	"cmp"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// FileName is the name of the file, which lies in a folder named after its task.
const FileName = "SKILL.md"

const (
	maxName    = 64
	maxPrompt  = 16_000 // characters; with its header, it fits an approval request
	maxRuntime = 24 * time.Hour
)

// The keys of the header, and the text below it.
const (
	keyName        = "name"
	keyDisplayName = "display-name"
	keyDescription = "description"
	keyCron        = "cron"
	keyTimezone    = "timezone"
	keyEnabled     = "enabled"
	keyTarget      = "target"
	keyMaxRuntime  = "max-runtime"
	keyPrompt      = "prompt"
)

// Skill is what a file says.
type Skill struct {
	Name        string        `json:"name"`
	DisplayName string        `json:"display_name,omitempty"`
	Description string        `json:"description"`
	Cron        string        `json:"cron,omitempty"`     // empty: only on demand
	Timezone    string        `json:"timezone,omitempty"` // empty: UTC
	Enabled     bool          `json:"enabled"`
	Target      string        `json:"target,omitempty"` // a project's own file may leave it out
	MaxRuntime  time.Duration `json:"max_runtime,omitempty"`
	Prompt      string        `json:"prompt"`
}

// Zone names the time zone in which the schedule is read.
func (s Skill) Zone() string { return cmp.Or(s.Timezone, "UTC") }

// mistake is a fault in the value of one key.
type mistake struct{ key, problem string }

func (m *mistake) Error() string { return m.problem }

func wrong(key, format string, args ...any) error {
	return &mistake{key, fmt.Sprintf(format, args...)}
}

// checkName refuses what cannot name a task. A name that passes is safe as the
// name of a folder.
func checkName(name string) error {
	if name == "" || len(name) > maxName || name[0] == '-' || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
		return wrong(keyName, "%.70q cannot name a task: use up to %d of a-z, 0-9 and '-', starting with a letter or a digit", name, maxName)
	}
	return nil
}

func (s Skill) check() error {
	if err := checkName(s.Name); err != nil {
		return err
	}
	for _, field := range []struct {
		key, text string
		limit     int
	}{
		{keyDisplayName, s.DisplayName, 200}, {keyDescription, s.Description, 1024}, {keyCron, s.Cron, 200},
		{keyTimezone, s.Timezone, 64}, {keyTarget, s.Target, 200}, {keyPrompt, s.Prompt, maxPrompt},
	} {
		if n := utf8.RuneCountInString(field.text); n > field.limit {
			return wrong(field.key, "the %s has %d characters and the limit is %d; shorten it", field.key, n, field.limit)
		}
		if !utf8.ValidString(field.text) || strings.ContainsRune(field.text, 0) {
			return wrong(field.key, "the %s is not plain text; write it in UTF-8, with no NUL", field.key)
		}
	}
	switch {
	case s.Description == "":
		return wrong(keyDescription, "a task needs a description; say in a line what it is for")
	case s.Prompt == "":
		return wrong(keyPrompt, "a task needs a prompt; say what the agent is to do")
	case strings.ContainsFunc(s.Target, unicode.IsSpace):
		return wrong(keyTarget, "the target %.70q is not one agent; write its name, or namespace/name", s.Target)
	case s.MaxRuntime != 0 && (s.MaxRuntime < time.Second || s.MaxRuntime > maxRuntime):
		return wrong(keyMaxRuntime, "max-runtime is %s; it must be from 1s to 24h", s.MaxRuntime)
	}
	_, err := s.Schedule()
	return err
}

// tidy removes the differences that mean nothing, so that a skill reads back as
// it was written.
func (s Skill) tidy() Skill {
	for _, line := range []*string{&s.DisplayName, &s.Description, &s.Cron, &s.Timezone, &s.Target} {
		*line = strings.Join(strings.Fields(*line), " ")
	}
	// The first line keeps its indentation, which Markdown gives a meaning.
	prompt := strings.TrimRightFunc(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "").Replace(s.Prompt), unicode.IsSpace)
	blank := prompt[:len(prompt)-len(strings.TrimLeftFunc(prompt, unicode.IsSpace))]
	s.Prompt = prompt[strings.LastIndexByte(blank, '\n')+1:]
	return s
}
