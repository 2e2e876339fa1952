package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
)

// Format is the version of what this build stores. A back end writes it into
// an empty store and refuses to open a newer one.
const Format = 1

// Errors that every back end reports alike.
var (
	// ErrConflict means that something a batch read has changed since.
	ErrConflict = errors.New("store: conflicting write")
	// ErrUnavailable means that the storage could not be reached or written.
	// A commit that fails with it may still have been applied.
	ErrUnavailable = errors.New("the store is unavailable")
	// ErrNewerFormat means that a newer release wrote the store.
	ErrNewerFormat = errors.New("the store was written by a newer release")
)

// A Backend keeps records and ordered indexes, and knows nothing of what they
// mean. Its methods are safe for concurrent use.
//
// Commits are numbered from 1 in the order they apply. The version of a record
// or an index is the number of the last commit that wrote to it; an absent
// record and an empty index have version 0. Records and indexes have separate
// name spaces.
type Backend interface {
	// Get returns one Record for each key, in order, as they were at one moment.
	Get(ctx context.Context, keys []string) ([]Record, error)
	// Range returns part of an index. The version is no newer than the members.
	Range(ctx context.Context, index string, span Span) (Page, error)
	// Commit applies all of a batch durably, at most once, or none of it. It
	// returns ErrConflict if a check fails. A batch with no writes only checks.
	Commit(ctx context.Context, batch *Batch) error
	// Watch reports the names of the records and indexes that other processes
	// write, until Close. It is a hint and may miss some; after a gap it calls
	// changed with nil, meaning that anything may have changed. Call it once.
	Watch(changed func(names []string))
	// Dump emits writes that, applied in order to an empty store, make it what this
	// one was at one moment during the call. It returns a number that no commit up
	// to then exceeds. Commits go on meanwhile, but emit must be quick and make none.
	Dump(ctx context.Context, emit func(Write) error) (commit uint64, err error)
	// Advance has later commits numbered above commit, so that what is appended to
	// a log follows what a dump has brought.
	Advance(ctx context.Context, commit uint64) error
	// Close releases the storage once commits under way have finished.
	Close() error
}

// Record is a stored value. Version 0 means that there is none.
type Record struct {
	Value   []byte
	Version uint64
}

// Span selects members of an index, which sort bytewise.
type Span struct {
	Prefix  string // only members that start with this
	After   string // only members past this one, in the direction of travel
	Reverse bool   // from the last to the first
	Limit   int    // at most this many; 0 means all
}

// Page is the answer to a Range.
type Page struct {
	Members []string
	Total   int // members in the whole index, whatever the span
	Version uint64
}

// Batch is one atomic change. Names and members are UTF-8 with no NUL, not
// empty, and together at most MaxNameBytes long.
type Batch struct {
	Records []Check // records that must still have these versions
	Indexes []Check // indexes that must still have these versions
	Writes  []Write // applied in order
}

// MaxNameBytes bounds a record's key, or an index's name plus one member.
const MaxNameBytes = 4096

// Check is a version that a transaction saw.
type Check struct {
	Name    string
	Version uint64
	// Value, unless empty, is what a record must also hold. It is for one that was read
	// long ago: storage that has lost commits since gives out their versions again.
	Value []byte
}

// Holds reports whether a record is still the one that was seen.
func (c Check) Holds(record Record) bool {
	return record.Version == c.Version && (len(c.Value) == 0 || bytes.Equal(record.Value, c.Value))
}

// Op is a kind of Write.
type Op byte

// The kinds of Write.
const (
	OpPut    Op = 'P' // set record Name to Value
	OpDelete Op = 'D' // remove record Name, if present
	OpAdd    Op = '+' // add member Value to index Name, if absent
	OpRemove Op = '-' // remove member Value from index Name, if present
	OpAppend Op = 'A' // add member Position(commit, n)+Value to index Name, for Writes[n]
)

// Write is one change within a Batch.
type Write struct {
	Op    Op
	Name  string
	Value []byte
}

// PositionLen is the length of the position that starts an appended member.
const PositionLen = 20

// MaxWrites is the most writes in one batch: a position has room for no more.
const MaxWrites = 1 << 24

// Position places write n of a commit among all writes ever made.
func Position(commit uint64, n int) string { return fmt.Sprintf("%014x%06x", commit, n) }
