package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/boltstore"
	"github.com/coordigent/coordigent/internal/store/redisstore"
)

// Place is where a gateway keeps its store.
type Place struct {
	Home     home.Dir
	RedisURL string // "" for the embedded file
}

// open opens the store. If alone is set, it refuses one that a gateway is using.
func (p Place) open(ctx context.Context, alone bool) (*store.Store, error) {
	if p.RedisURL == "" {
		backend, err := boltstore.Open(p.Home.Path(home.DataFile))
		if err != nil {
			return nil, err
		}
		return store.New(backend), nil
	}
	backend, err := redisstore.Open(ctx, p.RedisURL, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, err
	}
	if n, err := backend.Others(ctx); alone && (n > 0 || err != nil) {
		return nil, errors.Join(cmp.Or(err, fmt.Errorf("gateways are using this Redis (%d); stop them all first", n)), backend.Close())
	}
	return store.New(backend), nil
}

// AskGateway has the gateway that holds the embedded file call Fill.
type AskGateway func(ctx context.Context, name string) error

// Take writes a backup to path, which it replaces only once that is whole.
func (p Place) Take(ctx context.Context, path string, ask AskGateway) (Info, error) {
	if _, err := os.Stat(p.Home.Path(home.DataFile)); err != nil && p.RedisURL == "" {
		return Info{}, fmt.Errorf("there is no store in %s; run this where the gateway runs, with its COORD_HOME or COORD_REDIS_URL", p.Home)
	}
	return writeFile(path, func(file *os.File) error {
		st, err := p.open(ctx, false)
		if errors.Is(err, boltstore.ErrInUse) {
			return p.fetch(ctx, file, ask)
		} else if err != nil {
			return err
		}
		defer st.Close()
		if used, err := inUse(ctx, st); !used {
			return cmp.Or(err, errors.New("no gateway has used this store; run this with the gateway's COORD_HOME or COORD_REDIS_URL"))
		}
		return write(ctx, st, file)
	})
}

func inUse(ctx context.Context, st *store.Store) (bool, error) {
	return store.Read(ctx, st, func(tx *store.Tx) (bool, error) {
		_, found := people.Admin(tx)
		return found, requireLoaded(tx)
	})
}

// writeFile makes path, for its owner alone, from what fill writes.
func writeFile(path string, fill func(*os.File) error) (info Info, err error) {
	if existing, err := os.Stat(path); err == nil && (!existing.Mode().IsRegular() || existing.Size() > 0 && !isBackup(path)) {
		return info, fmt.Errorf("%s exists and is not a backup; name another file", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+"-*")
	if err != nil {
		return info, fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	if err = errors.Join(fill(file), file.Close()); err == nil {
		info, err = check(file.Name())
	}
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // the failure is the news
	}
	return info, err
}

const handoverPrefix = "backup-"

// fetch has the gateway write into its own folder. A backup holds everybody's
// private threads, so it goes only to someone who could read the store anyway, and
// never over HTTP.
func (p Place) fetch(ctx context.Context, into *os.File, ask AskGateway) error {
	handover, err := os.CreateTemp(string(p.Home), handoverPrefix)
	if err != nil {
		return err
	}
	defer os.Remove(handover.Name()) //nolint:errcheck // only litter if it fails
	defer handover.Close()
	if err := ask(ctx, filepath.Base(handover.Name())); err != nil {
		return err
	}
	_, err = io.Copy(into, handover)
	return errors.Join(err, into.Sync())
}

// Fill writes a backup into an empty file that Take has left in the gateway's folder.
func Fill(ctx context.Context, st *store.Store, dir home.Dir, caller people.Caller, name string) error {
	if err := caller.RequireAdmin("make a backup"); err != nil {
		return err
	}
	info, err := os.Lstat(dir.Path(name))
	if err != nil || !strings.HasPrefix(name, handoverPrefix) || name != filepath.Base(name) || !info.Mode().IsRegular() || info.Size() > 0 {
		return fault.New(fault.Invalid, "not_local", "a backup goes only into the gateway's own folder; run `coord backup` on its machine, with its COORD_HOME")
	}
	file, err := os.OpenFile(dir.Path(name), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(write(ctx, st, file), file.Close())
}
