package safetext

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const mask = "•••"

// span is the bytes from start up to end of a text.
type span struct{ start, end int }

// Mask replaces secrets of well-known shapes with "•••", in time linear in the
// length of s.
//
// A mask never covers more than a part of one word, and never a character that
// a shell acts on. Quotes earn no trust, since what looks like an opening quote
// may close one. So a passphrase that holds a space, a "$" or a ";" is hidden
// only up to there: showing part of a secret is the lesser fault, next to hiding
// part of a command from the person who approves it.
func Mask(s string) string {
	found := slices.Concat(tokens(s, tokenPattern()), tokens(s, jwtPattern()), privateKeys(s),
		urlPasswords(s), namedValues(s), shortOptions(s))
	if len(found) == 0 {
		return s
	}
	slices.SortFunc(found, func(a, b span) int { return a.start - b.start })

	var out strings.Builder
	done := 0
	for _, secret := range found {
		if secret.start > done {
			out.WriteString(s[done:secret.start])
			done = secret.start
		}
		for done < secret.end {
			r, size := utf8.DecodeRuneInString(s[done:])
			if !inert(r) {
				out.WriteString(s[done : done+size])
			} else if !strings.HasSuffix(out.String(), mask) {
				out.WriteString(mask)
			}
			done += size
		}
	}
	return out.String() + s[done:]
}

// inert reports whether r, inside a word, means nothing to a shell. Nothing
// else is ever masked.
func inert(r rune) bool {
	return strings.ContainsRune("._-+/=@%:~!#^", r) || ((unicode.IsLetter(r) || unicode.IsDigit(r)) && !hidden(r))
}

// valueAt returns the value that starts at s[i], and whether it may be a
// secret. A path, an address, an option or a piece of code says what a command
// does, and is not one.
func valueAt(s string, i int) (span, bool) {
	rest := s[i:]
	n := strings.IndexFunc(rest, func(r rune) bool { return !inert(r) && r != '*' && r != '?' })
	if n < 0 {
		n = len(rest)
	}
	word, whole := rest[:n], span{i, i + n}
	switch {
	case word == "", strings.ContainsAny(word[:1], "-=~*?"), isPath(word),
		strings.HasPrefix(rest[n:], "("), strings.HasPrefix(rest[n:], "["),
		strings.Contains(word, "://"), strings.Contains(word, "../"),
		word[0] == '%' && word[n-1] == '%':
		return whole, false
	}
	if at := strings.LastIndexByte(word, '@'); at >= 0 && strings.ContainsAny(word[at:], "./") {
		word = word[:at] // a host follows
	}
	for _, nextInList := range []string{":/", ":.", ":~"} {
		word, _, _ = strings.Cut(word, nextInList)
	}
	if word = strings.TrimRight(word, ".:?"); word == "" {
		return whole, false
	}
	return span{i, i + len(word)}, true
}

func isPath(word string) bool {
	return strings.HasPrefix(word, "./") || (word[0] == '/' && !base64Line(word))
}

// plainWord reports whether s could be a word of a sentence.
func plainWord(s string) bool {
	s = strings.TrimRight(s, "!")
	for i, r := range s {
		if !unicode.IsLetter(r) && r != '-' && r != '_' {
			return false
		}
		if i > 0 && unicode.IsUpper(r) {
			return false
		}
	}
	return len(s) < 20
}

// generated reports whether s looks more like a machine's secret than like the
// name of a program or a file.
func generated(s string) bool {
	digits := 0
	for _, r := range s {
		if unicode.IsDigit(r) {
			digits++
		}
	}
	return len(s) >= 12 && (digits >= 3 || (digits > 0 && mixedCase(s)))
}

func mixedCase(s string) bool {
	return strings.ContainsFunc(s, unicode.IsUpper) && strings.ContainsFunc(s, unicode.IsLower)
}
