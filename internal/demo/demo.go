// Package demo plays the story of a gated migration with no account and no
// network. The gateway, the Telegram adapter, the gate and the script are the
// real ones; Telegram is the stand-in, and the terminal is the phone.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/gateway"
	"github.com/coordigent/coordigent/internal/inprocess"
	"github.com/coordigent/coordigent/internal/standin/telegramsim"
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

// Run tells the story in a scratch folder, which it removes. If the input or ctx
// ends before a decision, the request is withdrawn; that is no error.
func Run(ctx context.Context, terminal Terminal) (result Result, err error) {
	scratch, err := os.MkdirTemp("", "coord-demo-")
	if err != nil {
		return result, fmt.Errorf("cannot make a scratch folder: %w; set TMPDIR to a folder you can write", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	shop, err := newProject(filepath.Join(scratch, "shop"))
	if err != nil {
		return result, err
	}
	telegram, err := telegramsim.New(telegramsim.Options{})
	if err != nil {
		return result, err
	}
	defer telegram.Close()
	user := telegram.NewUser(owner)

	settings, err := gateway.LoadSettings(ctx, []string{
		"COORD_HOME=" + filepath.Join(scratch, "home"),
		"COORD_LISTEN=127.0.0.1:0",
		"COORD_PEOPLE=" + owner + "=telegram:" + user,
		"COORD_TELEGRAM_TOKEN=" + telegram.Token(),
		"COORD_TELEGRAM_API_URL=" + telegram.URL(),
	}, "")
	if err != nil {
		return result, err
	}
	g, err := inprocess.Start(ctx, settings)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, g.Stop()) }()

	screen := newScreen(terminal)
	s := story{screen: screen, project: shop, gateway: g, phone: &phone{screen: screen, telegram: telegram, user: user}}
	return s.play(ctx, readLines(ctx, terminal.In))
}
