// Package backup copies a gateway's store to a file and back, whichever back end
// each side has.
package backup

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/coordigent/coordigent/internal/store"
)

var errNoBackup = errors.New("not a backup")

// Info describes a backup.
type Info struct {
	Format  int       `json:"format"` // the store's
	TakenAt time.Time `json:"taken_at"`
	Writes  int       `json:"writes"`
	Commit  uint64    `json:"commit"`
}

// line is one of a backup, which is gzipped JSON Lines: Begin, the writes of a
// dump, and End.
type line struct {
	Begin *Info  `json:"coordigent_backup,omitempty"`
	Op    string `json:"op,omitempty"`
	Name  string `json:"name,omitempty"`
	Value string `json:"value,omitempty"` // every record is JSON, and every member UTF-8
	End   *Info  `json:"end,omitempty"`
}

// write fills file with the store as it is at one moment, and syncs it.
func write(ctx context.Context, st *store.Store, file *os.File) error {
	zipped, _ := gzip.NewWriterLevel(file, gzip.BestSpeed) // which is a valid level
	lines := json.NewEncoder(zipped)
	info := Info{Format: store.Format, TakenAt: time.Now().UTC()}
	err := lines.Encode(line{Begin: &info})
	if err == nil {
		info.Commit, err = st.Dump(ctx, func(w store.Write) error {
			info.Writes++
			return lines.Encode(line{Op: string(w.Op), Name: w.Name, Value: string(w.Value)})
		})
	}
	if err != nil {
		return err
	}
	return errors.Join(lines.Encode(line{End: &info}), zipped.Close(), file.Sync())
}

// read hands each write of the backup at path to visit. Only its end shows that it
// is whole, so read it once with no effect first.
func read(path string, visit func(store.Write) error) (Info, error) {
	file, err := os.Open(path)
	if err != nil {
		return Info{}, fmt.Errorf("cannot read %s: %w; name a file that `coord backup` wrote", path, errors.Unwrap(err))
	}
	defer file.Close()
	var first line
	zipped, err := gzip.NewReader(file)
	lines := json.NewDecoder(zipped)
	switch {
	case err != nil || lines.Decode(&first) != nil || first.Begin == nil:
		return Info{}, fmt.Errorf("%s is %w; give a file that `coord backup` wrote, as it wrote it", path, errNoBackup)
	case first.Begin.Format > store.Format:
		return Info{}, fmt.Errorf("%w: %s has format %d and this build reads up to %d; upgrade coord", store.ErrNewerFormat, path, first.Begin.Format, store.Format)
	}
	for n := 0; ; n++ {
		var l line
		err := lines.Decode(&l)
		if err == nil && l.End != nil && l.End.Writes == n {
			if err = lines.Decode(new(line)); errors.Is(err, io.EOF) { // which gzip gives only if its checksum holds
				return *l.End, nil
			}
		}
		if err != nil || len(l.Op) != 1 {
			return Info{}, fmt.Errorf("%s is damaged or cut short, after %d writes; copy it again, or use another backup", path, n)
		}
		if err := visit(store.Write{Op: store.Op(l.Op[0]), Name: l.Name, Value: []byte(l.Value)}); err != nil {
			return Info{}, err
		}
	}
}

func check(path string) (Info, error) { return read(path, func(store.Write) error { return nil }) }

// isBackup looks only at how the file begins.
func isBackup(path string) bool {
	_, err := read(path, func(store.Write) error { return io.EOF })
	return !errors.Is(err, errNoBackup)
}
