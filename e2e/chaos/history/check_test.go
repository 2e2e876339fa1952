package history

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

var (
	byAlice = Outcome{Approved, "alice", "api"}
	byBob   = Outcome{Denied, "bob", "slack"}
	pending = Outcome{Status: Pending}
)

// The places of the operations in sound's request.
const (
	intruder = iota
	earlySpend
	denial
	approval
	waiter
	winner
	loser
)

// sound is a run that kept every promise: alice beat bob, and one spender won.
func sound() (*History, *Request) {
	r := &Request{
		ID: "r1", Approvers: []string{"alice", "bob"}, Chats: []string{"slack:bob"},
		Ops: []Op{
			{Kind: Decide, Call: 1, Return: 2, Want: Outcome{Approved, "eve", "api"}, Result: "approval_not_found"},
			{Kind: Spend, Call: 1, Return: 2, Attempt: "a", Result: "not_approved"},
			{Kind: Decide, Call: 3, Want: byBob, Kept: true, Result: Unknown},
			{Kind: Decide, Call: 4, Return: 6, Want: byAlice, Result: OK, Seen: byAlice},
			{Kind: Read, Call: 1, Return: 7, Result: OK, Seen: byAlice},
			{Kind: Spend, Call: 8, Return: 11, Attempt: "a", Result: OK, Seen: byAlice},
			{Kind: Spend, Call: 8, Return: 10, Attempt: "b", Result: "grant_spent"},
		},
		Final: byAlice, Spent: true, Notices: 1, Audit: []Outcome{pending, byAlice}, AuditSpends: 1,
		Cards: []Card{{Chat: "slack:bob", Request: "r1", Shows: byAlice}},
	}
	texts := func() []string { return []string{"1", "2", "3"} }
	return &History{Requests: []*Request{r}, Streams: []*Stream{{Name: "api-0", Sent: texts(), Received: texts(), Stored: texts()}}}, r
}

// endAs makes all of the final state agree on an outcome, with nothing spent.
func (r *Request) endAs(o Outcome, ops ...Op) {
	r.Ops, r.Final, r.Cards[0].Shows, r.Audit, r.Spent, r.AuditSpends = ops, o, o, []Outcome{pending, o}, false, 0
}

func TestCheck(t *testing.T) {
	byEve, expired := Outcome{Approved, "eve", "api"}, Outcome{Status: Expired}
	vote := func(by string) Op {
		return Op{Kind: Decide, Want: Outcome{Approved, by, "telegram"}, Kept: true, Result: Unknown}
	}
	duplicate := func(r *Request, shows, tapped Outcome) {
		r.Cards = append(r.Cards, Card{"slack:bob", "r1", shows, tapped})
	}
	for name, c := range map[string]struct {
		change func(*History, *Request)
		want   []Breach
	}{
		"nothing wrong":            {func(*History, *Request) {}, nil},
		"a chat answer wins":       {func(_ *History, r *Request) { r.endAs(byBob, r.Ops[denial]) }, nil},
		"a duplicate, once tapped": {func(_ *History, r *Request) { duplicate(r, pending, byAlice) }, nil},
		"a spender asks again": {func(_ *History, r *Request) {
			r.Ops = append(r.Ops, Op{Kind: Spend, Call: 12, Return: 13, Attempt: "a", Result: OK, Seen: byAlice})
		}, nil},
		"withdrawn before its card": {func(_ *History, r *Request) {
			withdrawn := Outcome{Status: Cancelled}
			r.endAs(withdrawn, Op{Kind: Withdraw, Want: withdrawn, Result: OK, Seen: withdrawn})
			r.Cards = nil
		}, nil},
		"refused after the deadline": {func(_ *History, r *Request) {
			r.Deadline = 5
			r.endAs(expired, Op{Kind: Decide, Call: 4, Return: 6, Want: byAlice, Result: "already_ended"}, Op{Kind: Read, Call: 7, Return: 8, Result: OK, Seen: pending})
		}, nil},
		"two people agree": {func(_ *History, r *Request) {
			r.Joint, r.Ops[denial].Want.Status = true, Approved
		}, nil},
		"one of two has voted": {func(_ *History, r *Request) { r.Joint = true; r.endAs(pending, vote("bob")); r.Audit = r.Audit[:1] }, nil},

		"a vote is dropped": {func(_ *History, r *Request) {
			r.Joint = true
			r.endAs(pending, vote("alice"), vote("bob"))
			r.Audit = r.Audit[:1]
		}, []Breach{Lost}},
		"one person counts twice": {func(_ *History, r *Request) { r.Joint, r.Ops[denial] = true, vote("alice") }, []Breach{WrongPerson, NotLinearizable}},
		"a decision is replaced":  {func(_ *History, r *Request) { r.endAs(byBob, r.Ops[denial], r.Ops[approval]) }, []Breach{Lost, NotLinearizable}},
		"chat showed another outcome": {func(_ *History, r *Request) {
			r.Ops = append(r.Ops, Op{Kind: Read, Return: 5, Result: OK, Seen: Outcome{Status: Denied}})
		}, []Breach{Lost, NotLinearizable}},
		"a typed reply is dropped": {func(_ *History, r *Request) { r.endAs(pending, r.Ops[denial]); r.Audit = r.Audit[:1] }, []Breach{Lost}},
		"a request is gone":        {func(_ *History, r *Request) { r.endAs(Outcome{}); r.Audit = r.Audit[:1] }, []Breach{Lost, NotLinearizable}},
		"two spenders win":         {func(_ *History, r *Request) { r.Ops[loser].Result, r.Ops[loser].Seen = OK, byAlice }, []Breach{SpentTwice, NotLinearizable}},
		"no spender wins":          {func(_ *History, r *Request) { r.Ops[winner].Result = "grant_spent" }, []Breach{BadGrant, NotLinearizable}},
		"a spend is forgotten":     {func(_ *History, r *Request) { r.Spent, r.AuditSpends = false, 0 }, []Breach{BadGrant}},
		"granted before approval":  {func(_ *History, r *Request) { r.Ops[earlySpend].Result, r.Ops[earlySpend].Seen = OK, pending }, []Breach{NotLinearizable}},
		"a stale read":             {func(_ *History, r *Request) { r.Ops[waiter].Call, r.Ops[waiter].Seen = 7, pending }, []Breach{NotLinearizable}},
		"expired early": {func(_ *History, r *Request) {
			r.Deadline = 9
			r.endAs(expired, Op{Kind: Read, Return: 8, Result: OK, Seen: expired})
		}, []Breach{NotLinearizable}},
		"an intruder decides": {func(_ *History, r *Request) {
			r.endAs(byEve, Op{Kind: Decide, Want: byEve, Result: Unknown})
		}, []Breach{WrongPerson, NotLinearizable}},
		"an approver is misquoted": {func(_ *History, r *Request) {
			r.endAs(Outcome{Approved, "bob", "slack"}, r.Ops[intruder], r.Ops[denial])
		}, []Breach{WrongPerson, NotLinearizable}},

		"a message is lost":        {func(h *History, _ *Request) { h.Streams[0].Stored = []string{"1", "3"} }, []Breach{BadMessage}},
		"a message is doubled":     {func(h *History, _ *Request) { h.Streams[0].Stored = []string{"1", "2", "2", "3"} }, []Breach{BadMessage}},
		"a message is made up":     {func(h *History, _ *Request) { h.Streams[0].Stored = []string{"1", "2", "3", "4"} }, []Breach{BadMessage}},
		"a message overtakes":      {func(h *History, _ *Request) { h.Streams[0].Received = []string{"2", "1", "3"} }, []Breach{BadMessage}},
		"the agent is not told":    {func(_ *History, r *Request) { r.Notices = 0 }, []Breach{BadMessage}},
		"no card":                  {func(_ *History, r *Request) { r.Cards = nil }, []Breach{UntrueCard}},
		"the only card is pending": {func(_ *History, r *Request) { r.Cards = nil; duplicate(r, pending, byAlice) }, []Breach{UntrueCard}},
		"a duplicate stays":        {func(_ *History, r *Request) { duplicate(r, pending, pending) }, []Breach{UntrueCard}},
		"a duplicate lies":         {func(_ *History, r *Request) { duplicate(r, byBob, byAlice) }, []Breach{UntrueCard}},
		"a card of no request":     {func(_ *History, r *Request) { duplicate(r, byAlice, byAlice); r.Cards[1].Request = "r0" }, []Breach{UntrueCard}},
		"two outcomes are audited": {func(_ *History, r *Request) { r.Audit = append(r.Audit, byAlice) }, []Breach{BadAudit}},
		"no spend is audited":      {func(_ *History, r *Request) { r.AuditSpends = 0 }, []Breach{BadAudit}},
		"the chain is broken":      {func(h *History, _ *Request) { h.AuditError = "entry 7 is missing" }, []Breach{BadAudit}},
		"a request is made twice":  {func(h *History, _ *Request) { h.Unasked = []string{"r2"} }, []Breach{OtherTrouble}},
		"a gateway crashes":        {func(h *History, _ *Request) { h.Trouble = []string{"gateway-1 ended"} }, []Breach{OtherTrouble}},
	} {
		t.Run(name, func(t *testing.T) {
			h, r := sound()
			c.change(h, r)
			found := Check(h)
			if slices.Sort(c.want); !slices.Equal(slices.Sorted(maps.Keys(found)), c.want) {
				t.Errorf("found %q, want %q", found, c.want)
			}
		})
	}
}

func TestReportCountsDuplicatesAndBreaches(t *testing.T) {
	h, r := sound()
	r.Cards, r.Notices = append(r.Cards, Card{"slack:bob", "r1", pending, byAlice}), 2
	report := Report(h, Check(h))
	for _, want := range []string{
		" 1 approved api", " 1 decide, with no right to", " 3 messages", " 1 duplicates on slack", " 1 duplicates stayed pending",
		" 0 " + string(Lost), " 1 " + string(BadMessage), "r1 has 2 messages",
	} {
		if !strings.Contains(report, want) {
			t.Errorf("the report lacks %q:\n%s", want, report)
		}
	}
}
