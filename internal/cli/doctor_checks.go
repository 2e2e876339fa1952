package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/gateway"
	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/install"
	"github.com/coordigent/coordigent/internal/policy"
	"github.com/coordigent/coordigent/internal/safetext"
	"github.com/coordigent/coordigent/internal/version"
)

// botPatience is how long the platforms get to answer a check of their bots.
const botPatience = 20 * time.Second

func (e *examination) checkSettings(ctx context.Context) {
	e.env, _ = home.Load(e.app.environ, e.envFile) // LoadSettings has the same errors
	var err error
	if e.settings, err = gateway.LoadSettings(ctx, e.app.environ, e.envFile); err == nil {
		e.note(levelOK, "", "The settings are valid")
	} else {
		for mistake := range strings.Lines(err.Error()) {
			e.note(levelProblem, "", "%s", safetext.Mask(strings.TrimSpace(mistake)))
		}
	}
	for _, warning := range e.settings.Ignored() {
		e.note(levelWarning, "", "%s", warning)
	}
}

func (e *examination) checkFileModes(context.Context) {
	if runtime.GOOS == "windows" || e.env.Dir == "" {
		return
	}
	dir := e.env.Dir
	for _, path := range []string{dir.Path(home.TokenFile), dir.Path(home.LoginFile), cmp.Or(e.envFile, dir.Path(home.ConfigFile)), dir.Path(home.DataFile)} {
		if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o077 != 0 {
			e.note(levelProblem, fmt.Sprintf("Run `chmod 600 %q`", path), "%s is for secrets, and is open to other users (mode %04o)", path, info.Mode().Perm())
		}
	}
}

// checkPolicy reads the files that a hook would in this folder.
func (e *examination) checkPolicy(context.Context) {
	if e.env.Dir == "" {
		return
	}
	if _, err := policy.Load(string(e.env.Dir), "."); err != nil {
		e.note(levelProblem, "Mend the file; until then, agents' calls are denied", "%v", err)
	}
}

func (e *examination) checkGateway(ctx context.Context) {
	c, err := e.app.withSettings(e.env.Values).connect()
	if err != nil {
		// A mistake in the settings has been listed already.
		if cause, _, _ := strings.Cut(err.Error(), "\n"); e.says(cause) {
			e.note(levelWarning, "Mend them, and run `coord doctor` again", "The gateway was not checked, since the settings cannot be read")
		} else {
			e.note(levelProblem, "", "The gateway cannot be called: %v", err)
		}
		return
	}
	health, err := c.Health(ctx)
	e.unreachable = errors.Is(err, client.ErrUnavailable)
	switch refusal, answered := errors.AsType[*client.Error](err); {
	case err == nil:
		e.health = &health
		e.note(levelOK, "", "The gateway answers at %s, and accepts the token", c.URL())
		if ours := version.String(); health.Version != ours {
			e.note(levelWarning, "Upgrade the older of the two, and restart the gateway", "The gateway is version %s, and this command is %s", health.Version, ours)
		}
		e.found = append(e.found, health.Checks...)
	case !answered:
		e.note(levelProblem, "Start it with `coord serve`, or set COORD_URL to where it runs", "T%s", strings.TrimPrefix(err.Error(), "t"))
	case refusal.Status == http.StatusUnauthorized:
		e.note(levelProblem, "Run `coord login`, or set COORD_TOKEN to one from `coord token`; on the gateway's machine, unset it and use the gateway's COORD_HOME",
			"The gateway at %s does not accept the token in %s", c.URL(), e.tokenOrigin())
	default:
		e.note(levelProblem, "", "The gateway at %s answers, but: %v", c.URL(), refusal)
	}
}

func (e *examination) says(text string) bool {
	return slices.ContainsFunc(e.found, func(check client.Check) bool { return check.Text == text })
}

func (e *examination) tokenOrigin() string {
	for _, name := range []string{"COORD_TOKEN", "COORD_ADMIN_TOKEN"} {
		if origin := e.env.Origins[name]; origin != "" {
			return name + " (" + origin + ")"
		}
	}
	if login, _ := e.env.Dir.Login(); login.URL != "" {
		return e.env.Dir.Path(home.LoginFile)
	}
	return e.env.Dir.Path(home.TokenFile)
}

// checkBots asks the platforms itself if the gateway could not.
func (e *examination) checkBots(ctx context.Context) {
	if e.health == nil {
		ctx, cancel := context.WithTimeout(ctx, botPatience)
		defer cancel()
		e.found = append(e.found, e.settings.CheckBots(ctx)...)
		return
	}
	for _, bot := range [][2]string{{"telegram", e.settings.TelegramToken}, {"slack", e.settings.SlackBotToken}} {
		if bot[1] != "" && !slices.Contains(e.health.Platforms, bot[0]) {
			e.note(levelWarning, "Restart the gateway", "The settings have a %s bot, and the running gateway has none", platformTitle(bot[0]))
		}
	}
}

// checkClients is coord doctor's look at the coding clients.
func (e *examination) checkClients(context.Context) {
	m, err := e.app.installMachine(e.env.Dir)
	if err != nil {
		e.note(levelWarning, "", "%s", err)
		return
	}
	for _, finding := range install.Check(m) {
		e.note(string(finding.Level), finding.Fix, "%s", finding.Text)
	}
}
