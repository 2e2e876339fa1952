package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/gateway"
	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/install"
	"github.com/coordigent/coordigent/internal/service"
	"github.com/coordigent/coordigent/internal/timers"
)

// serviceWait is how long a new service's gateway gets to answer.
const serviceWait = 20 * time.Second

func (a *app) serviceCommand() *cobra.Command {
	var wait time.Duration
	add := &cobra.Command{
		Use:   "install",
		Short: "Start the gateway now, and at every login",
		Long: `Run the gateway as a systemd user unit on Linux, or a launchd agent on macOS.

The service reads its settings from config.env in COORD_HOME, and holds none
itself. It gets this shell's PATH, on which its runner finds the coding clients.
Run this again to restart it after an upgrade, or a change of settings or of PATH.`,
		Example: "coord service install",
		Args:    takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if wait < 0 {
				return usagef("--wait must be 0s or more")
			}
			return a.installService(cmd.Context(), wait)
		},
	}
	add.Flags().DurationVar(&wait, "wait", serviceWait, "wait this long for the gateway to answer; 0s: do not check")
	remove := &cobra.Command{
		Use:   "remove",
		Short: "Stop the gateway's service, and delete it; the data stays",
		Args:  takes(0, 0),
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.removeService(cmd.Context()) },
	}
	return group("service", "Keep the gateway running across reboots", add, remove)
}

// service returns the service of this shell's COORD_HOME. A broken config.env
// is no error here, since it must not trap the service in place.
func (a *app) service(command string) (*service.Service, home.Env, error) {
	env, err := home.Load(a.environ, "")
	if env.Dir == "" {
		return nil, env, err
	}
	if err := a.refuseAgents("the gateway's service", command); err != nil {
		return nil, env, err
	}
	s, err := service.For(string(env.Dir))
	return s, env, err
}

func (a *app) installService(ctx context.Context, wait time.Duration) error {
	s, env, err := a.service("coord service install")
	if err != nil {
		return err
	}
	if err := checkServiceSettings(ctx, env); err != nil {
		return err
	}
	m, err := a.installMachine(env.Dir)
	if err != nil {
		return err
	}
	binary, err := install.LastingBinary(m)
	if err != nil {
		return err
	}
	if err := env.Dir.Make(); err != nil {
		return err
	}
	byHand := !service.Installed(string(env.Dir)) && gatewayReady(ctx, env)
	limit, err := s.Install(ctx, binary)
	if err != nil {
		return err
	}
	state := "The service has been started."
	switch {
	case byHand:
		state = "A gateway is running already. The service takes over once you stop it."
	case wait > 0 && !awaitGateway(ctx, env, wait):
		a.say("the service is installed, in %s, but its gateway has not answered in %s; `%s` says why", s.Path, wait, s.Log)
		return exit(exitUnreachable)
	case wait > 0:
		state = "The gateway is running."
	}
	notes := slices.DeleteFunc([]string{state, limit}, func(note string) bool { return note == "" })
	return a.result(struct {
		*service.Service
		Notes []string `json:"notes"`
	}{s, notes}, func() {
		a.fields("installed", s.Path, "log", s.Log)
		a.print("\n%s", strings.Join(notes, "\n"))
	})
}

// serviceEnviron is all of coord's variables that a service has.
func serviceEnviron(dir home.Dir) []string { return []string{"COORD_HOME=" + string(dir)} }

// checkServiceSettings refuses settings with which the service would not start,
// or would run otherwise than `coord serve` does in this shell: without a bot, on
// another store, or without COORD_DECIDE_FROM.
func checkServiceSettings(ctx context.Context, shell home.Env) error {
	if _, err := gateway.LoadSettings(ctx, serviceEnviron(shell.Dir), ""); err != nil {
		return settingsError(err)
	}
	saved, err := home.Load(serviceEnviron(shell.Dir), "")
	unsaved := slices.DeleteFunc(slices.Sorted(maps.Keys(shell.Values)), func(name string) bool {
		return name == "COORD_URL" || name == "COORD_TOKEN" || shell.Values[name] == saved.Values[name]
	})
	if len(unsaved) > 0 {
		return fmt.Errorf("this shell sets %s, which the service would not get; put the same in %s, or unset it here",
			strings.Join(unsaved, ", "), shell.Dir.Path(home.ConfigFile))
	}
	return err
}

func awaitGateway(ctx context.Context, env home.Env, wait time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	for !gatewayReady(ctx, env) {
		if !timers.Sleep(ctx, 100*time.Millisecond) {
			return false
		}
	}
	return true
}

// gatewayReady reports whether the gateway of this COORD_HOME answers at the
// address that it has announced there. Another's on the same port does not count.
func gatewayReady(ctx context.Context, env home.Env) bool {
	address, _ := env.Dir.Read(home.URLFile) // unreadable is as good as absent
	if address == "" {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	c, err := client.New(client.Config{URL: address})
	return err == nil && c.Ready(ctx) == nil
}

func (a *app) removeService(ctx context.Context) error {
	s, env, err := a.service("coord service remove")
	if err != nil {
		return err
	}
	removed, err := s.Remove(ctx)
	if err != nil {
		return err
	}
	return a.result(struct {
		*service.Service
		Removed bool `json:"removed"`
	}{s, removed}, func() {
		if !removed {
			a.print("There is no service for %s.", env.Dir)
			return
		}
		a.fields("deleted", s.Path)
		a.print("\nThe service has stopped, and the data in %s is kept.\nUntil a gateway runs, every call that needs approval is denied.", env.Dir)
	})
}
