package client

import (
	"context"
	"net/http"
	"time"

	"github.com/coordigent/coordigent/internal/wire"
)

// FillBackup has the gateway write a backup into a file that the caller, who must
// be the admin, has made in the gateway's folder. No backup is ever sent over HTTP.
func (c *Client) FillBackup(ctx context.Context, name string) error {
	_, err := call[wire.BackupFile](ctx, c, request{method: http.MethodPost, path: "/api/backups", body: wire.BackupFile{Name: name}, wait: time.Hour})
	return err
}
