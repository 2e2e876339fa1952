// Package hooks is what a coding client runs at each step of a session. It
// reports the step, hands over mail, and holds a tool call until it is cleared.
//
// Clients run a tool when a hook fails, so before a tool every failure becomes a
// denial. At any other moment a failure is only a line on stderr, since a client
// would take a blocking answer as an order to drop a prompt or to keep working.
package hooks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/handoff"
	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/policy"
)

const (
	// readPatience is how long a client may take to write its event.
	readPatience = 10 * time.Second
	// grace is how long a hook that must end waits for a call that changes something.
	grace = 2 * time.Second
)

// Options are how a hook was installed.
type Options struct {
	Client string        // one of Clients
	Wait   time.Duration // how long to hold a call; 0 suits the client's default time-out
	// Patience is how long a step that nothing gates waits for the gateway; 0 for
	// a time that suits the step.
	Patience time.Duration
	Mirror   bool // give the session a thread in chat
	// KeepParked keeps the session, for a runner to resume, when its terminal closes
	// with a card pending.
	KeepParked bool
	Supplied   bool // by a runner, and not by coord init
	Wake       bool // wait in the background, to wake the session for a person's message
	Watch      bool // outlive the client, to report its end
}

// Host is the process that a hook runs in.
type Host struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Getenv         func(name string) string
	Connect        func() (*client.Client, error)
}

// hook is one run.
type hook struct {
	Options
	Host
	event

	dialect *dialect
	home    home.Dir
	homeErr error
	rules   *policy.Source   // read with gatewayRules
	edit    *client.FileEdit // what the next report says of the call's files

	run         handoff.Run
	underRunner bool
	inRunner    bool // no process of its own, but a runner's answer to a Prompt
}

// outcome is an answer, and what goes with it.
type outcome struct {
	answer

	agent *agent
	// mail, if any, returns the messages that go with the answer.
	mail func(context.Context) (client.Mail, error)
	// given, if any, is called once the client has the answer.
	given func(context.Context)
	// ask, if any, is why a person's approval would lift the refusal of a step.
	ask string
}

// Run answers the event on stdin, and returns the exit status.
func Run(ctx context.Context, options Options, host Host) int {
	h := &hook{Options: options, Host: host, dialect: dialectNamed(options.Client)}
	if h.dialect == nil {
		return h.print(output{stderr: fmt.Sprintf("coord: %q is not a client; see `coord hook --help`\n", options.Client), status: blocking})
	}
	h.Connect = sync.OnceValues(host.Connect)
	h.home, h.homeErr = home.Find(host.Getenv("COORD_HOME"))
	h.run, h.underRunner = handoff.RunOf(host.Getenv)
	if h.standsBack() {
		return 0
	}
	if h.Watch {
		return h.watch(ctx)
	}

	p, err := guarded(readPatience, func() (payload, error) { return readPayload(h.Stdin) })
	borrowed := options.Client == "claude" && p.CursorVersion != ""
	if borrowed {
		h.dialect = cursor()
	}
	h.event = h.dialect.read(p, h.Getenv)
	h.Wait = cmp.Or(h.Wait, h.dialect.wait)
	switch {
	case h.Wake && err == nil && !borrowed:
		return h.wake(ctx)
	case h.Wake:
		return 0
	case err != nil && h.name == "": // it may have been a tool call
		return h.print(output{stderr: "coord: " + err.Error() + "\n", status: blocking})
	case h.moment == ignored, borrowed && cursorHasOwnHook(h.dialect, h.event):
		return h.give(ctx, outcome{})
	case err != nil:
		return h.give(ctx, h.failed(err))
	}
	result, err := guarded(h.Wait+h.Patience+3*grace, func() (outcome, error) { return h.decide(ctx) })
	if err != nil {
		result = h.failed(err)
	}
	return h.give(ctx, result)
}

func (h *hook) decide(ctx context.Context) (outcome, error) {
	switch h.moment {
	case beforeTool:
		return h.gate(ctx)
	case permission:
		return h.askInChat(ctx)
	case toolFailed:
		h.edit = h.fileEdit("")
	}
	return h.step(ctx), nil
}

// failed is the answer of a hook that could not do its work.
func (h *hook) failed(err error) outcome {
	if h.moment == beforeTool {
		return refuse("Coordigent could not clear this call, so it was not run: %s. Tell the user; do not look for a way round.", explain(err))
	}
	h.warn(err)
	return outcome{}
}

func refuse(format string, args ...any) outcome {
	return outcome{answer: answer{decision: denied, text: fmt.Sprintf(format, args...)}}
}

func explain(err error) string {
	if _, answered := errors.AsType[*client.Error](err); !answered && errors.Is(err, client.ErrUnavailable) {
		return err.Error() + "; start it with `coord serve`, or set COORD_URL to where it runs"
	}
	return err.Error()
}

func (h *hook) warn(err error) { fmt.Fprintln(h.Stderr, "coord:", explain(err)) }

// give prints an answer with its mail, and only then records that it was given.
func (h *hook) give(ctx context.Context, o outcome) int {
	var post *handover
	if o.mail != nil {
		post, _ = guarded(2*grace, func() (*handover, error) { return h.collect(ctx, o), nil })
	}
	defer post.release()
	o.text = post.after(o.text)

	out := h.dialect.render(h.event, o.answer)
	if err := h.write(out); err != nil {
		h.warn(fmt.Errorf("the client did not take the hook's answer: %w", err))
		if h.moment == beforeTool && o.decision == denied {
			return blocking
		}
		return 0
	}
	if post != nil || o.given != nil {
		_, _ = guarded(grace, func() (struct{}, error) {
			post.confirm(ctx)
			if o.given != nil {
				o.given(ctx)
			}
			return struct{}{}, nil
		})
	}
	return out.status
}

func (h *hook) print(out output) int {
	_ = h.write(out) // the status says the same
	return out.status
}

func (h *hook) write(out output) (err error) {
	if out.stdout != "" {
		_, err = io.WriteString(h.Stdout, out.stdout)
	}
	if out.stderr != "" && err == nil {
		_, err = io.WriteString(h.Stderr, out.stderr)
	}
	return err
}

// guarded turns a panic, or work that is stuck, into an error. Stuck work is left
// behind, for the process is about to end.
func guarded[T any](limit time.Duration, work func() (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		var r result
		defer func() {
			if cause := recover(); cause != nil {
				r.err = fmt.Errorf("the hook failed (%v); please report this as a bug", cause)
			}
			done <- r
		}()
		r.value, r.err = work()
	}()
	timer := time.NewTimer(limit)
	defer timer.Stop()
	select {
	case r := <-done:
		return r.value, r.err
	case <-timer.C:
		return *new(T), fmt.Errorf("the hook was still stuck after %s", limit)
	}
}
