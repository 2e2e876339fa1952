//go:build clients

package clients_test

import (
	"testing"

	"github.com/coordigent/coordigent/e2e/clients/model"
	"github.com/coordigent/coordigent/e2e/rig"
)

// rest has the model end its turn, and waits until the session is idle.
func (o *office) rest(term *terminal, words string) {
	o.t.Helper()
	o.model.Add(model.Text(words))
	term.shows(words)
	rig.Until(o.t, "the session is idle", func() bool { return o.session().State == "idle" })
}

func TestAPersonsMessageWakesAnIdleClaudeCode(t *testing.T) {
	t.Parallel()
	o := newOffice(t, claude)
	term := o.interactive()
	rig.Until(t, "the session begins", func() bool { return len(o.sessions()) > 0 })
	self := o.session()

	o.chat.Command(o.chat.Alice, o.chat.Alice, "msg "+self.ShortID+" start on the parser")
	o.tells(o.next(), `from="alice"`, "start on the parser")
	o.rest(term, "The parser is done.")

	o.chat.Command(o.chat.Alice, o.chat.Alice, "msg "+self.ShortID+" now the printer")
	o.tells(o.next(), `from="alice"`, "now the printer")
	o.rest(term, "The printer is done.")
}

func TestClaudeCodeDoesNotStopWithMailUnread(t *testing.T) {
	t.Parallel()
	o := newOffice(t, claude)
	term := o.interactive("go")
	o.next()
	self := o.session()

	// An agent's message wakes nobody, so only the end of the turn can hand it over.
	o.Run("agent", "create", "reviewer", "--namespace", self.Namespace)
	o.With("COORD_AGENT", "reviewer").Run("msg", self.ShortID, "line 12 has a typo")
	o.tells(o.do(model.Text("Finished.")), `from="reviewer"`, "line 12 has a typo")
	o.rest(term, "The typo is gone.")
}

func TestTheStatusLineCountsMailBesideTheUsersOwn(t *testing.T) {
	t.Parallel()
	o := bareOffice(t, claude, "0s")
	o.home.Write(".claude/settings.json", `{"statusLine": {"type": "command", "command": "echo my own line", "refreshInterval": 1}}`)
	o.init()
	term := o.interactive("go")
	o.next()
	term.shows("my own line")

	for _, text := range []string{"one", "two"} {
		o.Run("msg", o.session().ShortID, text)
	}
	term.shows("my own line · 2 ✉")
	o.do(model.Shell("true"))
	term.hides("✉")
}
