//go:build unix

package service

import (
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeProgram(t *testing.T, path, script string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte("#!/bin/sh\n"+script), 0o755))
}

// The stand-in keeps an agent for one look after bootout, and meanwhile refuses
// another, as launchd does.
const launchctlScript = `
read -r state < "$HOME/state"
[ "$1" = print ] || echo "$*" >> "$HOME/calls"
case $1:$state in
print:going) echo gone > "$HOME/state" ;;
print:gone) exit 113 ;;
bootout:loaded) echo going > "$HOME/state" ;;
bootstrap:gone) echo loaded > "$HOME/state" ;;
bootstrap:*|bootout:*) echo "Input/output error" >&2; exit 5 ;;
esac
`

func TestLaunchdAgentIsLoadedAfreshAndUnloaded(t *testing.T) {
	user := t.TempDir()
	t.Setenv("HOME", user)
	t.Setenv("PATH", filepath.Join(user, "bin")+":node_modules/.bin::/opt/R&D")
	writeProgram(t, filepath.Join(user, "bin", "launchctl"), launchctlScript)
	must(t, os.WriteFile(filepath.Join(user, "state"), []byte("gone\n"), 0o600))
	const binary, home = `/Apps/R&D <new>/it's/coord`, `/Users/zoë/100% "mine" --></string>`
	s, err := forSystem("darwin", home)
	must(t, err)
	for range 2 {
		_, err = s.Install(t.Context(), binary)
		must(t, err)
	}

	var plist struct {
		Strings     []string `xml:"dict>string"`
		Arguments   []string `xml:"dict>array>string"`
		Environment []string `xml:"dict>dict>string"`
	}
	data, err := os.ReadFile(filepath.Join(user, "Library", "LaunchAgents", s.Name+".plist"))
	must(t, err)
	must(t, xml.Unmarshal(data, &plist))
	got, want := slices.Concat(plist.Strings, plist.Arguments, plist.Environment), []string{s.Name, home + "/gateway.log", binary, "serve", home, user + "/bin:/opt/R&D"}
	if !slices.Equal(got, want) {
		t.Errorf("the agent holds %q, want %q", got, want)
	}

	for _, want := range []bool{true, false} {
		if removed, err := s.Remove(t.Context()); err != nil || removed != want {
			t.Errorf("Remove = %v, %v; want %v", removed, err, want)
		}
	}
	calls, err := os.ReadFile(filepath.Join(user, "calls"))
	must(t, err)
	round := fmt.Sprintf("enable gui/%[1]d/%[2]s\nbootstrap gui/%[1]d %[3]s\nbootout gui/%[1]d/%[2]s\n", os.Getuid(), s.Name, s.Path)
	if string(calls) != round+round {
		t.Errorf("launchctl was called with\n%swant twice\n%s", calls, round)
	}
}

// systemd-analyze only reads the unit. At debug level it prints what it has read.
func TestSystemdReadsThePathsAsText(t *testing.T) {
	analyze, err := exec.LookPath("systemd-analyze")
	if err != nil {
		t.Skip("systemd-analyze is not installed")
	}
	for _, folder := range []string{"plain", "my tools; 100%h é", `it's "$HOME" ${X} \n *`} {
		dir := t.TempDir()
		binary, home, unit := filepath.Join(dir, folder, "coord"), filepath.Join(dir, folder), filepath.Join(dir, "test.service")
		writeProgram(t, binary, "")
		must(t, os.WriteFile(unit, []byte(systemd{}.definition(binary, home, home)), 0o644))
		verify := func(level string) string {
			cmd := exec.Command(analyze, "--user", "verify", unit)
			cmd.Env = []string{"HOME=" + dir, "XDG_RUNTIME_DIR=" + dir, "SYSTEMD_LOG_LEVEL=" + level}
			out, err := cmd.CombinedOutput()
			if err != nil {
				t.Fatalf("%s: %v\n%s", folder, err, out)
			}
			return string(out)
		}
		if out := verify("warning"); strings.Contains(out, "test.service") {
			t.Errorf("%s: %s", folder, out)
		}
		if want := "Environment: COORD_HOME=" + home + "\n"; !strings.Contains(verify("debug"), want) {
			t.Errorf("systemd did not read %q", want)
		}
	}
}

func TestUnitRunsAProgramWithAnOddNameThroughTheShell(t *testing.T) {
	const want = `ExecStart=/bin/sh -c 'exec "$$0" serve' "/o'neil/$$HOME \"a\\b\" 5%%/coord"` + "\n"
	if unit := (systemd{}).definition(`/o'neil/$HOME "a\b" 5%/coord`, "/state", "/bin"); !strings.Contains(unit, want) {
		t.Errorf("%q is not in\n%s", want, unit)
	}
}

func TestEachHomeHasItsOwnService(t *testing.T) {
	if name("/a") == name("/b") || name("/a") != name("/a/") {
		t.Errorf("the names are %s, %s and %s", name("/a"), name("/b"), name("/a/"))
	}
}
