package standin

import (
	"fmt"
	"slices"
	"sync"
)

// Faults holds a stand-in's injected faults and the violations it has seen.
// The zero value is ready.
type Faults struct {
	mu         sync.Mutex
	pending    []Fault
	violations []string
}

// Inject implements part of [Server].
func (f *Faults) Inject(fault Fault) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.pending = append(f.pending, fault)
}

// Unmet implements part of [Server].
func (f *Faults) Unmet() (calls int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, p := range f.pending {
		calls += p.Times
	}
	return calls
}

// Take returns the fault that a call should meet, or the zero Fault.
func (f *Faults) Take(call Call, chat string) Fault {
	f.mu.Lock()
	defer f.mu.Unlock()
	for i := range f.pending {
		if p := &f.pending[i]; p.Times > 0 && p.Call == call && (p.Chat == "" || p.Chat == chat) {
			p.Times--
			return *p
		}
	}
	return Fault{}
}

// Violate records a call that broke one of the platform's rules.
func (f *Faults) Violate(format string, args ...any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.violations = append(f.violations, fmt.Sprintf(format, args...))
}

// Violations implements part of [Server].
func (f *Faults) Violations() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.violations)
}
