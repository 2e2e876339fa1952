package store

import (
	"encoding/json"
	"fmt"

	fastjson "github.com/segmentio/encoding/json"
)

// Table is a set of records of one type, stored as JSON. Its value is the
// prefix of their keys.
//
// A transaction decodes a record at each Get, so that no two callers share one.
// That is most of its work, hence the faster decoder.
type Table[K ~string, V any] string

// Key is the name of a record, for [Store.Watch] and [Tx.Prefetch].
func (t Table[K, V]) Key(id K) string { return string(t) + "/" + string(id) }

// Get returns a record, as this transaction's own writes have left it.
func (t Table[K, V]) Get(tx *Tx, id K) (value V, ok bool) {
	data, ok := tx.get(t.Key(id))
	if !ok {
		return value, false
	}
	if err := fastjson.Unmarshal(data, &value); err != nil {
		tx.fail(fmt.Errorf("store: record %s is damaged: %w", t.Key(id), err))
		return value, false
	}
	return value, true
}

// Has reports whether a record exists.
func (t Table[K, V]) Has(tx *Tx, id K) bool {
	_, ok := tx.get(t.Key(id))
	return ok
}

// All returns the records of the given ids that exist, in order.
func (t Table[K, V]) All(tx *Tx, ids []string) []V {
	keys := make([]string, len(ids))
	for i, id := range ids {
		keys[i] = t.Key(K(id))
	}
	tx.Prefetch(keys...)
	values := make([]V, 0, len(ids))
	for _, id := range ids {
		if value, ok := t.Get(tx, K(id)); ok {
			values = append(values, value)
		}
	}
	return values
}

// Version is the number of the commit that last wrote a record, or 0. It tells
// which of two records is newer without trusting a clock. It does not reflect
// this transaction's own writes.
func (t Table[K, V]) Version(tx *Tx, id K) uint64 {
	tx.Prefetch(t.Key(id))
	return tx.read[t.Key(id)].Version
}

// Put stores a record. Without an earlier read, it conflicts with nothing.
func (t Table[K, V]) Put(tx *Tx, id K, value V) {
	data, err := json.Marshal(value)
	tx.fail(err)
	tx.setRecord(OpPut, t.Key(id), data)
}

// Delete removes a record.
func (t Table[K, V]) Delete(tx *Tx, id K) { tx.Delete(t.Key(id)) }

// Delete removes the record with the given key, whatever its table.
func (tx *Tx) Delete(key string) { tx.setRecord(OpDelete, key, nil) }
