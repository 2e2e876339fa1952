// Package names is the spelling of agents' names and of namespaces, which the
// gateway and the commands must agree on.
package names

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/coordigent/coordigent/internal/fault"
)

// DefaultNamespace is the namespace of an agent that was given none.
const DefaultNamespace = "default"

const (
	maxLen       = 64
	alphanumeric = "abcdefghijklmnopqrstuvwxyz0123456789"
)

// Agent returns an agent's name or username in its stored form, or says what
// is wrong with it.
func Agent(typed string) (string, error) {
	name, ok := spelled(typed)
	if !ok {
		return "", fault.New(fault.Invalid, "invalid_name",
			"%.70q cannot name an agent: use up to %d of a-z, 0-9, '-' and '_', starting with a letter or a digit", typed, maxLen)
	}
	if slices.Contains([]string{"everyone", "project", "owner", "me", "all", "system", "coordigent"}, name) {
		return "", fault.New(fault.Invalid, "invalid_name", "%q has a meaning of its own in addresses; choose another name", name)
	}
	return name, nil
}

// Namespace returns a namespace in its stored form, or says what is wrong.
func Namespace(typed string) (string, error) {
	name, ok := spelled(typed)
	if !ok {
		return "", fault.New(fault.Invalid, "invalid_namespace",
			"%.70q cannot name a namespace: use up to %d of a-z, 0-9, '-' and '_', such as %q", typed, maxLen, Slug(typed))
	}
	return name, nil
}

func spelled(typed string) (string, bool) {
	name := strings.ToLower(strings.TrimSpace(typed))
	return name, name != "" && len(name) <= maxLen &&
		strings.Contains(alphanumeric, name[:1]) && strings.Trim(name, alphanumeric+"-_") == ""
}

// Slug turns any text, such as a folder's name, into a namespace. A name in
// another script gets a digest, or all such projects would share one namespace
// and reach each other without a rule.
func Slug(text string) string {
	if slug := Latin(text); slug != "" {
		return slug
	}
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return DefaultNamespace
	}
	return fmt.Sprintf("x-%.4x", sha256.Sum256([]byte(strings.ToLower(text))))
}

// Latin joins the runs of a-z and 0-9 in text with '-'. It is "" if there are none.
func Latin(text string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !strings.ContainsRune(alphanumeric, r) })
	slug := strings.Join(words, "-")
	return strings.TrimSuffix(slug[:min(len(slug), maxLen)], "-")
}
