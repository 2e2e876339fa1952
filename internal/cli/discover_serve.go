package cli

import (
	"context"
	"log/slog"

	"github.com/coordigent/coordigent/gateway"
	"github.com/coordigent/coordigent/internal/discover"
)

// scanAtStart logs the candidates in the folders of serve --dir.
func (a *app) scanAtStart(ctx context.Context, settings gateway.Settings, url string, log *slog.Logger) {
	for _, folder := range settings.ScanFolders {
		switch report, err := a.scanBeside(ctx, folder, settings, url); {
		case ctx.Err() != nil:
			return
		case err != nil:
			log.Warn("cannot scan for agents", "folder", folder, "error", err)
		default:
			logScan(report, log)
		}
	}
}

// scanBeside scans for the gateway in this process.
func (a *app) scanBeside(ctx context.Context, folder string, settings gateway.Settings, url string) (discover.Report, error) {
	c, dir, err := connectBeside(settings, url)
	if err != nil {
		return discover.Report{}, err
	}
	machine := a.scanMachine(dir)
	if machine.Residents, err = takenByAgents(ctx, c); err != nil {
		return discover.Report{}, err
	}
	return machine.Scan(ctx, folder)
}

func logScan(report discover.Report, log *slog.Logger) {
	count := map[discover.Status]int{}
	for _, c := range report.Candidates {
		switch count[c.Status]++; c.Status {
		case discover.New:
			log.Info("found a candidate agent", "name", c.Name, "namespace", c.Namespace, "namespace_from_manifest", c.OwnNamespace,
				"client", c.Client, "folder", c.Dir, "approve", "coord agent approve "+c.Address())
		case discover.Broken:
			log.Warn(c.Problem)
		}
	}
	if report.Advice != "" {
		log.Warn(report.Advice)
	}
	log.Info("scanned for agents", "folder", report.Root, "new", count[discover.New], "registered", count[discover.Registered],
		"denied", len(report.Denied), "unreadable", len(report.Unreadable))
}
