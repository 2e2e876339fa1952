package tasks

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/coordigent/coordigent/internal/fault"
	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
)

const (
	poll = time.Second
	// settle is how long a file must stay the same to count. Editors save in steps,
	// between which it is missing or cut short.
	settle = 200 * time.Millisecond
)

// agreed holds, per folder, "name/file's version/task's version" as they were
// when last in step. That tells which of the two has changed since. It is in the
// store, so that an empty store imports every file and deletes none.
const agreed = store.Index("task-files")

// versions are those of a file and of its task; each is "" if there is none.
type versions struct{ file, task string }

// Folder keeps one gateway's tasks folder and the store in step. A changed file
// is imported, and a changed task is written out. If both have changed, the store
// wins and the file is set aside.
type Folder struct {
	service *Service
	store   *store.Store
	dir     string

	turn    chan struct{} // held through a Sync
	trouble []string      // as last logged
}

// Folder returns the tasks folder of a gateway's home.
func (s *Service) Folder(st *store.Store, dir home.Dir) *Folder {
	return &Folder{service: s, store: st, dir: dir.Path(folderName), turn: make(chan struct{}, 1)}
}

// Run keeps in step until ctx ends. Every gateway runs it for its own folder.
func (f *Folder) Run(ctx context.Context) {
	for live := true; live; live = timers.Sleep(ctx, poll) {
		_, _ = f.Sync(ctx) // the schedule logs a store that fails
	}
}

// RunSchedule fires tasks until ctx ends. The files are read first, so a task that
// was disabled while the gateway was down makes up no run.
func (f *Folder) RunSchedule(ctx context.Context) {
	for live := true; live; live = timers.Sleep(ctx, poll) {
		if _, err := f.Sync(ctx); err == nil {
			f.service.runSchedule(ctx, f.store)
		}
	}
}

// Sync brings the folder and the store into step now. It returns the trouble with
// the folder, which it logs when new; the error is the store's.
func (f *Folder) Sync(ctx context.Context) (trouble []string, err error) {
	select {
	case f.turn <- struct{}{}:
		defer func() { <-f.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if trouble, err = f.sync(ctx); err != nil {
		return nil, err
	}
	for _, text := range trouble {
		if !slices.Contains(f.trouble, text) {
			f.service.log.Warn("the tasks folder has a problem", "error", text)
		}
	}
	f.trouble = trouble
	return trouble, nil
}

func (f *Folder) sync(ctx context.Context) (trouble []string, _ error) {
	d, err := openDisk(f.dir)
	var seen listing
	if err == nil {
		defer d.Close()
		seen, err = d.list()
	}
	if err != nil {
		return []string{fmt.Sprintf("%s cannot be used (%v), so tasks have no files to edit; make it a folder that the gateway can write", f.dir, withoutPath(err))}, nil
	}
	for _, name := range seen.strays {
		trouble = append(trouble, fmt.Sprintf("%.80q in %s is not read; a task's file is %s", name, f.dir, Path("NAME")))
	}
	apart, err := store.Read(ctx, f.store, func(tx *store.Tx) (map[string]versions, error) { return outOfStep(tx, seen), nil })
	if err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(apart))
	if slices.ContainsFunc(names, func(name string) bool { return seen.files[name].version != apart[name].file }) {
		if !timers.Sleep(ctx, settle) {
			return nil, ctx.Err()
		}
	}
	for _, name := range names {
		if d.read(name).version != seen.files[name].version || d.id() != seen.id {
			continue // it is still changing
		}
		switch problem, err := f.reconcile(ctx, d, agreed.Of(seen.id), name, seen.files[name]); {
		case err != nil:
			return nil, err
		case problem != nil:
			trouble = append(trouble, fmt.Sprintf("%s is out of step with the gateway: %v", Path(name), problem))
		}
	}
	return trouble, nil
}

// outOfStep returns what was last agreed of each name that has changed since.
func outOfStep(tx *store.Tx, seen listing) map[string]versions {
	now, last := map[string]versions{}, map[string]versions{}
	for name, f := range seen.files {
		now[name] = versions{file: f.version}
	}
	for _, member := range filed.Peek(tx, store.Span{}).Members {
		name, version, _ := strings.Cut(member, "/")
		now[name] = versions{now[name].file, version}
	}
	for _, member := range agreed.Of(seen.id).Peek(tx, store.Span{}).Members {
		name, v := parseAgreed(member)
		last[name] = v
	}
	apart := maps.Clone(last)
	for name, v := range now {
		if apart[name] = last[name]; last[name] == v {
			delete(apart, name)
		}
	}
	return apart
}

func parseAgreed(member string) (name string, v versions) {
	name, rest, _ := strings.Cut(member, "/")
	v.file, v.task, _ = strings.Cut(rest, "/")
	return name, v
}

func lastAgreed(tx *store.Tx, ledger store.Index, name string) (v versions) {
	for _, member := range ledger.Range(tx, store.Span{Prefix: name + "/"}).Members {
		_, v = parseAgreed(member)
	}
	return v
}

func agree(tx *store.Tx, ledger store.Index, name string, v versions) {
	for _, member := range ledger.Range(tx, store.Span{Prefix: name + "/"}).Members {
		ledger.Remove(tx, member)
	}
	if v != (versions{}) {
		ledger.Add(tx, name+"/"+v.file+"/"+v.task)
	}
}

// reconcile brings one name into step. The problem is the folder's, and the error
// the store's.
func (f *Folder) reconcile(ctx context.Context, d disk, ledger store.Index, name string, found file) (problem, err error) {
	var (
		t                Task // zero if it should have no file
		admin            people.Person
		outdated, edited bool
	)
	err = f.store.Update(ctx, func(tx *store.Tx) error {
		if t, _ = records.Get(tx, name); t.filedAs() == "" {
			t = Task{}
		}
		admin, _ = people.Admin(tx)
		last := lastAgreed(tx, ledger, name)
		edited = found.version != last.file
		if outdated = t.Version != found.version && t.Version != last.task; outdated || !edited && t.Version != found.version {
			return nil
		}
		agree(tx, ledger, name, versions{found.version, found.version})
		if t.Version == found.version {
			return nil
		}
		return f.service.importFile(tx, d, t, name, found)
	})
	if _, refused := fault.As(err); refused {
		return err, nil
	}
	if err == nil && !outdated && found.version == "" {
		_ = d.setOwner(name, "") // it may have gone with the file
	}
	if err != nil || !outdated {
		return nil, err
	}
	if edited && found.version != "" {
		if problem := d.setAside(name); problem != nil {
			return problem, nil
		}
		f.service.log.Warn("a task's file differed from a newer one in the store, and was set aside", "file", Path(name)+asideSuffix)
	}
	now := versions{task: t.Version}
	switch {
	case t.Source == nil:
		problem = d.remove(name)
	case t.Owner.ID == admin.ID:
		now.file, problem = digest(t.Source), d.write(name, "", t.Source)
	default:
		now.file, problem = digest(t.Source), d.write(name, t.Owner.Name, t.Source)
	}
	if problem != nil {
		return problem, nil
	}
	return nil, f.store.Update(ctx, func(tx *store.Tx) error {
		agree(tx, ledger, name, now)
		return nil
	})
}
