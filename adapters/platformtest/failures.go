package platformtest

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/coordigent/coordigent/adapters"
	"github.com/coordigent/coordigent/internal/standin"
)

// try makes one call of a class; id is the message to edit.
func (r *Rig) try(call standin.Call, chat string, id adapters.MessageID) (err error) {
	ctx, at := r.t.Context(), adapters.Place{Chat: chat}
	switch call {
	case standin.CallPost:
		_, err = r.Platform.Post(ctx, adapters.Post{Place: at, Content: Card()})
	case standin.CallEdit:
		err = r.Platform.Edit(ctx, chat, id, Words("ended"))
	case standin.CallAttach:
		_, err = r.Platform.Attach(ctx, at, "command.txt", []byte("true"))
	}
	return err
}

func failuresClassified(t *testing.T, r *Rig) {
	type attempt struct {
		fault standin.Fault
		id    adapters.MessageID
	}
	var attempts []attempt
	for _, call := range []standin.Call{standin.CallPost, standin.CallEdit, standin.CallAttach} {
		for _, fault := range []standin.Fault{{ServerError: true}, {RetryAfter: 7 * time.Second}} {
			fault.Call, fault.Chat, fault.Times = call, r.Server.NewUser("Bob"), 1
			attempts = append(attempts, attempt{fault, adapters.MessageID(r.Post(adapters.Place{Chat: fault.Chat}, Card()).ID)})
		}
	}
	r.Pace(r.User)
	for _, a := range attempts {
		r.Server.Inject(a.fault)
		if err := r.try(a.fault.Call, a.fault.Chat, a.id); a.fault.ServerError {
			_ = r.Failure(err, adapters.Transient)
		} else {
			equal(t, "time to wait", r.Failure(err, adapters.RateLimited).RetryAfter, a.fault.RetryAfter)
		}
	}
}

func lostAnswer(t *testing.T, r *Rig) {
	r.Server.Inject(standin.Fault{Call: standin.CallPost, Times: 1, LoseAnswer: true})
	_ = r.Failure(r.try(standin.CallPost, r.User, ""), adapters.Transient)
	equal(t, "posts", len(r.Server.Transcript().Find(standin.Message.FromBot)), 1)
}

func blockedChat(t *testing.T, r *Rig) {
	for _, chat := range []string{r.Server.NewUser("Bob"), r.Server.NewGroup("ops")} {
		r.Server.Block(chat, true)
		_ = r.Failure(r.try(standin.CallPost, chat, ""), adapters.Blocked)
		must(t, r.try(standin.CallPost, r.Server.NewUser("Carol"), ""))
		r.Server.Block(chat, false)
		r.Pace(r.User)
		must(t, r.try(standin.CallPost, chat, ""))
	}
}

func editGone(_ *testing.T, r *Rig) {
	card := r.Post(adapters.Place{Chat: r.User}, Card())
	r.Server.Delete(card)
	r.Pace(r.User)
	_ = r.Failure(r.try(standin.CallEdit, r.User, adapters.MessageID(card.ID)), adapters.Gone)
}

func outage(t *testing.T, r *Rig) {
	r.Server.SetDown(true)
	_ = r.Failure(r.try(standin.CallPost, r.User, ""), adapters.Transient)
	_ = r.Failure(r.try(standin.CallAttach, r.User, ""), adapters.Transient)
	equal(t, "the check finds a problem", r.checkFails(), true)
	r.Server.SetDown(false)
	must(t, r.try(standin.CallPost, r.User, ""))
}

func checkToken(t *testing.T, r *Rig) {
	stop := r.GoLive()
	equal(t, "the check of a working bot finds a problem", r.checkFails(), false)
	equal(t, "messages that it posted", len(r.Server.Transcript().Find(standin.Message.FromBot)), 0)
	stop()
	r.spoilTokens()
	equal(t, "the check of a bad token finds a problem", r.checkFails(), true)
	_ = r.Failure(r.try(standin.CallPost, r.User, ""), adapters.Blocked)
}

// checkFails reports whether Check finds a problem.
func (r *Rig) checkFails() bool {
	r.t.Helper()
	findings := r.Platform.Check(r.t.Context())
	fmt.Fprintln(&r.told, findings)
	if len(findings) == 0 {
		r.t.Error("the check says nothing")
	}
	for _, f := range findings {
		r.wellFormed(f)
	}
	return slices.ContainsFunc(findings, func(f adapters.Finding) bool { return f.Level == adapters.LevelProblem })
}

func (r *Rig) wellFormed(f adapters.Finding) {
	r.t.Helper()
	if f.Text == "" || f.Level == "" || f.Level != adapters.LevelOK && f.Fix == "" {
		r.t.Errorf("%+v lacks a level, a cause or a fix", f)
	}
}
