package richtext

import (
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const joiner = 0x200D

// Cut shortens text to at most n in Len. If it cuts, the result ends with "…",
// and no letter loses its accent nor an emoji its parts.
func Cut(text string, n int) string {
	switch {
	case bytesWithin(text, n) == len(text):
		return text
	case n < 1:
		return ""
	}
	return text[:characterStart(text, bytesWithin(text, n-1))] + "…"
}

// bytesWithin returns the size of the longest start of text whose Len is at most n.
func bytesWithin(text string, n int) int {
	for i, r := range text {
		if n -= utf16.RuneLen(r); n < 0 {
			return i
		}
	}
	return len(text)
}

// breakAt chooses where to end a piece of text that may be limit bytes long, and
// says where the next piece starts. It passes over a line or word break so early
// that the piece would be mostly empty.
func breakAt(text string, limit int) (end, next int) {
	for _, separators := range []string{"\n", " \t"} {
		if i := strings.LastIndexAny(text[:limit+1], separators); i > limit/4 {
			return i, i + 1
		}
	}
	if i := characterStart(text, limit); i > 0 {
		return i, i
	}
	return limit, limit
}

// characterStart returns where the character that a reader sees at text[i] starts.
func characterStart(text string, i int) int {
	for i > 0 {
		r, _ := utf8.DecodeRuneInString(text[i:])
		previous, size := utf8.DecodeLastRuneInString(text[:i])
		if isFlagHalf(r) && isFlagHalf(previous) {
			halves := (i - len(strings.TrimRightFunc(text[:i], isFlagHalf))) / size
			return i - halves%2*size
		}
		if !extends(r) && previous != joiner {
			break
		}
		i -= size
	}
	return i
}

// extends reports whether r only changes the character before it.
func extends(r rune) bool {
	skinTone, tag := r >= 0x1F3FB && r <= 0x1F3FF, r >= 0xE0020 && r <= 0xE007F
	return r == joiner || skinTone || tag || unicode.IsMark(r)
}

func isFlagHalf(r rune) bool { return unicode.Is(unicode.Regional_Indicator, r) }
