//go:build clients

package clients_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/e2e/clients/model"
	"github.com/coordigent/coordigent/e2e/rig"
)

func TestAMessageIsInTheNextModelRequest(t *testing.T) {
	forEach(t, clients, func(t *testing.T, c codingAgent) {
		o := newOffice(t, c)
		p := o.work()
		self := o.session()
		if self.Client != c.name || self.Owner != "alice" || self.Dir != o.Dir || self.Branch != "main" {
			t.Errorf("the session is %+v", self)
		}
		o.tells(o.next(), "You are "+self.Name)

		const text = "the staging database moves at noon"
		o.Run("msg", self.ShortID, text)
		o.tells(o.do(model.Shell("true")), `from="alice"`, text)
		if n := strings.Count(o.do(model.Shell("echo again")).Conversation, "\n"+text); n != 1 {
			t.Errorf("the model was given the message %d times", n)
		}
		o.finish(p)
		rig.Until(t, "the session ends", func() bool { return len(o.sessions()) == 0 })
	})
}

func TestAnAgentSendsAsItself(t *testing.T) {
	forEach(t, clients, func(t *testing.T, c codingAgent) {
		o := newOffice(t, c)
		p := o.work()
		self := o.session()
		o.Run("agent", "create", "reviewer", "--namespace", self.Namespace)

		o.do(model.Call("coordigent.message.send", map[string]any{"to": "reviewer", "text": "by the tool"}))
		o.do(model.Shell("coord msg reviewer 'from the shell'"))
		o.finish(p)

		var got []string
		alice := o.gateway.Client()
		for _, stub := range rig.Must(alice.Inbox(rig.Context(t), "reviewer", false, client.Page{}))(t).Messages {
			got = append(got, stub.FromID+": "+rig.Must(alice.Message(rig.Context(t), stub.MessageID))(t).Text)
		}
		if want := []string{self.ID + ": by the tool", self.ID + ": from the shell"}; !slices.Equal(got, want) {
			t.Errorf("the reviewer got %q, want %q", got, want)
		}
	})
}
