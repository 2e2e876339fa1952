package e2e_test

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/standin"
	"github.com/coordigent/coordigent/internal/store/storetest"
)

// deployed returns the text of a file of the project's.
func deployed(t *testing.T, name string) string {
	t.Helper()
	return string(rig.Must(os.ReadFile(filepath.Join("..", name)))(t))
}

// deployNames returns all that a pattern matches in deploy/, the Dockerfile and
// their page of the manual.
func deployNames(t *testing.T, pattern string) []string {
	t.Helper()
	text := deployed(t, "Dockerfile") + deployed(t, "docs/operations.md")
	if err := fs.WalkDir(os.DirFS(".."), "deploy", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && entry.Name() != ".env" {
			text += deployed(t, name)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	names := slices.Compact(slices.Sorted(slices.Values(regexp.MustCompile(pattern).FindAllString(text, -1))))
	if len(names) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	return names
}

// metric scrapes the gateway for the value of one series.
func (g gateDesk) metric(token, series string) float64 {
	g.TB.Helper()
	_, page := g.curl(token, "GET", "/metrics", "")
	_, rest, found := strings.Cut(page, "\n"+series+" ")
	if !found {
		g.TB.Fatalf("%s is not in:\n%s", series, page)
	}
	value, _, _ := strings.Cut(rest, "\n")
	return rig.Must(strconv.ParseFloat(value, 64))(g.TB)
}

func TestTheDeployedSlackManifestIsTheOneThatSetupPrints(t *testing.T) {
	t.Parallel()
	if got, want := deployed(t, "deploy/slack/manifest.yaml"), rig.NewShell(t).Run("setup", "slack", "--manifest"); strings.TrimSpace(got) != strings.TrimSpace(want) {
		t.Errorf("run `coord setup slack --manifest >deploy/slack/manifest.yaml`, which gives:\n%s", want)
	}
}

// The gateway's own tests hold the page of settings to the settings.
func TestEveryDeployedSettingMetricAndAlertExists(t *testing.T) {
	t.Parallel()
	settings, manual := deployed(t, "docs/settings.md"), deployed(t, "docs/operations.md")
	for _, name := range deployNames(t, `\bCOORD_\w+`) {
		relayHas(t, settings, "\n| `"+name+"` |")
	}
	for _, name := range deployNames(t, `\bCoordigent[A-Z]\w+`) {
		relayHas(t, deployed(t, "deploy/prometheus/alerts.yml"), "alert: "+name+"\n")
		relayHas(t, manual, "\n| `"+name+"` |")
	}
	g := gateStart(t, rig.Options{})
	_, page := g.curl(g.Token(), "GET", "/metrics", "")
	for _, name := range deployNames(t, `\bcoord_\w+`) {
		relayHas(t, page, "# TYPE "+name+" ")
	}
}

func TestEveryDeploymentDecidesInChatAndShipsNoSecret(t *testing.T) {
	t.Parallel()
	for name, line := range map[string]string{
		"compose/compose.yaml":          "\n      COORD_DECIDE_FROM: ${COORD_DECIDE_FROM:-chat}\n",
		"kubernetes/kustomization.yaml": "\n      - COORD_DECIDE_FROM=chat\n",
		"systemd/coordigent.service":    "\nEnvironment=COORD_DECIDE_FROM=chat\n",
	} {
		relayHas(t, deployed(t, "deploy/"+name), line)
	}
	// A secret may be left empty, or come from a variable that has no default.
	unset := regexp.MustCompile(`^\w+(=|:\?.*|: \$\{.*|=\$\(openssl.*|=…)$`)
	for _, setting := range deployNames(t, `\b[A-Z_]+_(TOKEN|SECRET|PASSWORD)(=|:[-?]|: )(\$\(openssl|\$\{|[^\s}]*)`) {
		if !unset.MatchString(setting) {
			t.Errorf("%s gives a secret a value", setting)
		}
	}
}

func TestTheDeployedRedisIsDurableAndHasAPassword(t *testing.T) {
	t.Parallel()
	command := regexp.MustCompile(`- redis-server\n((?: +- .*\n)+)`)
	argument := regexp.MustCompile(`(?m)^ +- "?([^\s"]+)`)
	for _, name := range []string{"compose/compose.yaml", "kubernetes/redis.yaml"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// The file's arguments must undo these.
			args := []string{"--appendonly", "no", "--appendfsync", "no", "--maxmemory-policy", "allkeys-lru"}
			for _, found := range argument.FindAllStringSubmatch(command.FindStringSubmatch(deployed(t, "deploy/"+name))[1], -1) {
				if strings.HasPrefix(found[1], "$") {
					found[1] = "from-the-operator"
				}
				args = append(args, found[1])
			}
			redis := storetest.StartRedis(t, args...)
			g := rig.Start(t, rig.Options{Settings: map[string]string{"COORD_REDIS_URL": "redis://:from-the-operator@" + redis.Addr}})
			if log := g.Process.Stderr.String(); strings.Contains(log, "append") || strings.Contains(log, "maxmemory") {
				t.Errorf("the gateway warns:\n%s", log)
			}
			rig.NewShell(t).With("COORD_LISTEN", "127.0.0.1:0", "COORD_REDIS_URL", redis.URL).Fail(1, []string{"serve"}, "password")
		})
	}
}

func TestReadyNeedsNoTokenAndFollowsTheStore(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, rig.Options{Store: rig.Redis})
	probe := rig.NewShell(t).With("COORD_LISTEN", g.Env["COORD_LISTEN"])
	relayHas(t, probe.Run("ready"), "ready")
	g.Redis.Kill()
	probe.Fail(69, []string{"ready"}, "cannot use its store")
	g.Kill()
	probe.Fail(69, []string{"ready"}, g.URL)
}

func TestTheAlertsMetricsRiseWhileACardIsStuck(t *testing.T) {
	relayOnEach(t, rig.Stores, func(t *testing.T, kind rig.Store) {
		g := gateStart(t, rig.Options{Store: kind, Transports: []rig.Transport{rig.TelegramPolling}})
		g.Run("agent", "create", "prometheus")
		token := strings.TrimSpace(g.Run("token", "--agent", "prometheus"))
		status, _ := g.curl("", "GET", "/metrics", "")
		relayEqual(t, "the status without a token", status, http.StatusUnauthorized)
		relayEqual(t, "connected", g.metric(token, `coord_chat_connected{platform="telegram"}`), 1)
		ages := func() []float64 {
			return []float64{g.metric(token, "coord_undelivered_card_age_seconds"), g.metric(token, "coord_outbox_age_seconds")}
		}

		stuck := make(chan struct{})
		g.Chats[0].Inject(standin.Fault{Call: standin.CallPost, Times: 1, HoldAnswer: stuck})
		w := g.park("--title", "Stuck")
		rig.Until(t, "both ages rise", func() bool { return slices.Min(ages()) >= 1 })

		close(stuck)
		rig.Until(t, "the card is delivered", func() bool { return g.metric(token, "coord_outbox_jobs") == 0 })
		relayEqual(t, "the greater age", slices.Max(ages()), 0)
		g.is(w.id, "pending")
	})
}
