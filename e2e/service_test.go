//go:build linux

package e2e_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/e2e/rig"
)

// serviceDesk has stand-ins for systemctl and loginctl, and no real one on its PATH.
type serviceDesk struct{ initDesk }

// serviceNewDesk has its COORD_HOME in the given folder of the user's home.
func serviceNewDesk(t *testing.T, folder string) serviceDesk {
	t.Helper()
	shell := rig.NewShell(t)
	d := serviceDesk{initDeskOf(shell.With("COORD_HOME", filepath.Join(shell.Env["HOME"], folder)))}
	d.home.Write(folder+"/config.env", "COORD_LISTEN="+rig.FreeAddr(t)+"\nCOORD_ADMIN_TOKEN="+serviceSecret+"\n")
	d.script("systemctl", `echo "$*" >> "$HOME/calls"
[ "$2" != "$REFUSE" ] || { echo "Failed to connect to bus" >&2; exit 1; }`)
	d.script("loginctl", `echo "${LINGER:-no}"`)
	return d
}

const serviceSecret = "walnut-harbour-0123456789-0123456789"

// script has another process write the program, for the reason in copyOfCoord.
func (d serviceDesk) script(name, text string) {
	cmd := exec.Command("/bin/sh", "-c", `cat > "$0" && chmod +x "$0"`, filepath.Join(d.bin.Dir, name))
	cmd.Stdin = strings.NewReader("#!/bin/sh\n" + text + "\n")
	rig.Spawn(d.TB, cmd).Expect(0)
}

// unit returns the path and the text of the only unit, or nothing.
func (d serviceDesk) unit() (path, text string) {
	d.TB.Helper()
	switch paths := rig.Must(filepath.Glob(filepath.Join(d.home.Dir, ".config/systemd/user/*")))(d.TB); len(paths) {
	case 0:
		return "", ""
	case 1:
		return paths[0], string(rig.Must(os.ReadFile(paths[0]))(d.TB))
	default:
		d.TB.Fatalf("the units are %q", paths)
		return "", ""
	}
}

func TestServiceIsInstalledCheckedAndRemoved(t *testing.T) {
	t.Parallel()
	d := serviceNewDesk(t, "100% my state")
	binary := d.copyOfCoord("my tools %h")
	p := rig.Spawn(t, d.Command(binary, "service", "install", "--wait", rig.Patience.String()))
	rig.Until(t, "the unit is started", func() bool { return !p.Running() || strings.Contains(d.home.Read("calls"), "restart") })
	d.Start("serve")
	initHas(t, p.Expect(0).Stdout.String(), "The gateway is running", "loginctl enable-linger", "journalctl --user -u coordigent-")

	path, text := d.unit()
	initHas(t, text, `/my tools %%h/coord" serve`+"\n", `Environment="COORD_HOME=`+d.home.Dir+`/100%% my state"`, "Restart=always", "WantedBy=default.target")
	initHas(t, text, `Environment="PATH=`+d.Env["PATH"]+`"`)
	initLacks(t, text, serviceSecret)

	initLacks(t, d.With("LINGER", "yes").Run("service", "install"), "enable-linger")
	_, text = d.unit()
	initHas(t, text, `ExecStart="`+rig.Binary+`" serve`)

	d.With("REFUSE", "disable").Fail(1, []string{"service", "remove"}, "Failed to connect to bus", "may still be running", path)
	d.home.Write("100% my state/config.env", "not a setting\n")
	initHas(t, d.Run("service", "remove"), "deleted", path)
	initHas(t, d.Run("service", "remove"), "There is no service")
	if left, _ := d.unit(); left != "" || d.home.Read("100% my state/coord.db") == "" {
		t.Errorf("the unit (%q) should be gone, and the data kept", left)
	}
	want := strings.Repeat("--user daemon-reload\n--user enable U\n--user restart U\n", 2) +
		strings.Repeat("--user disable --now U\n", 2) + "--user daemon-reload\n"
	if got := strings.ReplaceAll(d.home.Read("calls"), filepath.Base(path), "U"); got != want {
		t.Errorf("systemctl was called with\n%swant\n%s", got, want)
	}
}

func TestServiceThatWouldNotWorkIsNotInstalled(t *testing.T) {
	t.Parallel()
	d := serviceNewDesk(t, "coord")
	install := []string{"service", "install"}
	refused := func(shell rig.Shell, words ...string) {
		t.Helper()
		initLacks(t, shell.Start(install...).Expect(1, words...).Stderr.String(), serviceSecret)
		if path, _ := d.unit(); path != "" {
			t.Fatalf("%s was left behind", path)
		}
	}
	refused(d.With("COORD_DECIDE_FROM", "chat", "COORD_SLACK_BOT_TOKEN", serviceSecret), "COORD_DECIDE_FROM, COORD_SLACK_BOT_TOKEN", "config.env")
	refused(d.With("CODEX_THREAD_ID", "1"), "an agent's shell")
	refused(d.With("PATH", filepath.Dir(rig.Binary)), "systemctl is not on PATH", "coord serve")
	refused(d.With("COORD_HOME", filepath.Join(d.home.Dir, "two\nlines")), "plainer name")
	refused(d.With("REFUSE", "daemon-reload"), "Failed to connect to bus", "login session")
	refused(d.With("REFUSE", "restart"), "systemctl --user restart")
	config := d.home.Read("coord/config.env")
	d.home.Write("coord/config.env", config+"COORD_MAX_HOPS=many\n")
	refused(d.Shell, "COORD_MAX_HOPS")

	d.home.Write("coord/config.env", config)
	d.With("COORD_ADMIN_TOKEN", serviceSecret).Fail(69, append(install, "--wait", "1ms"), "has not answered", "journalctl")
}

func TestInitOffersTheServiceOnATerminalUntilItIsInstalled(t *testing.T) {
	t.Parallel()
	d := serviceNewDesk(t, "coord")
	d.Start("serve").Says(`"msg":"listening"`)
	const question = "Keep it running across reboots"

	terminal := setupOpenTerminal(t, d.Shell, "init", "claude")
	terminal.answers(question, "\r")
	terminal.exits(0)
	if calls := d.home.Read("calls"); calls != "" {
		t.Fatalf("without a yes, systemctl was called with %s", calls)
	}

	terminal = setupOpenTerminal(t, d.Shell, "init")
	terminal.answers(question, "y\r")
	terminal.exits(0)
	initHas(t, terminal.screen.String(), "The service takes over once you stop it")

	terminal = setupOpenTerminal(t, d.Shell, "init")
	terminal.exits(0)
	initLacks(t, terminal.screen.String(), "coord service install")
}
