package client

import (
	"context"
	"net/http"
	"time"
)

// BackupFile names a file in the gateway's own COORD_HOME.
type BackupFile struct {
	Name string `json:"name" maxLength:"100" doc:"An empty file whose name starts with backup-"`
}

// FillBackup has the gateway write a backup into a file that the caller, who must
// be the admin, has made in the gateway's folder. No backup is ever sent over HTTP.
func (c *Client) FillBackup(ctx context.Context, name string) error {
	_, err := call[BackupFile](ctx, c, request{method: http.MethodPost, path: "/api/backups", body: BackupFile{name}, wait: time.Hour})
	return err
}
