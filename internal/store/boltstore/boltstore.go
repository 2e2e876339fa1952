// Package boltstore keeps a store in one local file, so that a gateway needs
// nothing installed. Only one process can have the file open.
package boltstore

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/coordigent/coordigent/internal/store"
)

// lockTimeout lets a gateway that is just exiting release the file.
const lockTimeout = 500 * time.Millisecond

// ErrInUse means that another process has the file open.
var ErrInUse = errors.New("another gateway is using")

var errNotAStore = errors.New("not a store")

// Backend is a [store.Backend] on bbolt.
type Backend struct {
	db *bolt.DB

	queue   chan *request // unbuffered: the writer answers whatever it receives
	closing chan struct{}
	stop    sync.Once
	writer  sync.WaitGroup

	// bbolt shows a transaction to readers just before its last sync.
	syncing sync.RWMutex // held by the writer until that sync returns
	synced  atomic.Int64 // id of the last transaction known to be on disk
}

var _ store.Backend = (*Backend)(nil)

// Open opens the store at path, creating the file and its folder if need be.
func Open(path string) (*Backend, error) {
	db, err := openFile(path)
	switch {
	case err == nil:
	case errors.Is(err, store.ErrNewerFormat):
		return nil, err
	case errors.Is(err, bolterrors.ErrTimeout):
		return nil, fmt.Errorf("%w %s; stop it or set another COORD_HOME", ErrInUse, path)
	case errors.Is(err, errNotAStore):
		return nil, fmt.Errorf("%s is damaged or is %w; restore it from a backup, move it away or set another COORD_HOME", path, err)
	default:
		return nil, fmt.Errorf("cannot open the store %s: %w; make it writable or set another COORD_HOME", path, err)
	}
	b := &Backend{db: db, queue: make(chan *request), closing: make(chan struct{})}
	b.writer.Go(b.writeLoop)
	return b, nil
}

// Watch does nothing, since no other process can write to the file.
func (b *Backend) Watch(func(names []string)) {}

// Close implements [store.Backend]. It may be called more than once.
func (b *Backend) Close() error {
	b.stop.Do(func() { close(b.closing) })
	b.writer.Wait()
	return b.db.Close()
}

func openFile(path string) (db *bolt.DB, err error) {
	// bbolt can answer a damaged file with a panic or a memory fault.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			db, err = nil, fmt.Errorf("%w (%v)", errNotAStore, cause)
		}
	}()

	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	db, err = bolt.Open(path, 0o600, &bolt.Options{Timeout: lockTimeout, FreelistType: bolt.FreelistMapType})
	if err != nil {
		if fromSystem(err) {
			return nil, err
		}
		return nil, fmt.Errorf("%w (%w)", errNotAStore, err)
	}
	if err := prepare(db); err != nil {
		_ = db.Close()
		return nil, err
	}
	return db, nil
}

// fromSystem tells a failure to reach a file from a complaint about its
// content, for which bbolt has no one error.
func fromSystem(err error) bool {
	var errno syscall.Errno
	return errors.Is(err, bolterrors.ErrTimeout) || errors.As(err, &errno)
}

// prepare lays out an empty file, and checks the format of any other.
func prepare(db *bolt.DB) error {
	file, err := os.Stat(db.Path())
	if err != nil {
		return err
	}
	empty := false
	err = db.View(func(tx *bolt.Tx) error {
		if tx.Size() > file.Size() {
			return fmt.Errorf("%w (it is cut short)", errNotAStore)
		}
		if first, _ := tx.Cursor().First(); first == nil {
			empty = true
			return nil
		}
		return checkFormat(tx)
	})
	if err != nil || !empty {
		return err
	}
	err = db.Update(func(tx *bolt.Tx) error {
		for _, name := range buckets {
			if _, err := tx.CreateBucket(name); err != nil {
				return err
			}
		}
		return tx.Bucket(metaBucket).Put(formatKey, []byte(strconv.Itoa(store.Format)))
	})
	if err != nil {
		return err
	}
	return syncFolder(filepath.Dir(db.Path()))
}

func checkFormat(tx *bolt.Tx) error {
	meta := tx.Bucket(metaBucket)
	if meta == nil {
		return errNotAStore
	}
	format, err := strconv.Atoi(string(meta.Get(formatKey)))
	switch {
	case err != nil:
		return errNotAStore
	case format > store.Format:
		return fmt.Errorf("%w: %s has format %d and this build reads up to %d; upgrade coord",
			store.ErrNewerFormat, tx.DB().Path(), format, store.Format)
	}
	return checkBuckets(tx)
}

// checkBuckets refuses a file that is laid out otherwise, since what it keeps
// elsewhere would read as absent.
func checkBuckets(tx *bolt.Tx) error {
	var found [][]byte
	cursor := tx.Cursor()
	for name, _ := cursor.First(); name != nil; name, _ = cursor.Next() {
		found = append(found, name)
	}
	if !slices.EqualFunc(found, buckets, bytes.Equal) {
		return fmt.Errorf("%w (its layout is not this build's)", errNotAStore)
	}
	return nil
}

// syncFolder makes a new file's name survive a power cut, as its content does.
func syncFolder(dir string) error {
	if runtime.GOOS == "windows" {
		return nil // a folder cannot be synced there
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}
