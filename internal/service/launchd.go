package service

import (
	"context"
	"encoding/xml"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"time"

	"github.com/coordigent/coordigent/internal/timers"
)

// launchd runs the gateway as an agent of the user's desktop session.
type launchd struct{ label, path string }

func logPath(home string) string { return filepath.Join(home, "gateway.log") }

func (l launchd) definition(binary, home, searchPath string) string {
	return xml.Header + fmt.Sprintf(`<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<!-- Written by "coord service install". The settings are in config.env, in COORD_HOME. -->
<plist version="1.0">
<dict>
	<key>Label</key>
	<string>%s</string>
	<key>ProgramArguments</key>
	<array>
		<string>%s</string>
		<string>serve</string>
	</array>
	<key>EnvironmentVariables</key>
	<dict>
		<key>COORD_HOME</key>
		<string>%s</string>
		<key>PATH</key>
		<string>%s</string>
	</dict>
	<key>StandardErrorPath</key>
	<string>%s</string>
	<key>RunAtLoad</key>
	<true/>
	<key>KeepAlive</key>
	<true/>
</dict>
</plist>
`, l.label, html.EscapeString(binary), html.EscapeString(home), html.EscapeString(searchPath), html.EscapeString(logPath(home)))
}

func launchctl(ctx context.Context, args ...string) error {
	_, err := run(ctx, "launchctl", args...)
	return err
}

func domain() string { return fmt.Sprintf("gui/%d", os.Getuid()) }

func (l launchd) target() string { return domain() + "/" + l.label }

func (l launchd) loaded(ctx context.Context) bool { return launchctl(ctx, "print", l.target()) == nil }

// start unloads first, since launchd reads the file only when it loads it.
func (l launchd) start(ctx context.Context) error {
	if err := l.stop(ctx); err != nil {
		return err
	}
	if err := launchctl(ctx, "enable", l.target()); err != nil {
		return err
	}
	return launchctl(ctx, "bootstrap", domain(), l.path)
}

// stop waits for the agent to go: bootout returns sooner, and a bootstrap in the
// meantime fails.
func (l launchd) stop(ctx context.Context) error {
	if !l.loaded(ctx) {
		return ctx.Err()
	}
	if err := launchctl(ctx, "bootout", l.target()); err != nil {
		return err
	}
	for l.loaded(ctx) {
		timers.Sleep(ctx, 100*time.Millisecond) // once ctx has ended, so has the loop
	}
	if ctx.Err() != nil {
		return fmt.Errorf("launchd has not stopped %s: %w", l.label, ctx.Err())
	}
	return nil
}

func (launchd) forget(context.Context) error { return nil }

func (launchd) limit(context.Context) string {
	return "It starts when you log in to the desktop, and stops when you log out."
}
