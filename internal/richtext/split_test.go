package richtext

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/coordigent/coordigent/internal/richtext/richtexttest"
)

func TestFitsUpToEachLimit(t *testing.T) {
	for name, build := range map[string]func(over int) Doc{
		"length": func(over int) Doc {
			return Doc{Line(Plain("😀")), Line(Plain(strings.Repeat("a", MaxLen-4+over))).Spaced()}
		},
		"blocks": func(over int) Doc { return slices.Repeat(Text("a"), MaxBlocks+over) },
		"styles": func(over int) Doc {
			three := Span{Text: "a", Style: Bold | Italic, URL: "http://a"}
			return Doc{Pre("a"), Line(three), Line(slices.Repeat([]Span{Mono("a")}, MaxStyled-4+over)...)}
		},
		"links": func(over int) Doc {
			return Doc{Line(Span{Text: "a", URL: "http://a"}, Span{Text: "b", URL: "http://" + strings.Repeat("b", MaxURLBytes-15+over)})}
		},
	} {
		if !build(0).Fits() || build(1).Fits() || len(Split(build(0))) != 1 || len(Split(build(1))) != 2 {
			t.Errorf("the limit on %s is not exact", name)
		}
	}
}

func TestSplitPrefersTheLargestBoundary(t *testing.T) {
	half := strings.Repeat("word ", MaxLen/10) + "end"
	solid := strings.Repeat("a", MaxLen-2)
	link := "https://example.com/" + strings.Repeat("a", MaxURLBytes)
	for name, c := range map[string]struct {
		doc  Doc
		want []string
	}{
		"block":     {Doc{Pre(half), Pre("a\n" + half)}, []string{half, "a\n" + half}},
		"line":      {Doc{Pre("name"), Pre(half + "\n  " + half)}, []string{"name\n" + half, "  " + half}},
		"word":      {Text(solid + " word"), []string{solid, "word"}},
		"emoji":     {Text(solid + "👩\u200d💻"), []string{solid, "👩\u200d💻"}},
		"flag":      {Text(solid[4:] + "🇳🇿🇫🇷"), []string{solid[4:] + "🇳🇿", "🇫🇷"}},
		"accents":   {Text("a" + strings.Repeat("\u0301", MaxLen)), []string{"a" + strings.Repeat("\u0301", MaxLen-1), "\u0301"}},
		"blank":     {Doc{Line(), Pre(strings.Repeat("\n", 3*MaxLen))}, nil},
		"long link": {Doc{Line(Span{Text: "a", URL: link})}, []string{"a (" + link + ")"}},
	} {
		var got []string
		for _, piece := range Split(c.doc) {
			got = append(got, piece.String())
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %d pieces, want %d: %.30q", name, len(got), len(c.want), got)
		}
	}
}

type glyph struct {
	char      rune
	kind      Kind
	style     Style
	lang, url string
}

func glyphs(docs ...Doc) []glyph {
	var all []glyph
	for _, b := range slices.Concat(docs...) {
		for _, s := range b.Spans {
			for _, r := range s.Text {
				if !unicode.IsSpace(r) {
					all = append(all, glyph{r, b.Kind, s.Style, b.Lang, s.URL})
				}
			}
		}
	}
	return all
}

func TestPiecesFitAndLoseNothing(t *testing.T) {
	sources := richtexttest.Markdown()
	rapid.Check(t, func(t *rapid.T) {
		doc := Markdown(sources.Draw(t, "source"))
		before := doc.Map(strings.Clone)
		pieces := Split(doc)
		for _, piece := range pieces {
			if err := checkForm(piece); err != nil || len(piece) == 0 || !piece.Fits() || Len(piece.String()) > MaxLen {
				t.Fatalf("bad piece %#v: %v", piece, err)
			}
		}
		if !slices.Equal(glyphs(pieces...), glyphs(doc)) || !reflect.DeepEqual(doc, before) {
			t.Fatalf("%#v\nis split into %#v", before, pieces)
		}
		if doc.Fits() && len(pieces) > 1 {
			t.Fatalf("a document that fits is split in %d", len(pieces))
		}
	})
}

func TestMapLeavesTheOriginal(t *testing.T) {
	doc := Doc{Line(Strong("a"), Span{Text: "b", URL: "http://c"})}
	want := Doc{Line(Strong("A"), Span{Text: "B", URL: "http://c"})}
	if got := doc.Map(strings.ToUpper); !reflect.DeepEqual(got, want) || doc.String() != "ab" {
		t.Errorf("got %#v from %#v", got, doc)
	}
}

func TestCut(t *testing.T) {
	for n, want := range []string{"", "…", "a…", "a…", "a…", "a…", "a👍🏽…", "a👍🏽bc"} {
		if got := Cut("a👍🏽bc", n); got != want {
			t.Errorf("cut to %d: got %q, want %q", n, got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		text, n := rapid.String().Draw(t, "text"), rapid.IntRange(1, 20).Draw(t, "n")
		got := Cut(text, n)
		start, marked := strings.CutSuffix(got, "…")
		if Len(got) > n || !utf8.ValidString(got) || (got == text) != (Len(text) <= n) ||
			(got != text && (!marked || !strings.HasPrefix(text, start))) {
			t.Fatalf("got %q", got)
		}
	})
}
