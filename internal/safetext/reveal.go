// Package safetext makes untrusted text safe to show to a person: it reveals
// characters that would mislead the eye or drive a terminal, and masks secrets.
//
// Its results are for display only. Whatever is run, hashed or compared must
// be the original text.
package safetext

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	nonJoiner         = 0x200C
	joiner            = 0x200D
	textPresentation  = 0xFE0E
	emojiPresentation = 0xFE0F
	blackFlag         = 0x1F3F4
	cancelTag         = 0xE007F
)

// Reveal is for text that an approver must read exactly, such as a command.
// Each invisible, control or direction-changing character, and each space
// other than the ASCII one, becomes a mark such as ‹U+202E›, and each byte of
// invalid UTF-8 one such as ‹0xFF›. Newlines and tabs stay.
func Reveal(s string) string {
	return reveal(s, func(_, _ string) int { return 0 })
}

// Prose is Reveal for running text, and makes it safe to print on a terminal.
// It turns CRLF into LF, and spares an invisible character where honest writing
// needs it: within an emoji, in a script that joins its letters or runs from
// right to left, and as a typographic space.
func Prose(s string) string {
	return reveal(strings.ReplaceAll(s, "\r\n", "\n"), needed)
}

// reveal marks the hidden characters of s. At each of them, spare says how many
// bytes from there on are to be left alone.
func reveal(s string, spare func(before, rest string) int) string {
	var out strings.Builder
	copied := 0
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		invalid := r == utf8.RuneError && size == 1
		if !invalid && !hidden(r) {
			i += size
			continue
		}
		if n := spare(s[:i], s[i:]); n > 0 {
			i += n
			continue
		}
		out.WriteString(s[copied:i])
		if invalid {
			fmt.Fprintf(&out, "‹0x%02X›", s[i])
		} else {
			fmt.Fprintf(&out, "‹%U›", r)
		}
		i += size
		copied = i
	}
	if copied == 0 {
		return s
	}
	return out.String() + s[copied:]
}

func hidden(r rune) bool {
	switch {
	case r < utf8.RuneSelf:
		return (r < ' ' && r != '\n' && r != '\t') || r == 0x7F
	case r == 0x2800, r == 0xFFFC, r == 0x1D159: // symbols that are drawn as nothing
		return true
	}
	return !unicode.IsPrint(r) ||
		unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// needed returns the length of the hidden characters at the start of rest that
// honest text has a use for. It looks at the neighbours, because a run of
// joiners, selectors or tags can carry a whole message unseen.
func needed(before, rest string) int {
	r, size := utf8.DecodeRuneInString(rest)
	prev, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(rest[size:])
	var ok bool
	switch {
	case unicode.Is(unicode.Zs, r), pictograph(r): // the latter may be newer than Go's tables
		ok = true
	case r == joiner:
		ok = ((pictograph(prev) || prev == emojiPresentation) && pictograph(next)) || shaped(prev)
	case r == nonJoiner, r == 0x180E:
		ok = shaped(prev)
	case r == 0x200B: // divides words in scripts that are written without spaces
		ok = unicode.In(prev, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
	case r == 0x200E, r == 0x200F, r == 0x061C:
		ok = rightToLeft(prev) || rightToLeft(next)
	case r == textPresentation, r == emojiPresentation:
		ok = pictograph(prev) || next == 0x20E3 || strings.ContainsRune("‼⁉ℹ〰〽", prev)
	case unicode.Is(unicode.Variation_Selector, r):
		ok = !hidden(prev) && unicode.In(prev, unicode.Han, unicode.Mongolian, unicode.Myanmar)
	case unicode.Is(unicode.Prepended_Concatenation_Mark, r):
		ok = true
	case prev == blackFlag:
		return regionTags(rest)
	}
	if ok {
		return size
	}
	return 0
}

func pictograph(r rune) bool {
	if r >= 0x1F000 && r <= 0x1FAFF {
		return true
	}
	return r >= utf8.RuneSelf && r != utf8.RuneError && !hidden(r) && unicode.In(r, unicode.So, unicode.Sm)
}

// shaped reports whether r belongs to a script in which joiners change spelling.
func shaped(r rune) bool {
	arabicVowel := r >= 0x064B && r <= 0x0655
	indic := r >= 0x0900 && r <= 0x0DFF
	return !hidden(r) && (arabicVowel || indic || rightToLeft(r) ||
		unicode.In(r, unicode.Mongolian, unicode.Myanmar, unicode.Khmer, unicode.Tibetan))
}

func rightToLeft(r rune) bool {
	return !hidden(r) && unicode.In(r, unicode.Arabic, unicode.Hebrew, unicode.Syriac, unicode.Thaana, unicode.Nko)
}

// regionTags returns the length of the tags at the start of s that turn a black
// flag into that of a region such as Wales, or 0.
func regionTags(s string) int {
	const tagSize, maxTags = 4, 6
	for i, r := range s {
		letter := r - 0xE0000
		switch {
		case r == cancelTag && i > 0:
			return i + tagSize
		case i >= maxTags*tagSize, letter < 'a', letter > 'z':
			return 0
		}
	}
	return 0
}

// Exact prepares text of which every character matters to an approver.
func Exact(s string) string { return Reveal(Mask(s)) }
