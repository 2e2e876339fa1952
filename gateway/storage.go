package gateway

import (
	"context"
	"log/slog"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/gateway/internal/api"
	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/lease"
	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/store/boltstore"
	"github.com/coordigent/coordigent/internal/store/redisstore"
)

// storage is the store that the settings choose.
type storage struct {
	*store.Store

	kind  string
	check api.CheckFunc
}

func (s storage) shared() bool { return s.kind == "redis" }

func (s storage) lease(self lease.Holder, log *slog.Logger) *lease.Lease {
	if s.shared() {
		return lease.Shared(s.Store, self, log)
	}
	return lease.Sole(s.Store)
}

func openStorage(ctx context.Context, redisURL string, dir home.Dir, log *slog.Logger) (storage, error) {
	if redisURL != "" {
		return openRedis(ctx, redisURL, log)
	}
	if err := dir.Make(); err != nil {
		return storage{}, err
	}
	backend, err := boltstore.Open(dir.Path(home.DataFile))
	if err != nil {
		return storage{}, err
	}
	return storage{store.New(backend), "embedded", func(context.Context) []client.Check {
		return []client.Check{{Level: "ok", Text: "The store is the embedded file"}}
	}}, nil
}

func openRedis(ctx context.Context, url string, log *slog.Logger) (storage, error) {
	backend, err := redisstore.Open(ctx, url, log)
	if err != nil {
		return storage{}, err
	}
	for _, warning := range backend.Warnings(ctx) {
		log.Warn(warning)
	}
	return storage{store.New(backend), "redis", func(ctx context.Context) []client.Check {
		checks := []client.Check{{Level: "ok", Text: "The store is Redis, and it answers"}}
		for _, warning := range backend.Warnings(ctx) {
			checks = append(checks, client.Check{Level: "warning", Text: warning})
		}
		return checks
	}}, nil
}
