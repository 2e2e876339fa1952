package relay

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/coordigent/coordigent/internal/audit"
	"github.com/coordigent/coordigent/internal/events"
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
	Source string `json:"source"`
	Target string `json:"target"`
	Allow  bool   `json:"allow"`
	// AskOnly, in place of Allow, lets questions through and nothing else.
	AskOnly bool      `json:"ask_only,omitempty"`
	SetBy   string    `json:"set_by"`
	SetAt   time.Time `json:"set_at"`

	priority int // of a built-in rule
	meaning  string
}

// Action is "allow", "ask" or "deny".
func (r Rule) Action() string {
	switch {
	case r.Allow:
		return "allow"
	case r.AskOnly:
		return "ask"
	}
	return "deny"
}

// Priority ranks the rule.
func (r Rule) Priority() int { return cmp.Or(r.priority, explicitPriority) }

// BuiltIn reports whether the rule is one that nobody set.
func (r Rule) BuiltIn() bool { return r.meaning != "" }

// Note says what a built-in rule means, or who set an explicit one.
func (r Rule) Note() string { return cmp.Or(r.meaning, "set by "+r.SetBy) }

const (
	rules    = store.Table[string, Rule]("access")
	allRules = store.Index("access-rules")
)

func ruleKey(source, target string) string { return source + " " + target }

// SetRule stores a rule in place of any for the same two namespaces.
func SetRule(tx *store.Tx, caller people.Caller, rule Rule) (Rule, error) {
	if err := caller.RequireAdmin("change access rules"); err != nil {
		return Rule{}, err
	}
	rule.SetBy, rule.SetAt = caller.Person.Name, tx.Now()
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
	events.Publish(tx, events.MeshChanged, "")
	caller.Audit(tx, audit.Entry{Kind: "access.changed", Detail: map[string]string{"from": rule.Source, "to": rule.Target, "action": rule.Action()}})
	return rule, nil
}

// Rules lists what MayWrite follows, highest priority first.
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

// ruled reports whether rules bind between two parties. People belong to no
// namespace.
func ruled(from, to Party) bool {
	return from.Kind == AgentParty && to.Kind == AgentParty && from.Namespace != to.Namespace
}

// MayWrite refuses a message that no rule allows.
func MayWrite(tx *store.Tx, from, to Party) error {
	if !ruled(from, to) {
		return nil
	}
	if opens(closestRules(tx, from, to)) {
		return nil
	}
	return fault.New(fault.Forbidden, "access_denied",
		"%s may not write to %s: no rule lets namespace %s reach %s. The admin can add one with `coord access allow %[3]s %[4]s`",
		from, to, from.Namespace, to.Namespace)
}

// checkAsk is MayWrite for a question. That is only a read, so whoever may wake
// the agent needs no rule, and an explicit rule lets others ask. A person belongs
// to no namespace, so only a rule from AnyNamespace can be theirs.
func checkAsk(tx *store.Tx, from Party, agent Agent) error {
	to := agent.Party()
	found := closestRules(tx, from, to)
	switch {
	case opensToQuestions(found):
		return nil
	case !ruled(from, to):
		return RequireWaker(tx, from, agent)
	case len(found) == 0 && mayWake(tx, from, to):
		return nil
	}
	return fault.New(fault.Forbidden, "access_denied",
		"%s may not ask %s: namespace %s is closed to %s. The admin can open it to questions with `coord access allow --ask-only %[4]s %[3]s`",
		from, to, to.Namespace, from.Namespace)
}

// opens reports whether the closest rules let a message through.
func opens(closest []Rule) bool {
	return len(closest) > 0 && !slices.ContainsFunc(closest, func(r Rule) bool { return !r.Allow })
}

func opensToQuestions(closest []Rule) bool {
	return len(closest) > 0 && !slices.ContainsFunc(closest, func(r Rule) bool { return !r.Allow && !r.AskOnly })
}

// closestRules returns the most specific rules that match. If two of those
// disagree, the stricter holds.
func closestRules(tx *store.Tx, from, to Party) []Rule {
	for _, keys := range [][]string{
		{ruleKey(from.Namespace, to.Namespace)},
		{ruleKey(from.Namespace, AnyNamespace), ruleKey(AnyNamespace, to.Namespace)},
		{ruleKey(AnyNamespace, AnyNamespace)},
	} {
		if found := rules.All(tx, keys); len(found) > 0 {
			return found
		}
	}
	return nil
}
