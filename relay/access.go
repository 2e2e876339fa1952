package relay

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/names"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
)

// AnyNamespace stands for every namespace in a Rule.
const AnyNamespace = "*"

// explicitPriority is that of a stored rule. The highest rule that matches decides.
const explicitPriority = 50

// Rule says whether the agents of one namespace may write to those of another.
// It holds in one direction.
type Rule struct {
	Source string    `json:"source"`
	Target string    `json:"target"`
	Allow  bool      `json:"allow"`
	SetBy  string    `json:"set_by"`
	SetAt  time.Time `json:"set_at"`

	priority int // of a built-in rule
	meaning  string
}

// Priority ranks the rule.
func (r Rule) Priority() int { return cmp.Or(r.priority, explicitPriority) }

// Note says what a built-in rule means, or who set an explicit one.
func (r Rule) Note() string { return cmp.Or(r.meaning, "set by "+r.SetBy) }

const (
	rules    = store.Table[string, Rule]("access")
	allRules = store.Index("access-rules")
)

func ruleKey(source, target string) string { return source + " " + target }

// SetRule stores a rule in place of any for the same two namespaces.
func SetRule(tx *store.Tx, caller people.Caller, source, target string, allow bool) (Rule, error) {
	if err := caller.RequireAdmin("change access rules"); err != nil {
		return Rule{}, err
	}
	rule := Rule{Source: source, Target: target, Allow: allow, SetBy: caller.Person.Name, SetAt: tx.Now()}
	for _, side := range []*string{&rule.Source, &rule.Target} {
		if *side = strings.TrimSpace(*side); *side != AnyNamespace {
			var err error
			if *side, err = names.Namespace(*side); err != nil {
				return Rule{}, err
			}
		}
	}
	if rule.Source == rule.Target && rule.Source != AnyNamespace {
		return Rule{}, fault.New(fault.Invalid, "same_namespace", "the agents of %s always reach each other; a rule needs two namespaces", rule.Source)
	}
	rules.Put(tx, ruleKey(rule.Source, rule.Target), rule)
	allRules.Add(tx, ruleKey(rule.Source, rule.Target))
	return rule, nil
}

// Rules lists what checkAccess follows, highest priority first.
func Rules(tx *store.Tx) []Rule {
	return slices.Concat(
		[]Rule{
			{Source: "(system)", Target: AnyNamespace, Allow: true, priority: 200, meaning: "the system agent reaches all"},
			{Source: "(any)", Target: "(same)", Allow: true, priority: 100, meaning: "a namespace reaches itself"},
		},
		rules.All(tx, allRules.Peek(tx, store.Span{}).Members),
		[]Rule{{Source: AnyNamespace, Target: AnyNamespace, priority: 10, meaning: "the rest is denied"}},
	)
}

// checkAccess refuses a message that no rule allows. People belong to no
// namespace, so rules bind only between agents.
func checkAccess(tx *store.Tx, from, to Party) error {
	if from.Kind != AgentParty || to.Kind != AgentParty || from.Namespace == to.Namespace || explicitlyAllowed(tx, from.Namespace, to.Namespace) {
		return nil
	}
	return fault.New(fault.Forbidden, "access_denied",
		"%s may not write to %s: no rule lets namespace %s reach %s. The admin can add one with `coord access allow %[3]s %[4]s`",
		from, to, from.Namespace, to.Namespace)
}

// explicitlyAllowed follows the most specific rules that match. If two of those
// disagree, it denies.
func explicitlyAllowed(tx *store.Tx, source, target string) bool {
	for _, keys := range [][]string{
		{ruleKey(source, target)},
		{ruleKey(source, AnyNamespace), ruleKey(AnyNamespace, target)},
		{ruleKey(AnyNamespace, AnyNamespace)},
	} {
		if found := rules.All(tx, keys); len(found) > 0 {
			return !slices.ContainsFunc(found, func(r Rule) bool { return !r.Allow })
		}
	}
	return false
}
