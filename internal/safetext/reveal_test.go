package safetext

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestWhatMisleadsIsShownInCommandsAndProse(t *testing.T) {
	for text, want := range map[string]string{
		"rm \u202etxt.exe":                "rm ‹U+202E›txt.exe",
		"a\u2066b\u2069":                  "a‹U+2066›b‹U+2069›",
		"pay\u200bpal":                    "pay‹U+200B›pal",
		"pay\u200dpal\u200c":              "pay‹U+200D›pal‹U+200C›",
		"\x1b[2Jok\u009b":                 "‹U+001B›[2Jok‹U+009B›",
		"safe\rrm":                        "safe‹U+000D›rm",
		"a\x00\x7f":                       "a‹U+0000›‹U+007F›",
		"a\xff\xc3":                       "a‹0xFF›‹0xC3›",
		"\u3164\u2800\u2028":              "‹U+3164›‹U+2800›‹U+2028›",
		"hi\U000e0072\U000e006d":          "hi‹U+E0072›‹U+E006D›",
		"a\ufe0f\U000e0100\u200f":         "a‹U+FE0F›‹U+E0100›‹U+200F›",
		"🏴\U000e0072\U000e0020\U000e007f": "🏴‹U+E0072›‹U+E0020›‹U+E007F›",
		"tab\tand\nnaïve 日本語 \ufffd 👍🏽 stay": "tab\tand\nnaïve 日本語 \ufffd 👍🏽 stay",
	} {
		if got := Reveal(text); got != want {
			t.Errorf("Reveal(%+q) = %q, want %q", text, got, want)
		}
		if got := Prose(text); got != want {
			t.Errorf("Prose(%+q) = %q, want %q", text, got, want)
		}
	}
}

func TestOnlyProseSparesWhatWritingNeeds(t *testing.T) {
	for _, text := range []string{
		"👩🏽\u200d💻", "❤\ufe0f\u200d🔥", "1\ufe0f\u20e3", "‼\ufe0f", "🙂\u200d↔\ufe0f",
		"🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",
		"می\u200cخواهم", "क्\u200dष", "שלום\u200f!", "葛\U000e0100", "10\u00a0km\u202f!", "あ\u3000い",
	} {
		if got := Prose(text); got != text {
			t.Errorf("Prose(%+q) = %q", text, got)
		}
		if Reveal(text) == text {
			t.Errorf("Reveal(%+q) shows nothing", text)
		}
	}
	if got, want := Prose("a\r\n❤\ufe0f\ufe0f"), "a\n❤\ufe0f‹U+FE0F›"; got != want {
		t.Errorf("got %+q, want %+q", got, want)
	}
}

func FuzzNothingDrivesATerminal(f *testing.F) {
	for _, seed := range []string{"\x1b]0;x\a", "a\r\r\n", "\xe2\x80", "👩\u200d\u202e💻", "🏴\U000e0067"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, show := range []func(string) string{Reveal, Prose} {
			got := show(text)
			obeyed := strings.ContainsFunc(got, func(r rune) bool {
				return (unicode.IsControl(r) && r != '\n' && r != '\t') || (r >= 0x202A && r <= 0x202E)
			})
			if obeyed || !utf8.ValidString(got) || show(got) != got {
				t.Errorf("%+q is shown as %+q, and then as %+q", text, got, show(got))
			}
		}
	})
}
