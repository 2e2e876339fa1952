package gateway

import (
	"context"
	"log/slog"
	"maps"
	"net/http"
	"os"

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
	"github.com/coordigent/coordigent/relay"
)

// parts are a gateway's services, joined to each other and not yet running.
type parts struct {
	settings Settings
	config   parsed
	dir      home.Dir
	st       storage
	log      *slog.Logger

	team       *people.Team
	mail       *relay.Relay
	requests   *approvals.Service
	starts     *runs.Service
	planner    *tasks.Service
	taskFolder *tasks.Folder
	files      *claims.Service
	tracker    *sessions.Tracker
	hub        *adapters.Hub
	github     pullRequests
	webhooks   map[string]http.Handler
	waiters    api.Waiters
}

// assemble joins the parts, and brings the store into line with the settings.
func assemble(ctx context.Context, settings Settings, config parsed, dir home.Dir, st storage, log *slog.Logger) (*parts, error) {
	connections, webhooks, err := settings.platforms(log)
	if err != nil {
		return nil, err
	}
	config.approvals.Home = string(dir)
	p := &parts{settings: settings, config: config, dir: dir, st: st, log: log, webhooks: webhooks}
	p.mail = relay.New(config.relay)
	p.requests = approvals.New(config.approvals, p.mail)

	p.starts = runs.New(p.mail, p.requests)
	p.planner = tasks.New(p.mail, p.requests, log)
	p.taskFolder = p.planner.Folder(st.Store, dir)
	p.starts.OnEnded(p.planner.RunEnded)
	p.starts.OnEnded(pulls.RunEnded)
	p.github = config.github.connect(st.Store, p.mail, webhooks, log)

	p.files = claims.New(p.mail)
	p.tracker = sessions.New(p.mail, p.requests, p.starts, p.files, config.approvals.AwayAfter)
	lookout := duplicates.New(p.mail)
	p.tracker.OnJob(lookout.JobChanged)
	p.files.OnShare(lookout.FilesShared)

	p.team = people.NewTeam(config.approvals.DecideFrom)
	p.team.OnRemoved(p.planner.RemoveAllOf)
	p.team.OnRemoved(p.mail.EndAllOf)
	p.hub = adapters.New(adapters.Config{
		Store: st.Store, Team: p.team, Relay: p.mail, Approvals: p.requests, Runs: p.starts,
		Platforms: connections, Mirror: config.mirror, Log: log,
	})

	if err := backup.Settle(ctx, st.Store, p.requests, p.starts.Restore, p.planner.Restore); err != nil {
		return nil, err
	}
	if err := admitPeople(ctx, st.Store, p.team, config.roster, p.requests, log); err != nil {
		return nil, err
	}
	logOutcomes(p.requests, log)
	return p, nil
}

// handler serves every face. Its waits and streams end once closing is done.
func (p *parts) handler(closing context.Context, adminToken string, scanRoots []string, self replica, leader *lease.Lease) http.Handler {
	meters := newMeters(p.st.Store, leader, p.mail, p.requests, p.hub, &p.waiters)
	userHome, _ := os.UserHomeDir() // without one, no folder is set apart
	return withFaces(api.New(api.Config{
		Store: p.st.Store, StoreKind: p.st.kind, CheckStore: self.check(p.st), CheckGitHub: p.github.check,
		Team: p.team, Relay: p.mail, Approvals: p.requests, Sessions: p.tracker, Claims: p.files, Runs: p.starts,
		Tasks: p.planner, TaskFolder: p.taskFolder, Chat: p.hub, Webhooks: p.webhooks,
		Discovery: discover.Scope{Machine: discover.Machine{Home: p.dir, UserHome: userHome}, Roots: scanRoots},
		Home:      p.dir, PublicURL: p.settings.PublicURL, AdminToken: adminToken,
		Waiters: &p.waiters, MaxWaiters: p.settings.MaxWaiters,
		Metrics: meters.page, Observe: meters.observe, Closing: closing, Log: p.log,
	}), p.settings.PublicURL)
}

// run does what every gateway on a store does, until ctx ends.
func (p *parts) run(ctx context.Context) {
	together(ctx,
		func(ctx context.Context) { p.hub.Receive(ctx)() },
		// These see only this machine's files and processes.
		p.taskFolder.Run,
		func(ctx context.Context) { p.requests.RunPolicyWatch(ctx, p.st.Store, p.log) },
		func(ctx context.Context) { p.tracker.RunReaper(ctx, p.st.Store, p.log) },
	)
}

// lead does what one gateway at a time does, until ctx ends.
func (p *parts) lead(ctx context.Context, term *lease.Term) {
	st, log := p.st.Store, p.log
	together(ctx,
		func(ctx context.Context) { p.hub.Lead(ctx, term) },
		p.taskFolder.RunSchedule,
		p.github.poll,
		func(ctx context.Context) { p.requests.RunDeadlines(ctx, st, log) },
		func(ctx context.Context) { p.requests.RunRecounts(ctx, st) },
		func(ctx context.Context) { p.mail.RunExpiry(ctx, st, log) },
		func(ctx context.Context) { p.starts.RunChecks(ctx, st, log) },
		func(ctx context.Context) { p.tracker.RunAbsences(ctx, st, log) },
		func(ctx context.Context) { claims.RunLapses(ctx, st, log) },
		func(ctx context.Context) { timers.RunForgetting(ctx, st, log) },
		func(ctx context.Context) { audit.RunSealer(ctx, st, log) },
		func(ctx context.Context) { retention.Run(ctx, st, log, p.config.retention, sweep(p.mail)) },
		func(ctx context.Context) { retention.Run(ctx, st, log, p.config.auditRetention, audit.Trim) },
		func(ctx context.Context) { retention.Run(ctx, st, log, events.Retention, events.Trim) },
	)
}

// sweep removes all that COORD_RETENTION covers.
func sweep(mail *relay.Relay) retention.Step {
	removers := mail.Removers()
	maps.Copy(removers, adapters.Removers())
	maps.Copy(removers, pulls.Removers())
	return retention.Sweep(removers)
}
