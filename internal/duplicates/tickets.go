package duplicates

import (
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/lazyre"
)

var (
	keyed    = lazyre.New(`\b([A-Z][A-Z0-9]{1,9})-(\d{1,7})(?:$|[^\w.]|\.(?:\s|$)|_)`)
	numbered = lazyre.New(`(?i)(?:^|[^\w&])(?:#|(?:issue|ticket|bug|pr|gh)[ -]#?)(\d{1,7})\b|\S+/(?:issues|pull|merge_requests)/(\d{1,7})\b`)
	// In a branch, a key is often in lower case, and a number stands alone.
	inBranch = lazyre.New(`(?i)(?:^|/)(?:([a-z]{2,10})-)?(\d{1,7})(?:$|[-_]([a-z]))`)
)

const (
	// lookAlikes are written like a tracker's key, and are not.
	lookAlikes = " aes arm base bip ccitt cp crc cwe ecma eip erc es fips gpt h http ieee ipv iso jep jsr llama md ms pbkdf pep pkcs rfc rs rsa" +
		" sha soc ssl tls ucs usb utc utf wcag win x "
	// notKeys come before a number in a branch's name.
	notKeys = " agent dev fix hotfix patch release scratch session sprint task temp test tmp v work worktree wt "
	// numberers come before the number of an issue.
	numberers = " issue issues ticket bug pr gh "
	// counted come before a "#" that is no issue's.
	counted = " attempt case color colour item option part phase question round rule stage step test try "
)

func listed(list, word string) bool {
	return word != "" && strings.Contains(list, " "+strings.ToLower(word)+" ")
}

// takeTickets returns the tickets that a task line names, such as PAY-142 and
// #318, and the rest of the line.
func takeTickets(line string) (tickets []string, rest string) {
	for _, m := range slices.Backward(numbered().FindAllStringSubmatchIndex(line, -1)) {
		number := line[max(m[2], m[4]):max(m[3], m[5])]
		if strings.HasSuffix(line[:m[1]], "#"+number) && !isIssue(line[:m[1]-len(number)-1], number) {
			continue
		}
		tickets, line = append(tickets, "#"+number), line[:m[0]]+" "+line[m[1]:]
	}
	for _, m := range slices.Backward(keyed().FindAllStringSubmatchIndex(line, -1)) {
		// CVE-2026-1234 is one name, and its first number is only a year.
		if key := line[m[2]:m[3]]; !listed(lookAlikes, key) && key != "CVE" {
			tickets, line = append(tickets, line[m[2]:m[5]]), line[:m[2]]+" "+line[m[5]:]
		}
	}
	return tickets, line
}

// isIssue tells the number after a "#" from a grey, and from a place in a list.
func isIssue(before, number string) bool {
	words := strings.Fields(before)
	last := strings.Join(words[max(0, len(words)-1):], "")
	grey := len(number) == 3 && strings.Count(number, number[:1]) == 3 || len(number) == 6
	return listed(numberers+"fix fixes close closes resolve resolves ", last) || !grey && !listed(counted, last)
}

// branchTickets returns the tickets in a branch's name. Some are in doubt: "pay-142"
// counts beside PAY-142, but two branches "node-20" may be anything.
func branchTickets(branch string) (sure, doubtful []string) {
	for _, m := range keyed().FindAllStringSubmatch(branch, -1) {
		if !listed(lookAlikes, m[1]) {
			sure = append(sure, m[1]+"-"+m[2])
		}
	}
	for _, m := range inBranch().FindAllStringSubmatch(branch, -1) {
		switch key, number, wordFollows := m[1], m[2], m[3] != ""; {
		case listed(numberers, key):
			sure = append(sure, "#"+number)
		case key == "" && wordFollows:
			doubtful = append(doubtful, "#"+number)
		case key != "" && !listed(notKeys, key):
			doubtful = append(doubtful, strings.ToUpper(key)+"-"+number)
		}
	}
	return sure, doubtful
}
