package store

import "sync"

// The bounds on what is remembered.
const (
	maxRecent      = 2048 // records
	maxRecentBytes = 2048 // of one
	maxRecentRead  = 16   // records read at once; more are a list or a sweep, and seldom read twice
)

// recent holds records that transactions have lately read, so that the next need not
// wait for them. Each is only a guess: a transaction that used one has its version and
// its value checked before anything comes of it.
type recent struct {
	mu      sync.RWMutex
	records map[string]Record
}

func (r *recent) guess(key string) (Record, bool) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	record, ok := r.records[key]
	return record, ok
}

// remember starts afresh when it is full. What is in use is soon read again.
func (r *recent) remember(keys []string, records []Record) {
	if len(keys) > maxRecentRead {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, record := range records {
		if r.records == nil || len(r.records) >= maxRecent {
			r.records = map[string]Record{}
		}
		if len(keys[i])+len(record.Value) <= maxRecentBytes {
			r.records[keys[i]] = record
		}
	}
}

// forget drops the named records, or all if keys is nil.
func (r *recent) forget(keys []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if keys == nil {
		r.records = nil
	}
	for _, key := range keys {
		delete(r.records, key)
	}
}
