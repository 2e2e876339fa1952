package safetext

import "testing"

func TestEveryLineOfABlockIsIndented(t *testing.T) {
	for text, want := range map[string]string{
		"":                   "",
		"one\n\n```\r\ntwo":  "\n\n    one\n    \n    ```\n    two",
		"50%\r**done**":      "\n\n    50%‹U+000D›**done**",
		"TOKEN=abc123def456": "\n\n    TOKEN=" + mask,
		"TOKEN=" + mask:      "\n\n    TOKEN=" + mask,
	} {
		if got := Block(text); got != want {
			t.Errorf("Block(%q) = %q, want %q", text, got, want)
		}
	}
}
