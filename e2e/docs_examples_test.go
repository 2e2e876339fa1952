package e2e_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/e2e/rig"
	"github.com/coordigent/coordigent/gateway"
	"github.com/coordigent/coordigent/internal/standin"
)

// docPrograms are all that an example finds on its PATH, beside coord, git and a
// stand-in for claude. So a new one that would change this machine fails.
var docPrograms = []string{"bash", "cat", "curl", "echo", "grep", "head", "jq", "sh", "true"}

const docClaude = `#!/bin/sh
cat >/dev/null
echo '{"type": "result", "result": "In March."}'
`

// docExample is a block of the manual, about to be run by alice in a repository
// on her gateway's machine.
type docExample struct {
	*rig.Gateway

	script string
	home   rig.Shell
	chat   *rig.Chat
	reader string // who, in chat, sends the codes that it prints and agrees to all
}

func TestTheManualsExamplesRun(t *testing.T) {
	t.Parallel()
	used := map[docException]bool{}
	for _, page := range docPages(t) {
		for _, block := range page.blocks {
			script, reason := docRunnable(page.name, block.text, used)
			t.Run(strings.TrimPrefix(block.at, "docs/"), func(t *testing.T) {
				t.Parallel()
				switch {
				case script == "":
					t.Skip(reason)
				case docOnlySettings.MatchString(script):
					docLoadSettings(t, script)
				default:
					e := newDocExample(t, script)
					if prepare := docFixtures[page.name]; prepare != nil {
						prepare(e)
					}
					holdsAll(t, e.run(), block.output)
				}
			})
		}
	}
	for _, exception := range slices.Concat(docBlocksNotRun, docLinesNotRun) {
		if !used[exception] {
			t.Errorf("%s has no example with %q; take it off the list", exception.page, exception.start)
		}
	}
}

// docRunnable returns what is left of a block after the listed exceptions.
func docRunnable(page, block string, used map[docException]bool) (script, reason string) {
	excepted := func(list []docException, text string) bool {
		i := slices.IndexFunc(list, func(e docException) bool { return e.page == page && strings.HasPrefix(text, e.start) })
		if i >= 0 {
			used[list[i]], reason = true, list[i].reason
		}
		return i >= 0
	}
	if !excepted(docBlocksNotRun, block) {
		lines := slices.Collect(strings.Lines(block))
		script = strings.Join(slices.DeleteFunc(lines, func(line string) bool { return excepted(docLinesNotRun, line) }), "")
	}
	return script, reason
}

var docOnlySettings = regexp.MustCompile(`^((#.*|COORD_\w+=\S*( +#.*)?)\n)+$`)

// docLoadSettings has a gateway read a block of config.env, with each line in turn
// as the last. None is started, since the hosts and tokens are made up.
func docLoadSettings(t *testing.T, block string) {
	shell := rig.NewShell(t)
	const team = "COORD_PEOPLE=alice=,bob=,carol=,dave=\nCOORD_TELEGRAM_TOKEN=1:a\nCOORD_SLACK_BOT_TOKEN=xoxb-1\nCOORD_SLACK_APP_TOKEN=xapp-1\nCOORD_GITHUB_TOKEN=a\n"
	for line := range strings.Lines(block) {
		shell.Write("config.env", team+block+line)
		settings := rig.Must(gateway.LoadSettings(t.Context(), []string{"COORD_HOME=" + shell.Dir}, ""))(t)
		if ignored := settings.Ignored(); len(ignored) > 0 {
			t.Error(ignored)
		}
	}
}

func newDocExample(t *testing.T, script string) *docExample {
	g := rig.Prepare(t, rig.Options{Transports: []rig.Transport{rig.TelegramPolling}})
	desk := initDeskOf(g.Shell)
	for _, name := range docPrograms {
		initMust(t, os.Symlink(rig.Program(t, name), filepath.Join(desk.bin.Dir, name)))
	}
	desk.bin.Write("claude", docClaude)
	// Whatever address an example names, curl reaches the test's gateway.
	desk.home.Write(".curlrc", "silent\nshow-error\nfail\nconnect-to = \"::"+g.Env["COORD_LISTEN"]+"\"\n")
	g.Shell = desk.With("BROWSER", "true")
	g.Write("migrate.sh", "#!/bin/sh\necho migrated\n")
	g.Write("deploy.sh", "#!/bin/sh\necho deployed\n")
	e := &docExample{Gateway: g, script: script, home: desk.home, chat: g.Chats[0], reader: g.Chats[0].Alice}
	if strings.Contains(script, "coord setup") {
		e.Shell = g.With("COORD_TELEGRAM_API_URL", g.Settings["COORD_TELEGRAM_API_URL"]).Input(g.Settings["COORD_TELEGRAM_TOKEN"])
	} else {
		g.Serve()
	}
	return e
}

// fill puts a real value in place of one that the page made up.
func (e *docExample) fill(pattern, value string) {
	e.script = regexp.MustCompile(pattern).ReplaceAllLiteralString(e.script, value)
}

// run runs the script, of which every command must succeed, and returns its stdout.
func (e *docExample) run() string {
	e.TB.Helper()
	// A last command that serves is ended, as by Ctrl-C, once it is up.
	serves := regexp.MustCompile(`coord (serve|demo --serve).*\n$`).FindString(e.script)
	if serves != "" {
		e.script = strings.TrimSuffix(e.script, serves) + "exec " + serves
	}
	if url := regexp.MustCompile(`coord login (\S+)`).FindStringSubmatch(e.script); url != nil {
		e.fill(regexp.QuoteMeta(url[1]), e.URL)
	}
	p := rig.Spawn(e.TB, e.Command(rig.Program(e.TB, "bash"), "-e", "-x", "-o", "pipefail", "-c", e.script))
	done := map[string]bool{}
	once := func(key string, do func()) {
		if !done[key] {
			done[key] = true
			do()
		}
	}
	codes := regexp.MustCompile(`(link \w+|login \w{4}-\w{4})\s`)
	rig.Until(e.TB, "the example ends", func() bool {
		for _, code := range codes.FindAllStringSubmatch(p.Stdout.String(), -1) {
			once(code[1], func() { e.chat.Command(e.reader, e.reader, code[1]) })
		}
		for _, m := range e.chat.Transcript().Find(standin.Message.FromBot) {
			for _, button := range m.Buttons {
				if button.Label == "Approve" || button.Label == "Confirm" {
					once(m.Chat+"/"+m.ID, func() { e.chat.Tap(m.Chat, m, button.Label) })
				}
			}
		}
		if serves != "" && (strings.Contains(p.Stderr.String(), `"msg":"connected"`) || strings.Contains(p.Stdout.String(), "COORD_HOME=")) {
			once(serves, func() { p.Signal(os.Interrupt) })
		}
		return !p.Running()
	})
	return p.Expect(0).Stdout.String()
}
