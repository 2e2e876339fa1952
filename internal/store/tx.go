package store

import (
	"context"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

// Tx is one run of a transaction. It is not safe for concurrent use.
//
// Reads return no error. If the storage fails, that read and all later ones
// find nothing, nothing is committed, and Update or View returns the failure
// in place of whatever the function concluded.
type Tx struct {
	ctx     context.Context
	backend Backend
	recent  *recent // nil if it may not guess
	now     time.Time
	err     error

	read      map[string]Record // as first seen
	guessed   map[string]bool   // those that came from recent
	written   map[string]int    // a record's place in writes
	indexes   map[string]uint64 // versions as first seen
	ranges    int               // reads of them
	writes    []Write
	committed []func()
	keep      bool
}

func newTx(ctx context.Context, backend Backend) *Tx {
	return &Tx{
		ctx: ctx, backend: backend, now: time.Now().UTC(),
		read: map[string]Record{}, written: map[string]int{}, indexes: map[string]uint64{},
	}
}

// Now is the time at which this run of the transaction began, in UTC.
func (tx *Tx) Now() time.Time { return tx.now }

// Dirty reports whether the transaction has written anything.
func (tx *Tx) Dirty() bool { return len(tx.writes) > 0 }

// Failed reports whether the storage has failed, so that reads find nothing.
func (tx *Tx) Failed() bool { return tx.err != nil }

// Hint has the commit wake the watchers of name, in every process, and store
// nothing. No record may have that name.
func (tx *Tx) Hint(name string) { tx.Delete(name) }

// KeepOnError has the writes committed even if the function returns an error,
// for a refusal that must itself be recorded.
func (tx *Tx) KeepOnError() { tx.keep = true }

// OnCommit has fn called once the writes are durable. A crash can skip it, so
// it suits logs and metrics but nothing that must happen.
func (tx *Tx) OnCommit(fn func()) { tx.committed = append(tx.committed, fn) }

// Prefetch reads the given records in one trip to the storage, so that later
// reads of them need none.
func (tx *Tx) Prefetch(keys ...string) {
	var missing []string
	for _, key := range keys {
		if _, read := tx.read[key]; !read && !tx.guess(key) && validName(key) {
			missing = append(missing, key)
		}
	}
	if len(missing) == 0 || tx.err != nil {
		return
	}
	records, err := tx.backend.Get(tx.ctx, missing)
	tx.fail(err)
	for i, record := range records {
		tx.read[missing[i]] = record
	}
	if tx.recent != nil {
		tx.recent.remember(missing, records)
	}
}

func (tx *Tx) guess(key string) bool {
	if tx.recent == nil || tx.err != nil {
		return false
	}
	record, ok := tx.recent.guess(key)
	if ok {
		tx.read[key], tx.guessed[key] = record, true
	}
	return ok
}

// verify returns ErrConflict unless the reads of a batch with no writes were all true
// together. Guesses are read again, and not just checked, since only a read makes sure
// that the server has not been replaced.
func (tx *Tx) verify(batch *Batch) error {
	reads := len(batch.Records)
	if len(tx.guessed) > 0 {
		keys := make([]string, reads)
		for i, check := range batch.Records {
			keys[i] = check.Name
		}
		records, err := tx.backend.Get(tx.ctx, keys)
		if err != nil {
			return err
		}
		for i, record := range records {
			if !batch.Records[i].Holds(record) {
				return ErrConflict
			}
		}
		reads = 1
	}
	if reads+tx.ranges <= 1 {
		return nil
	}
	return tx.backend.Commit(tx.ctx, batch)
}

func (tx *Tx) get(key string) ([]byte, bool) {
	if at, ok := tx.written[key]; ok {
		return tx.writes[at].Value, tx.writes[at].Op == OpPut
	}
	tx.Prefetch(key)
	record := tx.read[key]
	return record.Value, record.Version != 0
}

func (tx *Tx) setRecord(op Op, key string, value []byte) {
	if at, ok := tx.written[key]; ok {
		tx.writes[at] = Write{op, key, value}
		return
	}
	tx.checkName(key)
	tx.written[key] = len(tx.writes)
	tx.writes = append(tx.writes, Write{op, key, value})
}

func (tx *Tx) setMember(op Op, index, member string) {
	tx.checkName(index + member)
	tx.writes = append(tx.writes, Write{op, index, []byte(member)})
}

func (tx *Tx) page(index string, span Span, checked bool) Page {
	if tx.err != nil || !validName(index+span.Prefix+span.After) {
		return Page{}
	}
	page, err := tx.backend.Range(tx.ctx, index, span)
	tx.fail(err)
	if _, seen := tx.indexes[index]; checked && !seen {
		tx.indexes[index] = page.Version
	}
	if checked {
		tx.ranges++
	}
	return page
}

func (tx *Tx) fail(err error) {
	if tx.err == nil {
		tx.err = err
	}
}

func (tx *Tx) checkName(name string) {
	if !validName(name) {
		tx.fail(fmt.Errorf("store: cannot write under the name %.80q", name))
	}
}

// validName reports whether a back end can hold name. Nothing is ever stored
// under an invalid one, so a read of it finds nothing.
func validName(name string) bool {
	return name != "" && len(name) <= MaxNameBytes-PositionLen && utf8.ValidString(name) && !strings.ContainsRune(name, 0)
}

func (tx *Tx) batch(withWrites bool) *Batch {
	batch := &Batch{Records: make([]Check, 0, len(tx.read))}
	for key, record := range tx.read {
		check := Check{Name: key, Version: record.Version}
		if tx.guessed[key] {
			check.Value = record.Value
		}
		batch.Records = append(batch.Records, check)
	}
	for index, version := range tx.indexes {
		batch.Indexes = append(batch.Indexes, Check{Name: index, Version: version})
	}
	if withWrites {
		batch.Writes = tx.writes
	}
	return batch
}

// names is never nil, which would tell watchers that everything changed.
func (b *Batch) names() []string {
	names := make([]string, len(b.Writes))
	for i, write := range b.Writes {
		names[i] = write.Name
	}
	return names
}
