package boltstore

import (
	"bytes"
	"encoding/binary"
	"fmt"

	bolt "go.etcd.io/bbolt"

	"github.com/coordigent/coordigent/internal/store"
)

// The buckets of the file. Numbers are 8 bytes, big-endian.
var (
	metaBucket   = []byte("coordigent") // formatKey → decimal; its sequence counts commits
	recordBucket = []byte("records")    // key → version, value
	indexBucket  = []byte("indexes")    // index → version, number of members
	memberBucket = []byte("members")    // index, NUL, member → nothing

	formatKey = []byte("format")
)

const numberLen = 8

// tables is the store as one bbolt transaction sees it.
type tables struct {
	meta, records, indexes, members *bolt.Bucket
}

func tablesOf(tx *bolt.Tx) tables {
	return tables{tx.Bucket(metaBucket), tx.Bucket(recordBucket), tx.Bucket(indexBucket), tx.Bucket(memberBucket)}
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

func (t tables) index(name string) (version, total uint64) {
	data := t.indexes.Get([]byte(name))
	if data == nil {
		return 0, 0
	}
	return binary.BigEndian.Uint64(data), binary.BigEndian.Uint64(data[numberLen:])
}

// holds reports whether all the checks of a batch pass.
func (t tables) holds(batch *store.Batch) bool {
	for _, check := range batch.Records {
		if t.record(check.Name).Version != check.Version {
			return false
		}
	}
	for _, check := range batch.Indexes {
		if version, _ := t.index(check.Name); version != check.Version {
			return false
		}
	}
	return true
}

// apply makes writes as the next commit.
func (t tables) apply(writes []store.Write) error {
	commit, err := t.meta.NextSequence()
	if err != nil {
		return err
	}
	for n, write := range writes {
		switch write.Op {
		case store.OpPut:
			data := binary.BigEndian.AppendUint64(make([]byte, 0, numberLen+len(write.Value)), commit)
			err = t.records.Put([]byte(write.Name), append(data, write.Value...))
		case store.OpDelete:
			err = t.records.Delete([]byte(write.Name))
		case store.OpAdd, store.OpRemove:
			err = t.setMember(commit, write.Name, string(write.Value), write.Op == store.OpAdd)
		case store.OpAppend:
			err = t.setMember(commit, write.Name, store.Position(commit, n)+string(write.Value), true)
		default:
			err = fmt.Errorf("unknown kind of write %q", write.Op)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t tables) setMember(commit uint64, index, member string, present bool) error {
	key := memberKey(index, member)
	found, _ := t.members.Cursor().Seek(key)
	_, total := t.index(index)
	var err error
	switch was := bytes.Equal(found, key); {
	case present && !was:
		total++
		err = t.members.Put(key, nil)
	case was && !present:
		total--
		err = t.members.Delete(key)
	}
	if err != nil {
		return err
	}
	if total == 0 {
		return t.indexes.Delete([]byte(index))
	}
	return t.indexes.Put([]byte(index), binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, commit), total))
}
