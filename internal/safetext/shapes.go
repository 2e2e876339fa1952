package safetext

import (
	"regexp"
	"strings"

	"github.com/coordigent/coordigent/internal/lazyre"
)

// tokenPattern has one group for each shape. What stands outside the group
// stays visible, and tells the reader what kind of secret was there.
var tokenPattern = lazyre.New(`(?:\b|\\[nrt])(?:` + strings.Join([]string{
	`gh[pousr]_([A-Za-z0-9]{20,})`,
	`github_pat_(\w{20,})`,
	`glpat-([\w-]{20,})`,
	`(?:xox[a-z]|xapp)-(\d[A-Za-z0-9-]{8,})`,
	`hooks\.slack\.com/(?:services|commands|actions)/\w+/\w+/(\w{16,})`,
	`(?:bot)?\d{5,16}:([\w-]{34,})`, // Telegram
	`A[KS]IA([A-Z0-9]{16})\b`,
	`AIza([\w-]{35})`,
	`sk-(?:ant|proj|svcacct|admin)-([\w-]{20,})`,
	`sk-([A-Za-z0-9]{20,})`,
	`(?:[sr]k_(?:live|test)|whsec)_([A-Za-z0-9]{16,})`,
	`(?:npm|hf)_([A-Za-z0-9]{30,})`,
	`pypi-(AgE[\w-]{30,})`,
	`coord_([A-Za-z2-7]{26,})`,
	`[Bb]earer ([\w~+-]{20}[\w.~+/-]*=*)`,
}, "|") + `)`)

// jwtPattern stands apart because it can fail late. Among the others, it would
// read to the end of a long word again for each token inside that word.
var jwtPattern = lazyre.New(`(?:\b|\\[nrt])eyJ([\w-]{8,}\.[\w-]{2,}\.[\w-]*)`)

// tokens finds the secrets that can be told by their own form.
func tokens(s string, shapes *regexp.Regexp) []span {
	var found []span
	for _, m := range shapes.FindAllStringSubmatchIndex(s, -1) {
		for g := 2; g < len(m); g += 2 {
			if m[g] >= 0 && !variableAt(s, m[0]) && !strings.Contains(s[m[g]:m[g+1]], "../") {
				found = append(found, span{m[g], m[g+1]})
			}
		}
	}
	return found
}

// variableAt reports whether a shell would expand the name that starts at s[i].
func variableAt(s string, i int) bool {
	return strings.HasSuffix(s[:i], "$") || strings.HasSuffix(s[:i], "${")
}

// A password holds none of the characters at which some client would take the
// host to have ended, so a mask cannot make one host pass for another.
var urlPattern = lazyre.New(`://[^\s/:?#"'\\]*:([^\s/?#,"'\\]+)@|\w:([^\s/:,"'\\]+)@(?:tcp|unix)\(`)

func urlPasswords(s string) []span {
	var found []span
	for _, m := range urlPattern().FindAllStringSubmatchIndex(s, -1) {
		start, end := max(m[2], m[4]), max(m[3], m[5])
		if n := strings.IndexFunc(s[start:end], func(r rune) bool { return !inert(r) && r != '*' }); n >= 0 {
			end = start + n
		}
		found = append(found, span{start, end})
	}
	return found
}

var (
	keyStart = lazyre.New(`-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----`)
	keyPiece = lazyre.New(`\\+[rn]|-----END|[A-Za-z0-9+/]+=*`)
)

// privateKeys finds the lines of key blocks, whether their breaks are real or
// escaped. Anyone can type a block's first and last line, so what lies between
// them is masked only where it looks like a key.
func privateKeys(s string) []span {
	var found []span
	starts := keyStart().FindAllStringIndex(s, -1)
	for i, start := range starts {
		from, to := start[1], len(s)
		if i+1 < len(starts) {
			to = starts[i+1][0]
		}
		afterLine := false
		for _, m := range keyPiece().FindAllStringIndex(s[from:to], -1) {
			at := span{from + m[0], from + m[1]}
			piece := s[at.start:at.end]
			if piece == "-----END" {
				break
			}
			if piece[0] == '\\' {
				continue
			}
			full := base64Line(piece)
			if (full || (afterLine && base64Tail(piece))) && !variableAt(s, at.start) {
				found = append(found, at)
			}
			afterLine = full
		}
	}
	return found
}

// base64Line reports whether s looks like 30 or more random bytes in base64,
// which a path padded with slashes does not.
func base64Line(s string) bool {
	return len(s) >= 40 && mixedCase(s) && strings.Count(s, "/") <= len(s)/8 && !strings.ContainsAny(s, "._-")
}

// base64Tail reports whether s looks like the short last line of a key.
func base64Tail(s string) bool {
	return strings.HasSuffix(s, "=") || (mixedCase(s) && !strings.Contains(s, "/"))
}
