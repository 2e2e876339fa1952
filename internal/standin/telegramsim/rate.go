package telegramsim

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/coordigent/coordigent/internal/standin"
)

// Telegram's rates. A call may come a little early, since one that was sent on
// time can follow one that was delayed.
const (
	chatGap     = time.Second
	chatJitter  = 600 * time.Millisecond
	groupLimit  = 20
	groupSpan   = time.Minute - chatJitter
	allLimit    = 30
	overallSpan = 750 * time.Millisecond
)

type chatRate struct {
	due       time.Time // when the next call is on time; early calls add up
	notBefore time.Time // as told by the last 429
	shown     window
}

// window holds the times of recent calls, in order.
type window []time.Time

// wait returns how long it is until fewer than limit calls lie within span.
func (w *window) wait(now time.Time, limit int, span time.Duration) time.Duration {
	*w = slices.DeleteFunc(*w, func(t time.Time) bool { return now.Sub(t) >= span })
	if len(*w) < limit {
		return 0
	}
	return (*w)[0].Add(span).Sub(now)
}

// admit finds the chat of a call that shows something there, and meets it with
// any injected fault or exceeded rate. Only spend makes the call count.
func (s *Server) admit(call *call, class standin.Call) (*chat, *refusal) {
	c, refused := s.reach(call)
	if refused != nil {
		return nil, refused
	}
	now := time.Now()
	wait := max(c.rate.notBefore.Sub(now), c.rate.due.Sub(now.Add(chatJitter)), s.bot.shown.wait(now, allLimit, overallSpan/s.speedup))
	if inGroup := c.rate.shown.wait(now, groupLimit, groupSpan/s.speedup); !c.private() {
		wait = max(wait, inGroup)
	}
	if wait > 0 {
		refused = c.tooMany(now, wait)
		refused.violation = true
		return nil, refused
	}
	switch call.fault = s.Take(class, formatID(c.ID)); {
	case call.fault.ServerError:
		return nil, errBadGateway
	case call.fault.RetryAfter > 0:
		return nil, c.tooMany(now, call.fault.RetryAfter)
	}
	return c, nil
}

func (s *Server) spend(c *chat) {
	now := time.Now()
	if c.rate.due.Before(now) {
		c.rate.due = now
	}
	c.rate.due = c.rate.due.Add(chatGap / s.speedup)
	c.rate.shown = append(c.rate.shown, now)
	s.bot.shown = append(s.bot.shown, now)
}

// tooMany closes the chat for wait, which Telegram states in whole seconds.
func (c *chat) tooMany(now time.Time, wait time.Duration) *refusal {
	c.rate.notBefore = now.Add(wait)
	seconds := int((wait + time.Second - 1) / time.Second)
	return &refusal{
		Code:        http.StatusTooManyRequests,
		Description: fmt.Sprintf("Too Many Requests: retry after %d", seconds),
		Parameters:  &responseParameters{RetryAfter: seconds},
	}
}
