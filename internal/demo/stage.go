package demo

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/coordigent/coordigent/gateway"
	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/inprocess"
	"github.com/coordigent/coordigent/internal/standin/telegramsim"
	"github.com/coordigent/coordigent/internal/timers"
)

// stage is what every story has: a scratch folder, a gateway and a phone.
type stage struct {
	scratch string
	home    home.Dir
	screen  *screen
	gateway *inprocess.Gateway
	phone   *phone
	lines   <-chan string
}

// inScratch lends use a folder, and then deletes it.
func inScratch(use func(scratch string) error) (err error) {
	scratch, err := os.MkdirTemp("", "coord-demo-")
	if err != nil {
		return fmt.Errorf("cannot make a scratch folder: %w; set TMPDIR to a folder you can write", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	dir, err := filepath.Abs(scratch)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir) // as agents' folders are named
	}
	if err != nil {
		return err
	}
	return use(dir)
}

// onStage sets a stage for play, and leaves nothing of it behind.
func onStage(ctx context.Context, terminal Terminal, play func(stage) error) error {
	return inScratch(func(scratch string) error { return playIn(ctx, scratch, terminal, play) })
}

func playIn(ctx context.Context, scratch string, terminal Terminal, play func(stage) error) (err error) {
	telegram, err := telegramsim.New(telegramsim.Options{})
	if err != nil {
		return err
	}
	defer telegram.Close()
	s := stage{scratch: scratch, home: home.Dir(filepath.Join(scratch, "home")), screen: newScreen(terminal)}
	s.phone = &phone{screen: s.screen, telegram: telegram, user: telegram.NewUser(owner)}

	settings, err := gateway.LoadSettings(ctx, []string{
		"COORD_HOME=" + string(s.home),
		"COORD_LISTEN=127.0.0.1:0",
		"COORD_PEOPLE=" + owner + "=telegram:" + s.phone.user,
		"COORD_TELEGRAM_TOKEN=" + telegram.Token(),
		"COORD_TELEGRAM_API_URL=" + telegram.URL(),
	}, "")
	if err != nil {
		return err
	}
	if s.gateway, err = inprocess.Start(ctx, settings); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.gateway.Stop()) }()
	s.lines = readLines(ctx, terminal.In)
	return play(s)
}

// nextLine waits for the person, unless the story is over first.
func (s stage) nextLine(ctx context.Context, over <-chan struct{}) (line string, ok bool) {
	for ok = true; ok && line == ""; {
		s.screen.prompt()
		select {
		case line, ok = <-s.lines:
		case <-ctx.Done():
			ok = false
		case <-over:
			ok = false
		}
		s.screen.answered(line, ok)
	}
	return line, ok
}

// awaitReceipt waits for the last line to reach the gateway.
func (s stage) awaitReceipt(ctx context.Context) error {
	if err := until(ctx, func() bool { return s.phone.telegram.Unacknowledged() == 0 }); err != nil {
		return fmt.Errorf("the gateway did not take the reply: %w", err)
	}
	return nil
}

// showChat shows all that the bot has to say.
func (s stage) showChat(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	if err := s.gateway.Flush(ctx); err != nil {
		return fmt.Errorf("the bot's posts did not reach the simulated chat: %w", err)
	}
	s.phone.refresh()
	return nil
}

func until(ctx context.Context, holds func() bool) error {
	for !holds() {
		if !timers.Sleep(ctx, 10*time.Millisecond) {
			return ctx.Err()
		}
	}
	return nil
}

// readLines brings the lines of in, trimmed, and closes at its end. A read cannot
// be interrupted, so the goroutine may outlast ctx by one line.
func readLines(ctx context.Context, in io.Reader) <-chan string {
	lines := make(chan string)
	go func() {
		defer close(lines)
		for reader := bufio.NewReader(in); ; {
			line, err := reader.ReadString('\n')
			if line != "" {
				select {
				case lines <- strings.TrimSpace(strings.TrimPrefix(strings.ToValidUTF8(line, "\uFFFD"), "\uFEFF")):
				case <-ctx.Done():
					return
				}
			}
			if err != nil {
				return
			}
		}
	}()
	return lines
}
