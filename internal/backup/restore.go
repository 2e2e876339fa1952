package backup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/internal/audit"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
)

// restoration is a restore that no gateway has settled yet. While At is zero the
// store is half loaded.
type restoration struct {
	Backup Info      `json:"backup"`
	At     time.Time `json:"at,omitzero"`
}

const (
	restorations = store.Table[string, restoration]("restoration")
	current      = "current"
	batchSize    = 1000
)

var errHalfLoaded = errors.New("a restore into this store did not finish; run `coord restore` again")

func requireLoaded(tx *store.Tx) error {
	if r, found := restorations.Get(tx, current); found && r.At.IsZero() {
		return errHalfLoaded
	}
	return nil
}

// Restored says what Restore did.
type Restored struct {
	Info

	// Replaced is a backup of what the store held before, if it held anything.
	Replaced string `json:"replaced,omitempty"`
}

// Restore makes the store what the backup at path holds. One that is in use by a
// gateway is refused, and so is one with data, unless replace is set.
func (p Place) Restore(ctx context.Context, path string, replace bool) (result Restored, err error) {
	if result.Info, err = check(path); err != nil {
		return result, err
	}
	if err := p.Home.Make(); err != nil {
		return result, err
	}
	st, err := p.open(ctx, true)
	if err != nil {
		return result, err
	}
	defer st.Close()
	used, err := inUse(ctx, st)
	halfLoaded := errors.Is(err, errHalfLoaded)
	switch {
	case err != nil && !halfLoaded:
		return result, err
	case used && !halfLoaded && !replace:
		return result, errors.New("the store already has a gateway's data; restore into an empty one, or add --replace, which first saves that data in COORD_HOME")
	}
	old := p.Home.Path(time.Now().UTC().Format("replaced-20060102-150405.000.backup"))
	if _, err := writeFile(old, func(file *os.File) error { return write(ctx, st, file) }); err != nil {
		return result, fmt.Errorf("nothing was restored, since what the store holds could not be saved: %w", err)
	}
	if used && !halfLoaded {
		result.Replaced = old
	} else {
		defer os.Remove(old) //nolint:errcheck // only litter if it fails
	}
	if err = load(ctx, st, old, path, result.Info); err != nil {
		err = fmt.Errorf("%w: %w", errHalfLoaded, err)
		if result.Replaced != "" {
			err = fmt.Errorf("%w. What the store held before is in %s", err, result.Replaced)
		}
	}
	return result, err
}

// load takes out of the store all that the backup old has, and puts in all of path.
func load(ctx context.Context, st *store.Store, old, path string, info Info) error {
	mark := func(at time.Time) error {
		return st.Update(ctx, func(tx *store.Tx) error { restorations.Put(tx, current, restoration{info, at}); return nil })
	}
	if err := mark(time.Time{}); err != nil {
		return err
	}
	undo := map[store.Op]store.Op{store.OpPut: store.OpDelete, store.OpDelete: store.OpDelete, store.OpAdd: store.OpRemove, store.OpRemove: store.OpRemove}
	if err := apply(ctx, st, old, func(op store.Op) store.Op { return undo[op] }); err != nil {
		return err
	}
	if err := st.Advance(ctx, info.Commit); err != nil {
		return err
	}
	if err := apply(ctx, st, path, func(op store.Op) store.Op { return op }); err != nil {
		return err
	}
	// Telegram dates a message to the second, so a restore ends as one begins.
	at := time.Now().Truncate(time.Second).Add(time.Second)
	timers.Sleep(ctx, time.Until(at))
	return mark(at)
}

func apply(ctx context.Context, st *store.Store, path string, as func(store.Op) store.Op) error {
	var batch []store.Write
	_, err := read(path, func(w store.Write) (err error) {
		if w.Op = as(w.Op); w.Name != restorations.Key(current) {
			batch = append(batch, w)
		}
		if len(batch) == batchSize {
			err, batch = st.Apply(ctx, batch), nil
		}
		return err
	})
	if err != nil {
		return err
	}
	return st.Apply(ctx, batch)
}

// Settle sees to it that nothing in a restored store is run again. A gateway calls
// it before it serves, with its observers in place, so that the cards follow. Each
// of dropWork cancels one kind of work that was waiting.
func Settle(ctx context.Context, st *store.Store, requests *approvals.Service, dropWork ...func(*store.Tx)) error {
	// Another replica may finish first, and what it serves from then on is new.
	unsettled := func(step func(*store.Tx, restoration) string) (string, error) {
		return store.Change(ctx, st, func(tx *store.Tx) (string, error) {
			if r, found := restorations.Get(tx, current); found && !r.At.IsZero() {
				return step(tx, r), nil
			}
			return "", requireLoaded(tx)
		})
	}
	for _, status := range []approvals.Status{approvals.Pending, approvals.Approved} {
		for cursor, more := "", true; more; more = cursor != "" {
			var err error
			cursor, err = unsettled(func(tx *store.Tx, r restoration) string { return requests.Restore(tx, r.At, status, cursor) })
			if err != nil {
				return err
			}
		}
	}
	_, err := unsettled(func(tx *store.Tx, r restoration) string {
		for _, drop := range dropWork {
			drop(tx)
		}
		audit.Record(tx, audit.Entry{Kind: "store.restored", Detail: map[string]string{
			"taken_at": r.Backup.TakenAt.Format(time.RFC3339), "restored_at": r.At.UTC().Format(time.RFC3339),
		}})
		restorations.Delete(tx, current)
		return ""
	})
	return err
}
