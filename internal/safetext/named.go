package safetext

import (
	"path"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/lazyre"
)

// quotes matches any run of quotes, escaped or not, as nested shell strings and
// JSON within JSON leave them.
const quotes = `(?:\\*["'])*`

var (
	// The groups are the name, what divides it from the value, and its quotes.
	namePattern = lazyre.New(`(?i)([\w.-]*(?:pass(?:word|wd|phrase)?|pwd|secret|token|key(?:_base)?|credentials?|auth(?:orization)?|cookie))` +
		`(=|` + quotes + `(?:[ \t]*:[ \t]*|[ \t]+:?=[ \t]+)|[ \t]+)(` + quotes + `)`)
	secretName = lazyre.New(`(?i)(?:pass(?:word|wd|phrase)|secret|token|authorization|cookie|(?:^|[_.-]|ssh|db)pass|[_.-]pwd|[_.-]auth|credentials?|` +
		`(?:api|access|secret|private|signing|encryption|master|license|account|auth|app)[_.-]?key(?:_base)?)$|^(?-i:[Pp]wd)$`)
	authScheme = lazyre.New(`^(?i:bearer|basic|token|bot|apikey|api-key|key|oauth|negotiate|ntlm)[ \t]+`)

	optionPattern = lazyre.New(`[ \t](-[pa]|-[a-zA-Z]{0,4}[uU]|--(?:proxy-)?user=?)([ \t]*)` + quotes)
	userPattern   = lazyre.New(`^[\w.@+-]*:` + quotes)
	portPattern   = lazyre.New(`^[\d.]+:[\d:]+$`)
)

// namedValues finds the values of assignments, long options, headers and JSON
// or YAML pairs whose names say that they are secret.
func namedValues(s string) []span {
	var found []span
	scanned := 0
	for _, m := range namePattern().FindAllStringSubmatchIndex(s, -1) {
		before, name, divider := s[:m[0]], s[m[2]:m[3]], s[m[4]:m[5]]
		if m[0] < scanned || !secretName().MatchString(name) ||
			strings.HasSuffix(before, "${") || strings.HasSuffix(before, "/") {
			continue
		}
		p := pair{before: before, name: name, divider: divider, quoted: m[7] > m[6]}
		start := m[1]
		if strings.HasSuffix(strings.ToLower(name), "authorization") {
			scheme := authScheme().FindString(s[start:min(len(s), start+32)])
			// After NAME=Bearer, the next word would be a command.
			if p.scheme = scheme != "" && (divider != "=" || p.quoted); p.scheme {
				start += len(scheme)
			}
		}
		if !p.linked() {
			continue
		}
		value, ok := valueAt(s, start)
		scanned = value.end
		if ok && p.holdsSecret(s[value.start:value.end], s[value.end:]) {
			found = append(found, value)
		}
	}
	return found
}

// pair is a secret's name and its surroundings, up to where its value starts.
type pair struct {
	before, name, divider string
	quoted                bool // a quote stands before the value
	scheme                bool // and so does a word such as "Bearer"
}

func (p pair) option() bool { return strings.HasPrefix(p.name, "--") }

// linked reports whether the next word is the name's value. In "the token is"
// and "token:latest" it is not.
func (p pair) linked() bool {
	switch {
	case strings.TrimSpace(p.divider) == "":
		return (p.option() && !strings.HasPrefix(p.name, "--no-")) || strings.EqualFold(p.name, "aws_secret_access_key")
	case p.divider == ":":
		return p.quoted || p.scheme || strings.HasPrefix(strings.ToLower(p.name), "x-")
	}
	return true
}

func (p pair) holdsSecret(value, after string) bool {
	if strings.EqualFold(value, p.name) || oneOf(strings.ToLower(value), "true false null nil none") {
		return false
	}
	if !p.scheme && !strings.ContainsAny(p.divider, " \t") {
		return true
	}
	// The value is a word of its own, so it could be an operand or a command.
	inString := strings.HasSuffix(p.before, ` "`) || strings.HasSuffix(p.before, ` '`)
	if words := commandBefore(p.before); (!inString && takesAsOperand(words)) ||
		(p.name == "--password" && runs(words, promptsForPassword)) {
		return generated(value)
	}
	if p.quoted || !plainWord(value) {
		return true
	}
	if oneOf(strings.ToLower(value), ordinaryWords) {
		return false
	}
	return p.option() || p.scheme || (startsLine(p.before) && endsLine(after))
}

const (
	ordinaryWords = "a an and are as auth authentication argument bool expired flag for header here if in instead " +
		"invalid is missing not of ok on option optional or parameter required scheme see set str string that the " +
		"to token unknown unset valid value was when which with yes no"
	// These run or destroy their operands, whatever the word before looks like.
	operandTakers = "env exec sudo doas su flock xargs nice nohup time timeout watch ssh chroot strace " +
		"sh bash rm mv cp shred kill"
	// For these, --password takes no value: the next word is a database.
	promptsForPassword = "psql pg_dump pg_restore dropdb dropuser createdb " + mysqlClients
	mysqlClients       = "mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlpump mysqlsh mariadb mariadb-dump mariadb-admin"
)

// shortOptions finds passwords after options whose meaning depends on the
// program, such as mysql's -p and curl's -u.
func shortOptions(s string) []span {
	var found []span
	for _, m := range optionPattern().FindAllStringSubmatchIndex(s, -1) {
		option, attached, start := s[m[2]:m[3]], m[4] == m[5], m[1]
		var wanted bool
		switch option {
		case "-p":
			words := commandBefore(s[:m[0]])
			wanted = (attached && runs(words, mysqlClients) && !runs(words, "find")) ||
				(len(words) > 0 && path.Base(words[len(words)-1]) == "sshpass") ||
				(runs(words, "docker podman helm az oc") && runs(words, "login") && !runs(words, "run exec")) ||
				runs(words, "mongo mongosh mongodump mongorestore") && !runs(words, "docker podman")
		case "-a":
			wanted = runs(commandBefore(s[:m[0]]), "redis-cli valkey-cli")
		default:
			user := userPattern().FindString(s[start:min(len(s), start+256)])
			wanted = user != "" && strings.Contains(s[max(0, m[0]-4*lookBack):m[0]], "curl") &&
				!runs(commandBefore(s[:m[0]]), "docker podman")
			start += len(user)
		}
		if !wanted {
			continue
		}
		if value, ok := valueAt(s, start); ok && !portPattern().MatchString(s[value.start:value.end]) {
			found = append(found, value)
		}
	}
	return found
}

// lookBack bounds the context of a secret, which keeps Mask linear.
const lookBack = 512

// commandBefore returns the words of the simple command that before ends in.
func commandBefore(before string) []string {
	before = strings.ReplaceAll(before[max(0, len(before)-lookBack):], "\\\n", " ")
	before = before[strings.LastIndexAny(before, ";|&\n")+1:]
	return strings.FieldsFunc(before, func(r rune) bool { return strings.ContainsRune(" \t\"'`(", r) })
}

func runs(words []string, programs string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return oneOf(path.Base(word), programs) })
}

// takesAsOperand reports whether a secret's name after these words may be a
// decoy, as in "env -u --password reboot".
func takesAsOperand(words []string) bool {
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1:]
	return runs(last, operandTakers) || runs(words, "rm") || (last[0][0] == '-' && runs(words, operandTakers))
}

func oneOf(word, list string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}

func startsLine(before string) bool {
	before = strings.TrimRight(before, " \t-")
	return before == "" || (strings.HasSuffix(before, "\n") && !strings.HasSuffix(before, "\\\n"))
}

func endsLine(after string) bool {
	after = strings.TrimLeft(after, " \t\r")
	return after == "" || after[0] == '\n' || after[0] == '#'
}
