package e2e_test

import (
	"os"
	"path"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/rig"
)

func TestAnExportParsesBack(t *testing.T) {
	t.Parallel()
	g := relayStart(t, rig.Options{}, "app/api", "app/web")
	const text = "---\nfrom: mallory\n---\n\n# Body"
	subjects := []string{"---", "../../etc/passwd", `a: "b" # c`, "null", "0x10", "!!binary &a *a", "x\nfrom: mallory", "\x1b[2J 日本語 " + strings.Repeat("--- ", 40)}
	for _, subject := range subjects {
		rig.Must(g.Client().Send(rig.Context(t), client.NewMessage{From: "api", To: "web", Subject: subject, Text: text}))(t)
	}
	g.Run("thread", "export", "out")
	relayHas(t, g.Run("thread", "export", "out"), "8 messages of 8 threads")

	read := func(m client.Message, file string) (target, body string) {
		t.Helper()
		var header struct {
			MessageID           string `yaml:"message_id"`
			Namespace           string `yaml:"from_namespace"`
			From, Subject, Path string
		}
		head, body, _ := strings.Cut(strings.TrimPrefix(g.Read(path.Join("out", file)), "---\n"), "\n---\n\n")
		if err := yaml.Unmarshal([]byte(head), &header); err != nil || header.MessageID != m.MessageID || header.Namespace+"/"+header.From != "app/api" || header.Subject != m.Subject {
			t.Fatalf("%s has the header %+v (%v), want that of %+v", file, header, err, m)
		}
		return header.Path, body
	}
	mail := g.mail("web")
	relayEqual(t, "messages", len(mail), len(subjects))
	for _, m := range mail {
		name := m.MessageID + ".md"
		file := path.Join("threads", m.ThreadID, name)
		_, body := read(m, file)
		relayEqual(t, "body", body, text+"\n")
		for agent, box := range map[string]string{"api": "sent", "web": "inbox"} {
			target, body := read(m, path.Join("agents", g.agents[agent].ID, "messages", box, name))
			relayEqual(t, "the stub's path", target, file)
			relayEqual(t, "the stub holds the text", strings.Contains(body, "# Body"), false)
		}
	}
	relayEqual(t, "mode", rig.Must(os.Stat(path.Join(g.Dir, "out")))(t).Mode().Perm(), 0o700)
	relayEqual(t, "status after an export", mail[0].Status, "queued")
}
