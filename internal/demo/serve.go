package demo

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/coordigent/coordigent/gateway"
	"github.com/coordigent/coordigent/internal/inprocess"
	"github.com/coordigent/coordigent/internal/timers"
)

// beat is how often the served agents get a turn.
const beat = time.Second

// Served is where a served demo can be found.
type Served struct {
	URL  string `json:"url"`
	Home string `json:"home"` // its COORD_HOME, which holds the admin's token
}

// Serve keeps a gateway busy with scripted agents until ctx ends, and then leaves
// nothing of it behind. It calls ready once there is something on every page. No
// runner is started, so nothing that is approved or registered there is ever run.
func Serve(ctx context.Context, ready func(Served) error) error {
	return inOffice(ctx, func(o *office) error {
		err := ready(Served{URL: o.admin.URL(), Home: o.home})
		for err == nil && timers.Sleep(ctx, beat) {
			err = o.advance(ctx)
		}
		return unlessStopped(ctx, err)
	})
}

// inOffice opens an office on a gateway of its own, for as long as use takes.
func inOffice(ctx context.Context, use func(*office) error) error {
	return inScratch(func(scratch string) (err error) {
		o := &office{home: filepath.Join(scratch, "home"), projects: filepath.Join(scratch, "projects")}
		if err := writeProjects(o.projects); err != nil {
			return err
		}
		settings, err := gateway.LoadSettings(ctx, []string{
			"COORD_HOME=" + o.home, "COORD_LISTEN=127.0.0.1:0", "COORD_PEOPLE=" + owner, "COORD_MESSAGE_RATE=off",
			"COORD_RETENTION=1h", "COORD_AUDIT_RETENTION=6h", // so that it can be left on
		}, "")
		if err != nil {
			return err
		}
		settings.ScanFolders = []string{o.projects}
		g, err := inprocess.Start(ctx, settings)
		if err != nil {
			return unlessStopped(ctx, err)
		}
		defer func() { err = errors.Join(err, g.Stop()) }()
		o.admin = g.Client
		if err := o.open(ctx); err != nil {
			return unlessStopped(ctx, err)
		}
		return use(o)
	})
}

// unlessStopped drops the error of a call that the end of ctx cut short.
func unlessStopped(ctx context.Context, err error) error {
	select {
	case <-ctx.Done():
		return nil
	default:
		return err
	}
}

// writeProjects makes the roles' folders, and those of the candidates.
func writeProjects(dir string) (err error) {
	write := func(name, text string) {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
	}
	for _, r := range roles {
		write(r.address()+"/AGENTS.md", "")
	}
	for name, text := range candidates {
		write(name, text)
	}
	return err
}
