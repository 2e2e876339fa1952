package slacksim

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strconv"
)

// maxPage is Slack's smallest cap on a page, so that callers must follow cursors.
const maxPage = 15

type nextCursor struct {
	Cursor string `json:"next_cursor"`
}

type user struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Profile struct {
		DisplayName string `json:"display_name"`
	} `json:"profile"`
}

func (s *Server) authTest(url.Values) (answer, *refusal) {
	return answer{User: s.users[BotUser], UserID: BotUser, BotID: botID, Team: "Stand-in", TeamID: teamID}, nil
}

func (s *Server) userInfo(args url.Values) (answer, *refusal) {
	name, known := s.users[args.Get("user")]
	if !known {
		return answer{}, refused("user_not_found")
	}
	u := user{ID: args.Get("user"), Name: name}
	u.Profile.DisplayName = name
	return answer{User: u}, nil
}

func (s *Server) openDirect(args url.Values) (answer, *refusal) {
	c := s.channels[args.Get("users")]
	switch {
	case c == nil || !c.direct():
		return answer{}, refused("user_not_found")
	case c.blocked:
		return answer{}, refused("user_disabled")
	}
	return answer{Channel: reference{c.id}}, nil
}

// history lists the top level, newest first.
func (s *Server) history(args url.Values) (answer, *refusal) {
	c, no := s.reach(args.Get("channel"), false)
	if no != nil {
		return answer{}, no
	}
	var found []message
	for _, m := range slices.Backward(c.messages) {
		if (!m.isReply() || m.Subtype == "thread_broadcast") && inRange(m, args) {
			found = append(found, *m)
		}
	}
	return pageOf(found, args)
}

// replies lists a thread, oldest first. The root comes whatever the range.
func (s *Server) replies(args url.Values) (answer, *refusal) {
	c, no := s.reach(args.Get("channel"), false)
	if no != nil {
		return answer{}, no
	}
	root := c.rootOf(args.Get("ts"))
	if root == nil {
		return answer{}, refused("thread_not_found")
	}
	found := []message{*root}
	for _, m := range c.messages {
		if m != root && m.ThreadTS == root.TS && inRange(m, args) {
			found = append(found, *m)
		}
	}
	return pageOf(found, args)
}

// inRange compares as numbers; a float64 tells today's microseconds apart.
func inRange(m *message, args url.Values) bool {
	at, _ := strconv.ParseFloat(m.TS, 64)
	oldest, _ := strconv.ParseFloat(args.Get("oldest"), 64)
	latest, _ := strconv.ParseFloat(args.Get("latest"), 64)
	if at == oldest || at == latest {
		return flag(args, "inclusive")
	}
	return at > oldest && (latest == 0 || at < latest)
}

func flag(args url.Values, name string) bool {
	return args.Get(name) == "1" || args.Get(name) == "true"
}

func pageOf(found []message, args url.Values) (answer, *refusal) {
	if cursor := args.Get("cursor"); cursor != "" {
		ts, _ := base64.StdEncoding.DecodeString(cursor)
		start := slices.IndexFunc(found, func(m message) bool { return m.TS == string(ts) })
		if start < 0 {
			return answer{}, refused("invalid_cursor")
		}
		found = found[start:]
	}
	size := maxPage
	if limit, _ := strconv.Atoi(args.Get("limit")); limit > 0 {
		size = min(size, limit)
	}
	page := answer{Messages: []message{}, HasMore: len(found) > size}
	if page.HasMore {
		page.Next.Cursor = base64.StdEncoding.EncodeToString([]byte(found[size].TS))
		found = found[:size]
	}
	for _, m := range found {
		if !flag(args, "include_all_metadata") {
			m.Metadata = nil
		}
		page.Messages = append(page.Messages, m)
	}
	return page, nil
}
