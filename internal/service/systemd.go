package service

import (
	"context"
	"os"
	"strconv"
	"strings"
)

// systemd runs the gateway as a unit of the user's own manager.
type systemd struct{ unit string }

// definition never gives up on a restart, since the store may be away for long, or
// another gateway may hold it for now.
func (systemd) definition(binary, home, searchPath string) string {
	command := unitWord(binary) + " serve"
	if strings.ContainsAny(binary, `"'\$*?[`) { // which systemd takes in an argument, but not in a program's name
		command = `/bin/sh -c 'exec "$$0" serve' ` + unitWord(strings.ReplaceAll(binary, "$", "$$"))
	}
	return `# Written by "coord service install". The settings are in config.env, in COORD_HOME.
[Unit]
Description=Coordigent gateway
StartLimitIntervalSec=0

[Service]
ExecStart=` + command + `
Environment=` + unitWord("COORD_HOME="+home) + `
Environment=` + unitWord("PATH="+searchPath) + `
SyslogIdentifier=coordigent
Restart=always
RestartSec=5

[Install]
WantedBy=default.target
`
}

// unitWord quotes a word, in which % would otherwise begin a specifier.
func unitWord(word string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%").Replace(word) + `"`
}

func systemctl(ctx context.Context, args ...string) error {
	_, err := run(ctx, "systemctl", append([]string{"--user"}, args...)...)
	return err
}

func (s systemd) start(ctx context.Context) error {
	for _, args := range [][]string{{"daemon-reload"}, {"enable", s.unit}, {"restart", s.unit}} {
		if err := systemctl(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

func (s systemd) stop(ctx context.Context) error { return systemctl(ctx, "disable", "--now", s.unit) }

func (systemd) forget(ctx context.Context) error { return systemctl(ctx, "daemon-reload") }

// limit leaves lingering to the user, since it holds for all of their units.
func (systemd) limit(ctx context.Context) string {
	if lingers, _ := run(ctx, "loginctl", "show-user", strconv.Itoa(os.Getuid()), "--property=Linger", "--value"); lingers == "yes" {
		return ""
	}
	return "It runs only while you are logged in. To have it start at boot, run `loginctl enable-linger`."
}
