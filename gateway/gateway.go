// Package gateway runs a Coordigent gateway: it reads the settings, joins the
// parts together, and starts and stops them.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/approvals"
	"github.com/coordigent/coordigent/gateway/internal/api"
	"github.com/coordigent/coordigent/internal/audit"
	"github.com/coordigent/coordigent/internal/backup"
	"github.com/coordigent/coordigent/internal/claims"
	"github.com/coordigent/coordigent/internal/discover"
	"github.com/coordigent/coordigent/internal/duplicates"
	"github.com/coordigent/coordigent/internal/events"
	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/lease"
	"github.com/coordigent/coordigent/internal/people"
	"github.com/coordigent/coordigent/internal/pulls"
	"github.com/coordigent/coordigent/internal/retention"
	"github.com/coordigent/coordigent/internal/runs"
	"github.com/coordigent/coordigent/internal/sessions"
	"github.com/coordigent/coordigent/internal/tasks"
	"github.com/coordigent/coordigent/internal/timers"
	"github.com/coordigent/coordigent/internal/version"
	"github.com/coordigent/coordigent/relay"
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
	userHome, _ := os.UserHomeDir() // without one, no folder is set apart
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

	connections, webhooks, err := settings.platforms(log)
	if err != nil {
		return nil, err
	}
	mail := relay.New(config.relay)
	config.approvals.Home = string(dir)
	requests := approvals.New(config.approvals, mail)
	starts := runs.New(mail, requests)
	planner := tasks.New(mail, requests, log)
	starts.OnEnded(planner.RunEnded)
	starts.OnEnded(pulls.RunEnded)
	github := config.github.connect(st.Store, mail, webhooks, log)
	taskFolder := planner.Folder(st.Store, dir)
	files := claims.New(mail)
	tracker := sessions.New(mail, requests, starts, files, config.approvals.AwayAfter)
	lookout := duplicates.New(mail)
	tracker.OnJob(lookout.JobChanged)
	files.OnShare(lookout.FilesShared)
	team := people.NewTeam(config.approvals.DecideFrom)
	team.OnRemoved(planner.RemoveAllOf)
	team.OnRemoved(mail.EndAllOf)
	hub := adapters.New(adapters.Config{Store: st.Store, Team: team, Relay: mail, Approvals: requests, Runs: starts, Platforms: connections, Mirror: config.mirror, Log: log})
	if err := backup.Settle(ctx, st.Store, requests, starts.Restore, planner.Restore); err != nil {
		return nil, err
	}
	if err := admitPeople(ctx, st.Store, team, config.roster, requests, log); err != nil {
		return nil, err
	}
	g := &Gateway{url: home.LocalURL(listener.Addr().String()), stopped: make(chan struct{})}
	token, err := announce(dir, settings.AdminToken, g.url, log)
	if err != nil {
		return nil, err
	}

	self := newReplica(settings, listener.Addr(), token)
	leader := st.lease(self.Holder, log)
	meters := newMeters(st.Store, leader, mail, requests, hub)
	logOutcomes(requests, log)
	closing := make(chan struct{})
	handler := api.New(api.Config{
		Store: st.Store, StoreKind: st.kind, CheckStore: self.check(st), CheckGitHub: github.check,
		Relay: mail, Approvals: requests, Sessions: tracker, Claims: files, Runs: starts, Chat: hub,
		Discovery: discover.Scope{Machine: discover.Machine{Home: dir, UserHome: userHome}, Roots: roots},
		Tasks:     planner, TaskFolder: taskFolder, Home: dir, PublicURL: settings.PublicURL, AdminToken: token, Team: team, MaxWaiters: settings.MaxWaiters,
		Webhooks: webhooks, Metrics: meters.handler(), Observe: meters.observe, Closing: closing, Log: log,
	})
	server := newServer(withFaces(handler, settings.PublicURL), log)
	server.RegisterOnShutdown(func() { close(closing) })

	// What one gateway at a time does.
	lead := func(ctx context.Context, term *lease.Term) {
		together(ctx,
			func(ctx context.Context) { hub.Lead(ctx, term) },
			taskFolder.RunSchedule,
			github.poll,
			func(ctx context.Context) { requests.RunDeadlines(ctx, st.Store, log) },
			func(ctx context.Context) { requests.RunRecounts(ctx, st.Store) },
			func(ctx context.Context) { mail.RunExpiry(ctx, st.Store, log) },
			func(ctx context.Context) { starts.RunChecks(ctx, st.Store, log) },
			func(ctx context.Context) { tracker.RunAbsences(ctx, st.Store, log) },
			func(ctx context.Context) { claims.RunLapses(ctx, st.Store, log) },
			func(ctx context.Context) { timers.RunForgetting(ctx, st.Store, log) },
			func(ctx context.Context) { audit.RunSealer(ctx, st.Store, log) },
			func(ctx context.Context) { retention.Run(ctx, st.Store, log, config.retention, sweep(mail)) },
			func(ctx context.Context) { retention.Run(ctx, st.Store, log, config.auditRetention, audit.Trim) },
			func(ctx context.Context) { events.RunTrimming(ctx, st.Store, log) },
		)
	}

	for _, warning := range settings.ignored {
		log.Warn(warning)
	}
	log.Info("listening", "url", g.url, "store", st.kind, "version", version.String())
	go func() {
		defer close(g.stopped)
		err := serve(ctx, server, listener,
			func(ctx context.Context) { leader.Run(ctx, lead) },
			func(ctx context.Context) { hub.Receive(ctx)() },
			func(ctx context.Context) { self.logDifferences(ctx, st.Store, log) },
			// These see only this machine's files and processes.
			taskFolder.Run,
			func(ctx context.Context) { requests.RunPolicyWatch(ctx, st.Store, log) },
			func(ctx context.Context) { tracker.RunReaper(ctx, st.Store, log) },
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
// fails, and returns when all have finished.
func serve(ctx context.Context, server *http.Server, listener net.Listener, loops ...func(context.Context)) error {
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

func listen(ctx context.Context, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if cause, ok := errors.AsType[*net.OpError](err); ok {
		return nil, fmt.Errorf("cannot listen on %s: %w; is another gateway running? Stop it, or set COORD_LISTEN to a free address", address, cause.Err)
	}
	return listener, err
}

func closeIfFailed(err *error, closer func() error) {
	if *err != nil {
		_ = closer() // the failure to start is the news
	}
}
