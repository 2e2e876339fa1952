package store

import "sync"

// Watcher signals changes to some records and indexes.
//
// A signal is a hint. Start watching, then read; read again on each signal;
// and keep a slow timer behind it, since a back end may miss a change made by
// another process.
type Watcher struct {
	// C receives after one or more changes. It is nil from WatchFunc.
	C <-chan struct{}

	signal func()
	hub    *hub
	names  []string
}

// Watch starts watching the named records and indexes. Call Stop when done.
func (s *Store) Watch(names ...string) *Watcher {
	changed := make(chan struct{}, 1)
	w := s.WatchFunc(func() {
		select {
		case changed <- struct{}{}:
		default:
		}
	}, names...)
	w.C = changed
	return w
}

// WatchFunc is Watch for a caller that sleeps on something other than a channel.
// signal must return at once.
func (s *Store) WatchFunc(signal func(), names ...string) *Watcher {
	w := &Watcher{signal: signal, hub: &s.hub, names: names}
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	if s.hub.watchers == nil {
		s.hub.watchers = map[string]map[*Watcher]struct{}{}
	}
	for _, name := range names {
		if s.hub.watchers[name] == nil {
			s.hub.watchers[name] = map[*Watcher]struct{}{}
		}
		s.hub.watchers[name][w] = struct{}{}
	}
	return w
}

// Stop ends the watch.
func (w *Watcher) Stop() {
	w.hub.mu.Lock()
	defer w.hub.mu.Unlock()
	for _, name := range w.names {
		delete(w.hub.watchers[name], w)
		if len(w.hub.watchers[name]) == 0 {
			delete(w.hub.watchers, name)
		}
	}
}

type hub struct {
	mu       sync.RWMutex
	watchers map[string]map[*Watcher]struct{}
}

// notify signals the watchers of names, or every watcher if names is nil, and reports
// whether there were any.
func (h *hub) notify(names []string) (woken bool) {
	h.mu.RLock()
	defer h.mu.RUnlock()
	if names == nil {
		for _, watchers := range h.watchers {
			woken = wake(watchers) || woken
		}
	}
	for _, name := range names {
		woken = wake(h.watchers[name]) || woken
	}
	return woken
}

func wake(watchers map[*Watcher]struct{}) bool {
	for w := range watchers {
		w.signal()
	}
	return len(watchers) > 0
}
