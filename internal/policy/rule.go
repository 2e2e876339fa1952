package policy

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/coordigent/coordigent/internal/names"
)

// rule is one entry of a policy. Each list that it has must hold a match.
type rule struct {
	line     int
	tools    []string
	commands []commandPattern
	paths    []pathPattern
	texts    []phrase
	env      []string
	action   Action
	needs    Requirement
	stock    bool // it is as the starter has it; known only to a Binding
}

func (r *rule) parse(node *yaml.Node) error {
	r.line = node.Line
	if node.Kind != yaml.MappingNode {
		return errorAt(node, "a rule is a set of keys; write it as: - {command: git push, action: ask}")
	}
	err := eachKey(node, r.set)
	switch {
	case err != nil:
		return err
	case r.action == "":
		return errorAt(node, "the rule has no `action`; add allow, ask or deny")
	case r.paths != nil && r.paths[0].excludes:
		return errorAt(node, `a path with ! takes away from those before it; put one first, such as "/**"`)
	case r.tools != nil && (r.commands != nil || r.texts != nil || r.env != nil) &&
		!slices.ContainsFunc(r.tools, func(tool string) bool { return tool != string(Read) && tool != string(Edit) }):
		return errorAt(node, "`command`, `text` and `env` are about the shell, so this rule matches nothing; remove `tool`")
	}
	return nil
}

func (r *rule) byCommandAlone() bool {
	return r.commands != nil && r.tools == nil && r.paths == nil && r.texts == nil && r.env == nil
}

func (r *rule) set(name string, key, value *yaml.Node) (err error) {
	switch name {
	case "tool":
		r.tools, err = list(name, value, func(text string) (string, error) { return parseName(strings.ToLower(text)) })
	case "command":
		r.commands, err = list(name, value, parseCommand)
	case "path":
		r.paths, err = list(name, value, parsePath)
	case "text":
		r.texts, err = list(name, value, parsePhrase)
	case "env":
		r.env, err = list(name, value, parseName)
	case "approvers":
		r.needs.Approvers, err = parsePeople(name, value)
	case "escalate_to":
		r.needs.EscalateTo, err = parsePeople(name, value)
	case "action", "quorum", "not_owner", "expires", "remind_every", "escalate_after", "channel", "reason":
		var text string
		if text, err = scalar(name, value); err != nil {
			return err
		}
		if err = r.setScalar(name, text); err != nil {
			return errorAt(value, "%v", err)
		}
	default:
		return errorAt(key, "unknown key %.40q; a rule takes tool, command, path, text, env, action, approvers, quorum, not_owner, "+
			"expires, remind_every, escalate_after, escalate_to, channel and reason", key.Value)
	}
	return err
}

func (r *rule) setScalar(name, text string) (err error) {
	switch name {
	case "action":
		if r.action = Action(strings.ToLower(text)); r.action != Allow && r.action != Ask && r.action != Deny {
			return errors.New("unknown action " + strconv.Quote(cut(text, 40)) + "; write allow, ask or deny")
		}
	case "quorum":
		if r.needs.Quorum, err = strconv.Atoi(text); err != nil || r.needs.Quorum < 1 {
			return errors.New("`quorum` must be a whole number from 1; write how many people must approve")
		}
	case "not_owner":
		text = strings.ToLower(text)
		if r.needs.NotOwner = text == "true" || text == "yes"; !r.needs.NotOwner && text != "false" && text != "no" {
			return errors.New("`not_owner` must be true or false")
		}
	case "remind_every":
		if r.needs.RemindEvery, err = ParseInterval(text); err != nil {
			return fmt.Errorf("for `remind_every`, %w", err)
		}
	case "escalate_after":
		if r.needs.EscalateAfter, err = ParseInterval(text); err != nil {
			return fmt.Errorf("for `escalate_after`, %w", err)
		}
	case "channel":
		if r.needs.Channel, err = names.Namespace(strings.TrimPrefix(text, "#")); err != nil {
			return errors.New("`channel` takes a name, not a chat's id; give the chat a name in the gateway's COORD_CHANNELS")
		}
	case "expires":
		if r.needs.Expires, err = ParseInterval(text); err != nil || r.needs.Expires < time.Second {
			return errors.New("`expires` must be a length of time with its unit; write it as 30m, 4h or 2d")
		}
	case "reason":
		r.needs.Reason = cut(text, 300)
	}
	return nil
}

func parseName(text string) (string, error) {
	if strings.ContainsAny(text, " ,()$") {
		return "", errors.New("expected one bare name; write several as a list: [a, b]")
	}
	return text, nil
}

func parsePeople(key string, node *yaml.Node) ([]string, error) {
	entries, err := list(key, node, func(text string) (string, error) { return text, nil })
	if err != nil {
		return nil, err
	}
	names := approverSet(strings.Join(entries, ","))
	if len(names) == 0 || len(names) > maxListItems {
		return nil, errorAt(node, "`%s` names %d people; name from 1 to %d", key, len(names), maxListItems)
	}
	return names, nil
}

// approverSet spells a comma-separated list so that equal sets are equal slices.
func approverSet(text string) []string {
	var names []string
	for name := range strings.SplitSeq(strings.ToLower(text), ",") {
		if name = strings.TrimPrefix(strings.TrimSpace(name), "@"); name != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// cut returns text as one line of about limit bytes at most.
func cut(text string, limit int) string {
	if text = strings.Join(strings.Fields(text), " "); len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return text
}
