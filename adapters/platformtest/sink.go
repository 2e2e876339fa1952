package platformtest

import (
	"context"
	"slices"
	"sync"

	"github.com/coordigent/coordigent/adapters"
)

// Sink is an [adapters.Sink] that records what it hears, repeats included. The
// zero value is ready. Set its fields before the platform listens.
type Sink struct {
	// OnEvent, if set, sees each event first. One that it fails is not recorded.
	OnEvent func(adapters.Event) (adapters.Content, error)
	// OnLive, if set, runs at each call of Live.
	OnLive func()
	// Open is the answer of OpenThreads.
	Open []adapters.OpenThread

	mu     sync.Mutex
	events []adapters.Event
	downs  []adapters.Finding
	live   bool
}

// Handle implements [adapters.Sink].
func (s *Sink) Handle(_ context.Context, event adapters.Event) (answer adapters.Content, err error) {
	if s.OnEvent != nil {
		if answer, err = s.OnEvent(event); err != nil {
			return adapters.Content{}, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.events = append(s.events, event)
	return answer, nil
}

// OpenThreads implements [adapters.Sink].
func (s *Sink) OpenThreads(context.Context) ([]adapters.OpenThread, error) { return s.Open, nil }

// Live implements [adapters.Sink].
func (s *Sink) Live() {
	if s.OnLive != nil {
		s.OnLive()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.live = true
}

// Down implements [adapters.Sink].
func (s *Sink) Down(why adapters.Finding) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.live, s.downs = false, append(s.downs, why)
}

// IsLive reports whether Live was called since the last Down.
func (s *Sink) IsLive() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.live
}

// Events returns the events handled so far.
func (s *Sink) Events() []adapters.Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.events)
}

// Downs returns the reasons given to Down so far.
func (s *Sink) Downs() []adapters.Finding {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.downs)
}
