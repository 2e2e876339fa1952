package names

import (
	"strings"
	"testing"
)

func TestAgent(t *testing.T) {
	t.Parallel()
	for typed, want := range map[string]string{
		" Support-Bot ": "support-bot", "a_1": "a_1", strings.Repeat("a", 64): strings.Repeat("a", 64),
		"": "", "-a": "", "a b": "", "a/b": "", "a.b": "", "aéa": "", "a\nb": "", "Everyone": "", "owner": "", strings.Repeat("a", 65): "",
	} {
		if got, err := Agent(typed); got != want || (err == nil) != (want != "") {
			t.Errorf("Agent(%q) = %q, %v; want %q", typed, got, err, want)
		}
	}
}

func TestASlugIsAlwaysANamespace(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"My_App.v2": "my-app-v2", "--a--": "a", "/": "default", "": "default", strings.Repeat("a", 63) + " b": strings.Repeat("a", 63),
	} {
		if got, err := Namespace(Slug(text)); got != want || err != nil {
			t.Errorf("%q becomes %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestNamesInOtherScriptsShareNoNamespace(t *testing.T) {
	t.Parallel()
	taken := map[string]bool{DefaultNamespace: true}
	for _, text := range []string{"日本語", "中文", "Сайт", "🚀"} {
		slug := Slug(text)
		if got, err := Namespace(slug); got != slug || err != nil || taken[slug] {
			t.Errorf("%q becomes %q, %v; want a namespace of its own", text, slug, err)
		}
		taken[slug] = true
	}
}
