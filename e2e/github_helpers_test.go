package e2e_test

import (
	"bytes"
	"maps"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/internal/standin/githubsim"
)

const githubSecret = "the-webhooks-secret"

// githubTeam is a gateway, and a GitHub with the repository acme/shop.
type githubTeam struct {
	relayTeam

	hub  *githubsim.Server
	shop *githubsim.Repo
}

func byWebhook() map[string]string {
	return map[string]string{"COORD_GITHUB_WEBHOOK_SECRET": githubSecret}
}

func byPolling() map[string]string {
	return map[string]string{"COORD_GITHUB_TOKEN": githubsim.Token, "COORD_GITHUB_POLL_EVERY": "50ms"}
}

// githubStart points the gateway at the stand-in, whatever the settings.
func githubStart(t *testing.T, options rig.Options, settings ...map[string]string) githubTeam {
	t.Helper()
	hub := githubsim.New(t)
	options.Settings = map[string]string{"COORD_GITHUB_API_URL": hub.URL}
	for _, more := range settings {
		maps.Copy(options.Settings, more)
	}
	shop := hub.Repo("acme/shop", nil)
	return githubTeam{relayStart(t, options), hub, shop}
}

// checkOut makes a folder a clone that is on a branch.
func (g githubTeam) checkOut(folder, repo, branch string) {
	g.Write(filepath.Join(folder, ".git/config"), "[remote \"origin\"]\n\turl = git@github.com:"+repo+".git\n")
	g.Write(filepath.Join(folder, ".git/HEAD"), "ref: refs/heads/"+branch+"\n")
}

// mailbox makes an agent on a branch that nothing wakes.
func (g githubTeam) mailbox(name, repo, branch string) {
	g.checkOut(name, repo, branch)
	g.Run("agent", "create", name, "--dir", name)
}

func (g githubTeam) post(event, kind, signature string, body []byte) int {
	g.TB.Helper()
	req := rig.Must(http.NewRequestWithContext(rig.Context(g.TB), http.MethodPost, g.URL+"/github/webhook", bytes.NewReader(body)))(g.TB)
	req.Header = http.Header{"X-Github-Event": {event}, "Content-Type": {kind}, "X-Hub-Signature-256": {signature}}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		g.TB.Error(err)
		return 0
	}
	defer resp.Body.Close()
	return resp.StatusCode
}

func (g githubTeam) deliver(deliveries ...githubsim.Delivery) {
	g.TB.Helper()
	for _, d := range deliveries {
		relayEqual(g.TB, "the answer to "+d.Event, g.post(d.Event, "application/json", githubsim.Sign(githubSecret, d.Body), d.Body), http.StatusOK)
	}
}

// hears waits for an agent to have exactly n messages, and returns the last, which
// must have words in that order.
func (g githubTeam) hears(agent string, n int, words ...string) (last client.Message) {
	g.TB.Helper()
	var list []client.Message
	rig.Until(g.TB, agent+" has its mail", func() bool { list = g.mail(agent); return len(list) >= n })
	if len(list) != n {
		g.TB.Fatalf("%s has %d messages, want %d: %+v", agent, len(list), n, list)
	}
	if n > 0 {
		last = list[n-1]
		relayHas(g.TB, last.Text, words...)
	}
	return last
}

// polled waits for at least one whole poll from now of up to three pull requests.
func (g githubTeam) polled() {
	g.TB.Helper()
	const calls = 50
	before := g.hub.Counts().NotModified
	rig.Until(g.TB, "GitHub is polled", func() bool { return g.hub.Counts().NotModified > before+calls })
}

func (g githubTeam) healthSays(level, words string) {
	g.TB.Helper()
	rig.Until(g.TB, "the health check says "+words, func() bool {
		return slices.ContainsFunc(rig.Must(g.Client().Health(rig.Context(g.TB)))(g.TB).Checks, func(c client.Check) bool {
			return c.Level == level && strings.Contains(c.Text, words)
		})
	})
}
