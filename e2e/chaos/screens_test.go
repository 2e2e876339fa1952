//go:build chaos

package chaos

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/coordigent/coordigent/e2e/chaos/history"
	"github.com/coordigent/coordigent/internal/standin"
)

var (
	headline = regexp.MustCompile(`^\S+ (Approval needed|Approved|Denied|Expired|Withdrawn): (Change \w+)`)
	cardID   = regexp.MustCompile(`(?m)^Request (\w+) for `)
	decider  = regexp.MustCompile(`(?m)^(?:Approved|Denied) by (?:.* and )?(\w+) (on Slack|on Telegram|with a token)`)

	statuses = map[string]string{
		"Approval needed": history.Pending, "Approved": history.Approved, "Denied": history.Denied,
		"Expired": history.Expired, "Withdrawn": history.Cancelled,
	}
	ways = map[string]string{"on Slack": "slack", "on Telegram": "telegram", "with a token": "api"}
)

// screens is what the people see of each request in their chats, by its title.
type screens struct {
	mu      sync.Mutex
	byTitle map[string]*screen
}

type screen struct {
	cards     []card
	sightings []history.Op  // of each outcome that a card or an answer has shown
	changed   chan struct{} // closed and replaced
}

// card is a copy of a request's card, as it now stands.
type card struct {
	history.Card

	in     account
	posted standin.Message // as it first stood
}

func watchScreens(r *run) *screens {
	s := &screens{byTitle: map[string]*screen{}}
	for _, p := range r.team.platforms() {
		p.Transcript().Observe(func(m standin.Message) { s.see(account{p, m.Chat}, m, history.Op{Kind: history.Read, Return: r.now()}) })
	}
	return s
}

// see reads a post as a person would. It may show any earlier moment.
func (s *screens) see(in account, m standin.Message, look history.Op) {
	head := headline.FindStringSubmatch(m.Text)
	if head == nil || !m.FromBot() {
		return
	}
	look.Result, look.Seen.Status = history.OK, statuses[head[1]]
	if by := decider.FindStringSubmatch(m.Text); by != nil {
		look.Seen.By, look.Seen.Via = by[1], ways[by[2]]
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	on := s.of(strings.Clone(head[2]))
	if look.Seen.Ended() && !slices.ContainsFunc(on.sightings, func(op history.Op) bool { return op.Seen == look.Seen }) {
		on.sightings = append(on.sightings, look)
	}
	if id := cardID.FindStringSubmatch(m.Text); id != nil {
		now := history.Card{Chat: in.String(), Request: id[1], Shows: look.Seen}
		if i := slices.IndexFunc(on.cards, func(c card) bool { return c.in == in && c.posted.ID == m.ID }); i >= 0 {
			on.cards[i].Card = now
		} else {
			on.cards = append(on.cards, card{now, in, m})
		}
	}
	close(on.changed)
	on.changed = make(chan struct{})
}

func (s *screens) of(title string) *screen {
	if s.byTitle[title] == nil {
		s.byTitle[title] = &screen{changed: make(chan struct{})}
	}
	return s.byTitle[title]
}

func (s *screens) snapshot(title string) screen {
	s.mu.Lock()
	defer s.mu.Unlock()
	on := s.of(title)
	return screen{slices.Clone(on.cards), slices.Clone(on.sightings), on.changed}
}

// awaitCard returns the first copy of a request's card in a chat, as it was posted.
func (s *screens) awaitCard(ctx context.Context, t *ticket, in account) (standin.Message, error) {
	for {
		on := s.snapshot(t.title)
		if i := slices.IndexFunc(on.cards, func(c card) bool { return c.in == in && c.Request == t.ID }); i >= 0 {
			return on.cards[i].posted, nil
		}
		select {
		case <-on.changed:
		case <-ctx.Done():
			return standin.Message{}, ctx.Err()
		}
	}
}
