package policy

import (
	"strings"

	"github.com/coordigent/coordigent/internal/policy/shellscan"
)

// truth is whether a condition holds. It is maybe where that depends on a word
// that only running the line would tell. "And" is min, and "or" is max.
type truth int

const (
	no truth = iota
	maybe
	yes
)

// matchWord matches text against alternatives divided by "|", in which "*"
// stands for any characters.
func matchWord(pattern, text string) truth {
	result := no
	for glob := range strings.SplitSeq(pattern, "|") {
		if matchGlob(glob, text) {
			return yes
		}
		if couldMatch(glob, text) {
			result = maybe
		}
	}
	return result
}

func matchGlob(glob, text string) bool {
	head, glob, wild := strings.Cut(glob, "*")
	text, ok := strings.CutPrefix(text, head)
	if !ok || !wild {
		return ok && text == ""
	}
	for {
		part, rest, more := strings.Cut(glob, "*")
		if !more {
			return strings.HasSuffix(text, part)
		}
		if _, text, ok = strings.Cut(text, part); !ok {
			return false
		}
		glob = rest
	}
}

// couldMatch reports whether text has unknown parts, and its known ends agree
// with glob.
func couldMatch(glob, text string) bool {
	if !strings.Contains(text, shellscan.Unknown) {
		return false
	}
	start, end := ends(text, shellscan.Unknown)
	if !strings.Contains(glob, "*") {
		return strings.HasPrefix(glob, start) && strings.HasSuffix(glob, end)
	}
	first, last := ends(glob, "*")
	return (strings.HasPrefix(first, start) || strings.HasPrefix(start, first) && first != "") &&
		(strings.HasSuffix(last, end) || strings.HasSuffix(end, last))
}

func ends(text, gap string) (start, end string) {
	start, _, _ = strings.Cut(text, gap)
	return start, text[strings.LastIndex(text, gap)+len(gap):]
}
