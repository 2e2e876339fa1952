package boltstore

import (
	"encoding/binary"

	bolt "go.etcd.io/bbolt"

	"github.com/coordigent/coordigent/internal/store"
)

// The buckets of the file. Numbers are 8 bytes, big-endian.
var (
	metaBucket   = []byte("coordigent") // formatKey → decimal; its sequence counts commits
	recordBucket = []byte("records")    // key → version, value
	indexBucket  = []byte("indexes")    // index, NUL, member → nothing; then its head

	buckets = [][]byte{metaBucket, indexBucket, recordBucket} // in the file's order

	formatKey = []byte("format")
)

const numberLen = 8

// tables is the store as one bbolt transaction sees it.
type tables struct {
	meta, records, indexes *bolt.Bucket

	// heads are those that have changed. The batches of a group write to many of the
	// same indexes, so each is stored once, by storeHeads.
	heads map[string]head
}

func tablesOf(tx *bolt.Tx) tables {
	return tables{tx.Bucket(metaBucket), tx.Bucket(recordBucket), tx.Bucket(indexBucket), nil}
}

func memberKey(index, member string) []byte { return []byte(index + "\x00" + member) }

// record's value is valid only until the transaction ends.
func (t tables) record(key string) store.Record {
	data := t.records.Get([]byte(key))
	if data == nil {
		return store.Record{}
	}
	return store.Record{Version: binary.BigEndian.Uint64(data), Value: data[numberLen:]}
}

// head is what is kept of an index beside its members.
type head struct{ version, total uint64 }

// headMember is where an index keeps its head. It sorts just after the last member, so
// an append changes one page of the file and not two.
const headMember = "\xff"

func (t tables) index(name string) head {
	if h, ok := t.heads[name]; ok {
		return h
	}
	data := t.indexes.Get(memberKey(name, headMember))
	if data == nil {
		return head{}
	}
	return head{binary.BigEndian.Uint64(data), binary.BigEndian.Uint64(data[numberLen:])}
}

// holds reports whether all the checks of a batch pass.
func (t tables) holds(batch *store.Batch) bool {
	for _, check := range batch.Records {
		if !check.Holds(t.record(check.Name)) {
			return false
		}
	}
	for _, check := range batch.Indexes {
		if t.index(check.Name).version != check.Version {
			return false
		}
	}
	return true
}
