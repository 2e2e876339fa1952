// Package demo plays stories with no account and no network: a gated migration,
// and a pipeline of agents that wake. The gateway, the Telegram adapter, the gate
// and the runner are the real ones; Telegram is the stand-in, and the terminal is
// the phone. It also serves a gateway that scripted agents keep busy, on which to
// try the views.
package demo

import (
	"context"
	"io"
	"path/filepath"
	"time"

	"github.com/coordigent/coordigent/client"
)

const (
	owner = "alice"
	// patience bounds each wait for the gateway; none for a person is bounded.
	patience = time.Minute
)

// Terminal is where the story is told.
type Terminal struct {
	In    io.Reader
	Out   io.Writer
	Width int // in columns; 0 if unknown
	Color bool
	// Typed says that a person types In and sees it in Out as they do.
	Typed bool
}

// Result is how the story ended.
type Result struct {
	Simulated bool            `json:"simulated"` // the chat always is
	Approval  client.Approval `json:"approval"`
	Runs      int             `json:"runs"` // as the script itself counted them
	Before    string          `json:"table_before"`
	After     string          `json:"table_after"`
	Card      string          `json:"card"` // as it ended
}

// Run tells the story of the migration. If the input or ctx ends before a decision,
// the request is withdrawn; that is no error.
func Run(ctx context.Context, terminal Terminal) (result Result, err error) {
	err = onStage(ctx, terminal, func(stage stage) error {
		shop, err := newProject(filepath.Join(stage.scratch, "shop"))
		if err == nil {
			s := story{stage: stage, project: shop}
			result, err = s.play(ctx)
		}
		return err
	})
	return result, err
}
