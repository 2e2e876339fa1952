package relay

import (
	"slices"
	"strings"

	"github.com/coordigent/coordigent/internal/store"
)

// Namespace is one that has live agents.
type Namespace struct {
	Name   string
	Agents int
}

// Namespaces lists namespaces by name.
func Namespaces(tx *store.Tx, page Page) List[Namespace] {
	var list List[Namespace]
	for name := page.Cursor; ; {
		span := store.Span{Limit: 1}
		if name != "" {
			span.After = name + "/~" // past its last agent
		}
		first := directory.Peek(tx, span).Members
		switch {
		case len(first) == 0:
			return list
		case len(list.Items) == page.Limit:
			list.Next = name
			return list
		}
		name, _, _ = strings.Cut(first[0], "/")
		list.Items = append(list.Items, Namespace{name, liveIn.Of(name).Peek(tx, store.Span{Limit: 1}).Total})
	}
}

// Links returns what the access rules come to among some namespaces: a rule for each
// way in which one may write to another, or ask it.
func Links(tx *store.Tx, among []Namespace) (links []Rule) {
	var keys []string
	all := append(slices.Clone(among), Namespace{Name: AnyNamespace})
	for _, from := range all {
		for _, to := range all {
			keys = append(keys, rules.Key(ruleKey(from.Name, to.Name)))
		}
	}
	tx.Prefetch(keys...)
	for _, from := range among {
		for _, to := range among {
			found := closestRules(tx, Party{Namespace: from.Name}, Party{Namespace: to.Name})
			if from != to && opensToQuestions(found) {
				links = append(links, Rule{Source: from.Name, Target: to.Name, Allow: opens(found), AskOnly: !opens(found)})
			}
		}
	}
	return links
}
