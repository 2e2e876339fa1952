package e2e_test

import (
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/coordigent/coordigent/e2e/rig"
)

// setupTerminal is coord on a terminal of its own.
type setupTerminal struct {
	t      *testing.T
	keys   io.Writer
	screen rig.Output
	status chan int
}

func setupOpenTerminal(t *testing.T, shell rig.Shell, args ...string) *setupTerminal {
	t.Helper()
	cmd := shell.Command(rig.Binary, args...)
	device := rig.Must(pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80}))(t)
	terminal := &setupTerminal{t: t, keys: device, status: make(chan int, 1)}
	go func() {
		_, _ = io.Copy(&terminal.screen, device) // it fails once the process has gone
		_ = cmd.Wait()                           // the status is in ProcessState
		terminal.status <- cmd.ProcessState.ExitCode()
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // it has usually ended
		device.Close()
		if t.Failed() {
			t.Logf("the terminal:\n%s", &terminal.screen)
		}
	})
	return terminal
}

func (s *setupTerminal) shows(text string) {
	s.t.Helper()
	rig.Until(s.t, "the terminal shows "+text, func() bool { return strings.Contains(s.screen.String(), text) })
}

// answers types keys once the terminal shows the question.
func (s *setupTerminal) answers(question, keys string) {
	s.t.Helper()
	s.shows(question)
	rig.Must(io.WriteString(s.keys, keys))(s.t)
}

func (s *setupTerminal) exits(want int) {
	s.t.Helper()
	rig.Until(s.t, "it exits", func() bool { return len(s.status) > 0 })
	if got := <-s.status; got != want {
		s.t.Fatalf("exit status %d, want %d", got, want)
	}
}

func TestSetupOnATerminalHidesTokensAndWithdrawsTheCardOnLeaving(t *testing.T) {
	t.Parallel()
	for name, key := range map[string]string{"Ctrl-C": "\x03", "Ctrl-D": "\x04"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := setupNewUser(t, rig.TelegramPolling)
			token := u.settings["COORD_TELEGRAM_TOKEN"]
			terminal := setupOpenTerminal(t, u.With("COORD_PEOPLE", "alice=telegram:"+u.chat.Alice), "setup")
			terminal.answers("Telegram or Slack?", "telegram\r")
			terminal.answers("Bot token", setupWrongToken+"\r")
			terminal.shows("401")
			rig.Until(t, "it asks again", func() bool { return strings.Count(terminal.screen.String(), "Bot token") == 2 })
			terminal.answers("Bot token", token+"\r")
			card := u.chat.Card(setupCard)
			terminal.answers("to decide request", key)
			terminal.exits(75)
			u.chat.Becomes(card, "Withdrawn")
			setupNoSecrets(t, terminal.screen.String(), token, setupWrongToken)
		})
		t.Run(name+" at the question", func(t *testing.T) {
			t.Parallel()
			u := setupNewUser(t, rig.TelegramPolling)
			terminal := setupOpenTerminal(t, u.Shell, "setup", "telegram")
			terminal.answers("Bot token", key)
			terminal.exits(75)
			if config := u.config(); config != "" {
				t.Errorf("config.env = %q", config)
			}
		})
	}
}
