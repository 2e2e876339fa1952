//go:build clients

package clients_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coordigent/coordigent/e2e/rig"
)

// terminal is a client in a tmux server of the test's own.
type terminal struct {
	*process // the server

	desk   *desk
	socket string
}

// interactive starts the client in a terminal.
func (d *desk) interactive(flags ...string) *terminal {
	d.t.Helper()
	t := &terminal{desk: d, socket: filepath.Join(d.Env["TMPDIR"], "tmux")}
	// With -D the server stays in the foreground, and so stays the test's child.
	t.process = d.spawn(d.Command(d.program("tmux"), "-S", t.socket, "-f", os.DevNull, "-D"))
	d.running = t.Running
	rig.Until(d.t, "tmux listens", func() bool {
		return d.Command(d.program("tmux"), "-N", "-S", t.socket, "set-option", "-g", "remain-on-exit", "on").Run() == nil
	})
	t.tmux(slices.Concat([]string{"new-session", "-d", "-x", "140", "-y", "50", d.program("env"), d.program(d.client.name)}, flags)...)
	d.t.Cleanup(func() {
		if d.t.Failed() {
			d.t.Logf("the terminal:\n%s", t.screen())
		}
	})
	return t
}

func (t *terminal) tmux(args ...string) string {
	t.desk.t.Helper()
	cmd := t.desk.Command(t.desk.program("tmux"), append([]string{"-N", "-S", t.socket}, args...)...)
	return string(rig.Must(cmd.Output())(t.desk.t))
}

func (t *terminal) screen() string { return strings.TrimSpace(t.tmux("capture-pane", "-p", "-J")) }

// shows waits for text to be on the screen.
func (t *terminal) shows(text string) {
	t.desk.t.Helper()
	rig.Until(t.desk.t, "the terminal shows "+text, func() bool { return strings.Contains(t.screen(), text) })
}

// press presses a key, by tmux's name for it.
func (t *terminal) press(key string) { t.tmux("send-keys", key) }

// hides waits for text to be gone from the screen.
func (t *terminal) hides(text string) {
	t.desk.t.Helper()
	rig.Until(t.desk.t, "the terminal no longer shows "+text, func() bool { return !strings.Contains(t.screen(), text) })
}

// answer waits for a dialog, and closes it with a key.
func (t *terminal) answer(dialog, key string) {
	t.desk.t.Helper()
	t.shows(dialog)
	t.press(key)
	t.hides(dialog)
}

// prompt types a prompt into Codex, which takes an Enter that comes with the text
// for part of a paste.
func (t *terminal) prompt(text string) {
	t.desk.t.Helper()
	t.shows("Ask Codex")
	t.tmux("set-buffer", text)
	t.tmux("paste-buffer", "-p")
	t.shows(text)
	t.press("Enter")
}
