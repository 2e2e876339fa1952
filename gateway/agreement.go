package gateway

import (
	"slices"
	"strconv"
	"strings"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/names"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/policy"
)

// parseAgreement reads the settings about who is asked, where, and how often.
func (s Settings) parseAgreement(p *parsed, connections []adapters.Connection, wrong *mistakes) {
	c := &p.approvals
	c.EscalateTo, c.MaxPending = items(s.EscalateTo), s.MaxPending
	wrong.unless(s.MaxPending > 0, "COORD_MAX_PENDING must be at least 1")
	var err error
	c.RemindEvery, err = policy.ParseInterval(s.RemindEvery)
	wrong.add("COORD_REMIND_EVERY", err)
	c.EscalateAfter, err = policy.ParseInterval(s.EscalateAfter)
	wrong.add("COORD_ESCALATE_AFTER", err)

	c.Groups = namedLists(wrong, "COORD_GROUPS", "sre=alice+bob,dba=carol", s.Groups, people.CheckName, func(member string) (string, bool) {
		name, err := people.CheckName(member)
		return name, err == nil
	})
	for _, person := range p.roster {
		wrong.unless(c.Groups[person.Name] == nil, "COORD_GROUPS: %s is a person's name; give the group another", person.Name)
	}
	parseChat := func(text string) (approvals.Chat, bool) { return s.parseChat(text, connections) }
	c.Channels = namedLists(wrong, "COORD_CHANNELS", "ops=slack:C0123+telegram:-1001234, with each chat's id and a bot on its platform", s.Channels, names.Namespace, parseChat)
}

// parseChat takes any id on a connected platform whose form of ids it does not know.
func (s Settings) parseChat(text string, connections []adapters.Connection) (approvals.Chat, bool) {
	platform, id, _ := strings.Cut(text, ":")
	chat := approvals.Chat{Platform: strings.ToLower(strings.TrimSpace(platform)), ID: strings.TrimSpace(id)}
	switch chat.Platform {
	case people.Telegram:
		_, err := strconv.ParseInt(chat.ID, 10, 64)
		return chat, err == nil && s.TelegramToken != ""
	case people.Slack:
		return chat, chat.ID != "" && strings.Trim(chat.ID, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == "" && s.SlackBotToken != ""
	}
	return chat, chat.ID != "" && slices.ContainsFunc(connections, func(c adapters.Connection) bool { return c.Platform.Name() == chat.Platform })
}

// namedLists reads a setting of the form "a=x+y,b=z".
func namedLists[T comparable](wrong *mistakes, setting, example, text string, name func(string) (string, error), item func(string) (T, bool)) map[string][]T {
	lists := map[string][]T{}
	for entry := range strings.SplitSeq(text, ",") {
		if strings.TrimSpace(entry) == "" {
			continue
		}
		typed, list, _ := strings.Cut(entry, "=")
		key, err := name(typed)
		wrong.unless(err != nil || lists[key] == nil, "%s: %s is listed twice", setting, key)
		valid := err == nil
		for field := range strings.SplitSeq(list, "+") {
			value, ok := item(field)
			if valid = valid && ok; valid && !slices.Contains(lists[key], value) {
				lists[key] = append(lists[key], value)
			}
		}
		wrong.unless(valid, "%s: cannot use %.80q; write it as %s", setting, strings.TrimSpace(entry), example)
	}
	return lists
}
