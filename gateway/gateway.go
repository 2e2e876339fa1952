// Package gateway runs a Coordigent gateway: it reads the settings, joins the
// parts together, and starts and stops them.
package gateway

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/coordigent/coordigent/internal/discover"
	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/version"
)

// shutdownLimit is how long calls under way get to finish.
const shutdownLimit = 5 * time.Second

// Gateway is a running gateway.
type Gateway struct {
	url     string
	stopped chan struct{}
	err     error
}

// URL is the address at which programs on this machine reach the gateway.
func (g *Gateway) URL() string { return g.url }

// Wait returns once the gateway has stopped and closed its store. The error is
// nil if it stopped because its context ended.
func (g *Gateway) Wait() error {
	<-g.stopped
	return g.err
}

// Start returns once a gateway is serving. It runs until ctx ends. The log must
// not be nil.
func Start(ctx context.Context, settings Settings, log *slog.Logger) (_ *Gateway, err error) {
	config, err := settings.parse()
	if err != nil {
		return nil, err
	}
	dir, err := home.Find(settings.Home)
	if err != nil {
		return nil, err
	}
	roots, err := discover.Roots(settings.ScanFolders)
	if err != nil {
		return nil, err
	}
	listener, err := listen(ctx, settings.Listen)
	if err != nil {
		return nil, err
	}
	defer closeIfFailed(&err, listener.Close)
	st, err := openStorage(ctx, settings.RedisURL, dir, log)
	if err != nil {
		return nil, err
	}
	defer closeIfFailed(&err, st.Close)

	p, err := assemble(ctx, settings, config, dir, st, log)
	if err != nil {
		return nil, err
	}
	g := &Gateway{url: home.LocalURL(listener.Addr().String()), stopped: make(chan struct{})}
	token, err := announce(dir, settings.AdminToken, g.url, log)
	if err != nil {
		return nil, err
	}
	self := newReplica(settings, listener.Addr(), token)
	leader := st.lease(self.Holder, log)
	closing, endWaits := context.WithCancel(context.Background())
	server := newServer(p.handler(closing, token, roots, self, leader), log)
	server.RegisterOnShutdown(endWaits)

	for _, warning := range settings.ignored {
		log.Warn(warning)
	}
	log.Info("listening", "url", g.url, "store", st.kind, "version", version.String())
	go func() {
		defer close(g.stopped)
		err := serve(ctx, server, listener, p.waiters.Drain, p.run,
			func(ctx context.Context) { leader.Run(ctx, p.lead) },
			func(ctx context.Context) { self.logDifferences(ctx, st.Store, log) },
		)
		if url, _ := dir.Read(home.URLFile); url == g.url {
			_ = os.Remove(dir.Path(home.URLFile)) // a stale one only names an address where nothing answers
		}
		g.err = errors.Join(err, st.Close())
		log.Info("stopped")
	}()
	return g, nil
}

// serve runs the server and the background loops until ctx ends or the server
// fails, and returns when all have finished. drain waits for the calls that the
// server has let go of.
func serve(ctx context.Context, server *http.Server, listener net.Listener, drain func(context.Context), loops ...func(context.Context)) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var running sync.WaitGroup
	running.Go(func() { together(ctx, loops...) })
	running.Go(func() {
		<-ctx.Done()
		limit, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownLimit)
		defer cancel()
		if server.Shutdown(limit) != nil {
			server.Close()
		}
		drain(limit)
	})
	err := server.Serve(impatientListener{listener, writeLimit})
	stop()
	running.Wait()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

// together runs loops side by side, and returns when all have.
func together(ctx context.Context, loops ...func(context.Context)) {
	var running sync.WaitGroup
	for _, loop := range loops {
		running.Go(func() { loop(ctx) })
	}
	running.Wait()
}

func closeIfFailed(err *error, closer func() error) {
	if *err != nil {
		_ = closer() // the failure to start is the news
	}
}
