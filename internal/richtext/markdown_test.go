package richtext

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/coordigent/coordigent/internal/richtext/richtexttest"
)

// TestMain seeds the properties. -rapid.seed=0 draws a new seed.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestTextThatIsNotMarkupReadsAsTyped(t *testing.T) {
	for _, source := range []string{
		"List<User> and vector<std::string>", "<b>hi</b> <!channel>", "<div>\none\n</div>\n\n<!-- note -->",
		"a && b &amp; &#27;", "snake_case_name", "2*3*4, HEAD~1..HEAD~3, src/*.go and lib/*.go", "one\ntwo\n\nthree",
		"make \\\nall", `C:\Users\ana`, "handlers[i](ctx)", "[run](javascript:alert(1))", "![plan](plan.png)",
		"[see][1]\n\n[1]: https://example.com", "[long](https://example.com/" + strings.Repeat("a", MaxURLBytes) + ")",
		"pkg/__init__.py and __main__, __post_init__(self)", "f(*args, **kwargs)",
		"2. yes\n5. no", "#", "```", `C:\`, "",
	} {
		doc := Markdown(source)
		if doc.String() != source {
			t.Errorf("%q reads as %q", source, doc.String())
		}
		for _, b := range doc {
			if b.Kind != Paragraph || len(b.Spans) != 1 || b.Spans[0] != Plain(b.String()) {
				t.Errorf("%q is styled: %#v", source, doc)
			}
		}
	}
}

func TestMarkdown(t *testing.T) {
	const site = "https://example.com"
	for source, want := range map[string]Doc{
		"# Plan\r\n\r\n**a _b_ `c`** ~~d~~ \\*": {Line(Strong("Plan")), Line(
			Strong("a "), Span{Text: "b", Style: Bold | Italic}, Plain(" "), Mono("c"), Plain(" "),
			Span{Text: "d", Style: Strike}, Plain(" *")).Spaced()},
		"[`a`](" + site + ") ![](HTTPS://example.com) <a@b.co>": {Line(Span{Text: "a", URL: site}, Plain(" "),
			Span{Text: "HTTPS://example.com", URL: site}, Plain(" "), Span{Text: "a@b.co", URL: "mailto:a@b.co"})},
		"Do:\n- a\n  more\n  1. b\n  1. c\n- [x] d\n- [ ] e\n-": Text("Do:\n• a\n  more\n  1. b\n  2. c\n• ☑ d\n• ☐ e\n•"),
		"- ```\n  a\n  ```\n\n- b":                              {Line(Plain("•")), Pre("a"), Line(Plain("• b")).Spaced()},
		"> a\n> > b\n\n---":                                     {{Kind: Quote, Spans: []Span{Plain("a\n> b")}}, Line(Plain("———")).Spaced()},
		"```c++\n  a *b*\n\nc":                                  {{Kind: Preformatted, Lang: "c++", Spans: []Span{Plain("  a *b*\n\nc")}}},
		"```ls -l\npwd\n```":                                    {Pre("ls -l\npwd")},
		"a\n```b":                                               {Line(Plain("a")), Pre("b")},
		"a\x00\xff":                                             Text("a\ufffd\ufffd"),
		"| name | n |\n|---|--:|\n| **日本** | 100 | extra |\n| `a\\|b` | 2 |\n| [c](" + site + ")": {Pre("" +
			"name                     |   n\n" +
			"-------------------------+----\n" +
			"日本                     | 100 | extra\n" +
			"a|b                      |   2\n" +
			"[c](https://example.com) |")},
	} {
		if got := Markdown(source); !reflect.DeepEqual(got, want) {
			t.Errorf("Markdown(%q)\n got %#v\nwant %#v", source, got, want)
		}
	}
}

var (
	validLang = regexp.MustCompile(`^[A-Za-z0-9+#._-]*$`)
	validURL  = regexp.MustCompile(`^((https?://|mailto:)\S+)?$`)
)

// checkForm returns how doc breaks the rules of its types, if it does.
func checkForm(doc Doc) error {
	for _, b := range doc {
		if blank(b.String()) || !validLang.MatchString(b.Lang) || (b.Lang != "" && b.Kind != Preformatted) {
			return fmt.Errorf("bad block %#v", b)
		}
		for _, s := range b.Spans {
			if s.Text == "" || !utf8.ValidString(s.Text) || !validURL.MatchString(s.URL) || len(s.URL) > MaxURLBytes ||
				(s.Style&Code != 0 && s != Mono(s.Text)) || (b.Kind == Preformatted && s != Plain(s.Text)) {
				return fmt.Errorf("bad span %#v", s)
			}
		}
	}
	return nil
}

// checkMarkdown also requires every letter and emoji of source in the result.
func checkMarkdown(source string) error {
	doc := Markdown(source)
	kept := map[rune]int{}
	count := func(text string, by int) {
		for _, r := range strings.ToLower(text) {
			kept[r] += by
		}
	}
	count(source, -1)
	// One link may be many spans, and neighbours with one address become one.
	linked := map[string]bool{"": true}
	for _, b := range doc {
		count(b.Lang, 1)
		for _, s := range b.Spans {
			count(strings.ReplaceAll(s.Text, "☑", "☑x"), 1)
			if !linked[s.URL] {
				linked[s.URL] = true
				count(s.URL, max(1, strings.Count(strings.ToLower(source), strings.ToLower(s.URL))))
			}
		}
	}
	for r, n := range kept {
		if n < 0 && r != utf8.RuneError && unicode.In(r, unicode.L, unicode.So) {
			return fmt.Errorf("%q is lost from %#v", r, doc)
		}
	}
	return checkForm(doc)
}

func TestAnyMarkdownKeepsItsFormAndItsWords(t *testing.T) {
	sources := richtexttest.Markdown()
	rapid.Check(t, func(t *rapid.T) {
		if err := checkMarkdown(sources.Draw(t, "source")); err != nil {
			t.Fatal(err)
		}
	})
}

func FuzzMarkdown(f *testing.F) {
	for _, seed := range []string{"- > 1. a\n\t```b\n\tc", "a|b\n-|-\nc|d|e", "[![a](http://b)](http://c 'd')", "*a `b`*\\\n=="} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if err := checkMarkdown(source); err != nil {
			t.Fatal(err)
		}
	})
}

func hostile(size int) map[string]string {
	fill := func(unit string) string { return strings.Repeat(unit, size/len(unit)) }
	sources := map[string]string{
		"sparse table": fill("a|") + "\n" + fill("-|") + "\n" + fill("b\n"),
		"wide cell":    "a|" + fill("b") + "\n-|-\n" + fill("c|d\n"),
		"blank lines":  fill("- ") + "a" + fill("\n"),
		"heading":      "# " + fill("[a]("),
	}
	for _, unit := range []string{
		">", "- ", "1. ", "[", "![", "[a](", "[a](<", "*a_ ", "*a **a ", "a~~ ", "`", "`a``", "<", "<a@", "[a]: b\n", "- a\n", "a\n", "a\n\n", "\\",
	} {
		sources[unit] = fill(unit) + "a"
	}
	return sources
}

func TestHostileSourceStaysInProportion(t *testing.T) {
	for name, source := range hostile(3000) {
		if err := checkMarkdown(source); err != nil {
			t.Errorf("%q: %.200v", name, err)
		}
		if n := len(Markdown(source).String()); n > 4*len(source) {
			t.Errorf("%q: %d bytes become %d", name, len(source), n)
		}
	}
}

// Time for each byte should not grow with the size.
func BenchmarkHostileSource(b *testing.B) {
	for _, size := range []int{1 << 15, 1 << 18} {
		for name, source := range hostile(size) {
			b.Run(fmt.Sprintf("%q/%d", name, size), func(b *testing.B) {
				b.SetBytes(int64(len(source)))
				for b.Loop() {
					Split(Markdown(source))
				}
			})
		}
	}
}
