package boltstore

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"github.com/coordigent/coordigent/internal/store"
)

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
			key := memberKey(write.Name, string(write.Value))
			found, _ := t.indexes.Cursor().Seek(key)
			err = t.setMember(commit, write.Name, key, bytes.Equal(found, key), write.Op == store.OpAdd)
		case store.OpAppend: // its position is new, so it cannot be there
			err = t.setMember(commit, write.Name, memberKey(write.Name, store.Position(commit, n)+string(write.Value)), false, true)
		default:
			err = fmt.Errorf("unknown kind of write %q", write.Op)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t tables) setMember(commit uint64, index string, key []byte, was, is bool) (err error) {
	h := head{commit, t.index(index).total}
	switch {
	case is && !was:
		h.total++
		err = t.indexes.Put(key, nil)
	case was && !is:
		h.total--
		err = t.indexes.Delete(key)
	}
	if h.total == 0 {
		h = head{}
	}
	t.heads[index] = h
	return err
}

// storeHeads goes in order, which spares bbolt from shifting a page's keys for each.
func (t tables) storeHeads() (err error) {
	for _, name := range slices.Sorted(maps.Keys(t.heads)) {
		if h := t.heads[name]; h.total == 0 {
			err = t.indexes.Delete(memberKey(name, headMember))
		} else {
			err = t.indexes.Put(memberKey(name, headMember), binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(make([]byte, 0, 2*numberLen), h.version), h.total))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
