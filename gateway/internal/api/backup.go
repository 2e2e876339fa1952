package api

import (
	"context"

	"github.com/coordigent/coordigent/internal/backup"
	"github.com/coordigent/coordigent/internal/wire"
)

func (s *server) backupRoutes() {
	route(s, op{route: "POST /api/backups", id: "fill-backup", summary: "Write a backup into the gateway's own folder"},
		func(ctx context.Context, c call, in *struct{ Body wire.BackupFile }) (wire.BackupFile, error) {
			return in.Body, backup.Fill(ctx, s.Store, s.Home, c.caller, in.Body.Name)
		})
}
