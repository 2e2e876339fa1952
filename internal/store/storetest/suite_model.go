package storetest

import (
	"bytes"
	"errors"
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/coordigent/coordigent/internal/store"
)

// model is the contract of a back end, written in the plainest way.
type model struct {
	commits  uint64
	records  map[string]store.Record
	members  map[string]map[string]bool
	versions map[string]uint64
}

func (m *model) commit(batch *store.Batch) error {
	if slices.ContainsFunc(batch.Records, func(c store.Check) bool { return m.records[c.Name].Version != c.Version }) ||
		slices.ContainsFunc(batch.Indexes, func(c store.Check) bool { return m.page(c.Name, store.Span{}).Version != c.Version }) {
		return store.ErrConflict
	}
	if len(batch.Writes) > 0 {
		m.commits++
	}
	for n, w := range batch.Writes {
		switch w.Op {
		case store.OpPut:
			m.records[w.Name] = store.Record{Value: w.Value, Version: m.commits}
		case store.OpDelete:
			delete(m.records, w.Name)
		case store.OpAdd:
			m.touch(w.Name)[string(w.Value)] = true
		case store.OpRemove:
			delete(m.touch(w.Name), string(w.Value))
		case store.OpAppend:
			m.touch(w.Name)[store.Position(m.commits, n)+string(w.Value)] = true
		}
	}
	return nil
}

func (m *model) touch(index string) map[string]bool {
	if m.members[index] == nil {
		m.members[index] = map[string]bool{}
	}
	m.versions[index] = m.commits
	return m.members[index]
}

func (m *model) page(index string, span store.Span) store.Page {
	all := slices.Sorted(maps.Keys(m.members[index]))
	if len(all) == 0 {
		return store.Page{}
	}
	if span.Reverse {
		slices.Reverse(all)
	}
	page := store.Page{Total: len(all), Version: m.versions[index]}
	for _, member := range all {
		past := span.After == "" || span.Reverse && member < span.After || !span.Reverse && member > span.After
		if past && strings.HasPrefix(member, span.Prefix) && (span.Limit == 0 || len(page.Members) < span.Limit) {
			page.Members = append(page.Members, member)
		}
	}
	return page
}

// Few names and letters, so that operations meet.
var (
	anyName   = rapid.SampledFrom([]string{"a", "a/b", "é"})
	anyLetter = rapid.RuneFrom([]rune("0a(é\U0010FFFF"))
	anyOp     = rapid.SampledFrom([]store.Op{store.OpAdd, store.OpPut, store.OpRemove, store.OpDelete, store.OpAppend})
)

func anyText(atLeast int) *rapid.Generator[string] { return rapid.StringOfN(anyLetter, atLeast, 2, -1) }

// drawBatch makes a batch whose checks mostly pass.
func (m *model) drawBatch(t *rapid.T) *store.Batch {
	checks := func(version func(name string) uint64) (checks []store.Check) {
		for _, name := range rapid.SliceOfN(anyName, 0, 2).Draw(t, "checked") {
			checks = append(checks, store.Check{Name: name, Version: version(name)})
			if rapid.IntRange(0, 9).Draw(t, "stale") == 9 {
				checks[len(checks)-1].Version = rapid.Uint64Range(0, m.commits).Draw(t, "version")
			}
		}
		return checks
	}
	batch := &store.Batch{
		Records: checks(func(name string) uint64 { return m.records[name].Version }),
		Indexes: checks(func(name string) uint64 { return m.page(name, store.Span{}).Version }),
	}
	for range rapid.IntRange(0, 6).Draw(t, "writes") {
		batch.Writes = append(batch.Writes, write(anyOp.Draw(t, "op"), anyName.Draw(t, "name"), anyText(1).Draw(t, "value")))
	}
	return batch
}

// matchesModel runs the same cases each time; -rapid.seed picks others.
func matchesModel(outer *testing.T, open Opener) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			outer.Fatal(err)
		}
	}
	rapid.Check(outer, func(t *rapid.T) {
		b := open(outer)
		defer b.Close()
		m := &model{records: map[string]store.Record{}, members: map[string]map[string]bool{}, versions: map[string]uint64{}}
		t.Repeat(map[string]func(*rapid.T){
			"commit": func(t *rapid.T) {
				batch := m.drawBatch(t)
				if got, want := b.Commit(t.Context(), batch), m.commit(batch); !errors.Is(got, want) {
					t.Fatalf("commit: got %v, want %v", got, want)
				}
			},
			"get": func(t *rapid.T) {
				keys := rapid.SliceOfN(anyName, 0, 4).Draw(t, "keys")
				got, err := b.Get(t.Context(), keys)
				same := func(r store.Record, key string) bool {
					return r.Version == m.records[key].Version && bytes.Equal(r.Value, m.records[key].Value)
				}
				if err != nil || !slices.EqualFunc(got, keys, same) {
					t.Fatalf("get %q: got %v, %v from %v", keys, got, err, m.records)
				}
			},
			"range": func(t *rapid.T) {
				index := anyName.Draw(t, "index")
				span := store.Span{
					Prefix: anyText(0).Draw(t, "prefix"), After: anyText(0).Draw(t, "after"),
					Reverse: rapid.Bool().Draw(t, "reverse"), Limit: rapid.IntRange(0, 3).Draw(t, "limit"),
				}
				for _, span := range []store.Span{span, {After: span.After, Reverse: span.Reverse}} {
					got, err := b.Range(t.Context(), index, span)
					if want := m.page(index, span); err != nil || !samePage(got, want) {
						t.Fatalf("range %+v: got %+v, %v, want %+v", span, got, err, want)
					}
				}
			},
		})
	})
}
