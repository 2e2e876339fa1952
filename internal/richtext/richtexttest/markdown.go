// Package richtexttest generates Markdown for property tests.
package richtexttest

import (
	"strings"

	"pgregory.net/rapid"
)

// Markdown generates valid UTF-8 that mixes well-formed Markdown with stray
// marks, each platform's own markup, emoji, and runs that are long enough to
// exceed every limit of a message.
func Markdown() *rapid.Generator[string] {
	return joined(sometimesRepeated(block(2), "\n", 60), 6, "\n\n", "\n", "\r\n")
}

func block(depth int) *rapid.Generator[string] {
	line := joined(sometimesRepeated(inline(2), " ", 150), 6, " ", " ", "", "\n")
	kinds := []*rapid.Generator[string]{
		line, line,
		wrapped(line, "# |", "### |", "|\n===", "    |", "- [ ] |", "- [x] |", "|\n\n---", "[ref]: https://example.com/ref\n|"),
		wrapped(line, "```\n|\n```", "```go\n|\n```", "```c++ main.cc\n|\n```", "~~~\n|\n~~~", "```|"),
		rapid.Custom(func(t *rapid.T) string {
			rows := joined(joined(inline(1), 4, " | "), 4, " |\n| ").Draw(t, "rows")
			return "| name | size |\n|:--|--:|\n| " + rows + " |"
		}),
	}
	if depth > 0 {
		inner := joined(block(depth-1), 3, "\n", "\n\n")
		kinds = append(kinds, rapid.Custom(func(t *rapid.T) string {
			marker := rapid.SampledFrom([]string{"> ", "- ", "* ", "1. ", "12) "}).Draw(t, "marker")
			indent := strings.Repeat(" ", len(marker))
			if marker == "> " {
				indent = marker
			}
			return marker + strings.ReplaceAll(inner.Draw(t, "content"), "\n", "\n"+indent)
		}))
	}
	return rapid.OneOf(kinds...)
}

func inline(depth int) *rapid.Generator[string] {
	word := rapid.StringMatching(`[a-z]{1,8}`)
	kinds := []*rapid.Generator[string]{
		word, word,
		sometimesRepeated(rapid.SampledFrom([]string{
			"naïve", "e\u0301", "日本語", "שלום", "😀", "👍🏽", "👩\u200d👩\u200d👧", "🇳🇿", "❤\ufe0f", "\u00a0", "\t",
		}), "", 2500),
		rapid.SampledFrom([]string{
			"*", "**", "_", "~", "`", "```", "[", "]", "(", ")", "<", ">", "&", "|", "\\", "\\*", "#", "-", "!", `"`,
			"List<User>", "a && b", "snake_case_name", "&amp;", "&#27;", "<b>", "</pre>", "<!-- note -->", "<!channel>",
			"<@U123>", "@here", ":smile:", "<https://example.com|label>", "<https://example.com/a>", "<ana@example.com>",
			"https://example.com/a_b_c?d=1&e=2", "[ref]",
		}),
	}
	if depth > 0 {
		kinds = append(kinds, wrapped(joined(inline(depth-1), 3, " ", ""),
			"*|*", "**|**", "_|_", "~~|~~", "`|`", "***|***",
			"[|](https://example.com/?a=1&b=2)", `[|](mailto:ana@example.com "title")`, "![|](http://example.com/a.png)",
			"[|](javascript:alert(1))", "[|](docs/a.md)",
			"[|](https://example.com/"+strings.Repeat("a", 800)+")", "[|](https://example.com/"+strings.Repeat("b", 1600)+")",
		))
	}
	return rapid.OneOf(kinds...)
}

// wrapped puts what inner generates in place of the "|" of one of the forms.
func wrapped(inner *rapid.Generator[string], forms ...string) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		return strings.Replace(rapid.SampledFrom(forms).Draw(t, "form"), "|", inner.Draw(t, "inner"), 1)
	})
}

func joined(part *rapid.Generator[string], most int, separators ...string) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		return strings.Join(rapid.SliceOfN(part, 1, most).Draw(t, "parts"), rapid.SampledFrom(separators).Draw(t, "separator"))
	})
}

// sometimesRepeated bounds what it repeats, so that nesting does not multiply sizes.
func sometimesRepeated(part *rapid.Generator[string], separator string, times int) *rapid.Generator[string] {
	const mostBytes = 10_000
	return rapid.Custom(func(t *rapid.T) string {
		text := part.Draw(t, "part")
		if rapid.IntRange(0, 15).Draw(t, "repeat") != 9 {
			return text
		}
		return text + strings.Repeat(separator+text, min(times, mostBytes/(len(text)+1)))
	})
}
