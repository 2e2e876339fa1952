//go:build clients

package clients_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/e2e/clients/model"
	"github.com/coordigent/coordigent/e2e/rig"
)

// desk is one client, set up in a scratch home and a scratch repository. It
// knows nothing of Coordigent.
type desk struct {
	rig.Shell // in the repository

	t       *testing.T
	client  codingAgent
	home    rig.Shell
	model   *model.Model
	running func() bool // whether the client is, once it has been started
}

func newDesk(t *testing.T, c codingAgent, shell rig.Shell) *desk {
	t.Helper()
	d := &desk{t: t, client: c, model: model.Start(t), home: rig.Shell{TB: t, Dir: shell.Env["HOME"]}}
	// A test's own temporary folder has too long a name to hold a socket.
	tmp := rig.Must(os.MkdirTemp("", "desk"))(t)
	t.Cleanup(func() { _ = os.RemoveAll(tmp) }) // only litter if it fails
	path := rig.Must(programs())(t)
	d.Shell = shell.With("PATH", path, "TMPDIR", tmp, "XDG_RUNTIME_DIR", tmp, "SHELL", filepath.Join(path, "bash"),
		"LANG", "C.UTF-8", "GIT_CONFIG_NOSYSTEM", "1",
		// The model refuses to be a proxy, which matters where there is no namespace.
		"HTTPS_PROXY", d.model.URL, "NO_PROXY", "127.0.0.1,localhost")
	d.home.Write(".profile", "export PATH='"+path+"'\n") // /etc/profile resets it in a login shell
	d.home.Write(".gitconfig", "[user]\nname = Alice\nemail = alice@example.com\n")
	d.sh("git init -q -b main && git commit -q --allow-empty -m first")
	c.configure(d)
	return d
}

func (d *desk) program(name string) string { return filepath.Join(d.Env["PATH"], name) }

// sh runs a command line that must succeed.
func (d *desk) sh(line string) {
	d.t.Helper()
	rig.Spawn(d.t, d.Command(d.program("sh"), "-c", line)).Expect(0)
}

// headless starts the client with no terminal, and returns once it waits for the
// model's first step.
func (d *desk) headless(flags ...string) *process {
	d.t.Helper()
	p := d.spawn(d.Command(d.program(d.client.name), slices.Concat(d.client.headless, flags)...))
	d.running = p.Running
	d.next()
	return p
}

// work starts the client headless, with its own permission prompts out of the way.
func (d *desk) work() *process {
	d.t.Helper()
	return d.headless(d.client.permissive...)
}

// next waits for the request that follows the script so far.
func (d *desk) next() model.Request {
	d.t.Helper()
	n := d.model.Add()
	asked := func() bool { return len(d.model.Requests()) > n }
	rig.Until(d.t, "the client asks the model", func() bool { return asked() || !d.running() })
	if !asked() {
		d.t.Fatalf("%s ended before model request %d", d.client.name, n)
	}
	return d.model.Requests()[n]
}

// do has the model take a step, and returns the request that follows.
func (d *desk) do(step model.Step) model.Request {
	d.t.Helper()
	d.model.Add(step)
	return d.next()
}

// finish has the model end its turn, upon which a headless client must exit.
func (d *desk) finish(p *process) {
	d.t.Helper()
	d.model.Add(model.Text("Done."))
	p.Expect(0)
}

// tells checks that what is new in a request has all of words.
func (d *desk) tells(r model.Request, words ...string) {
	d.t.Helper()
	for _, word := range words {
		if !strings.Contains(r.Latest, word) {
			d.t.Fatalf("the model was not told %q", word)
		}
	}
}

// holds checks a file in the repository. One that is missing holds "".
func (d *desk) holds(name, want string) {
	d.t.Helper()
	if got := d.Read(name); got != want {
		d.t.Fatalf("%s holds %q, want %q", name, got, want)
	}
}
