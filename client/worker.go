package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/coordigent/coordigent/internal/wire"
)

const (
	offerWait  = 30 * time.Second
	renewEvery = 10 * time.Second // a third of a lease
	// lastWord is how long a worker that is stopping tries to reach the gateway.
	lastWord  = 3 * time.Second
	maxAnswer = 50_000 // characters
)

// Handler does an agent's work, and returns its last words. They go back to the
// sender if an answer is wanted. The first line of an error is shown to the
// sender, and the rest only to the agent's owner.
//
// ctx ends when the run must: at its time limit, when the agent is paused, or when
// the asker has gone.
type Handler func(ctx context.Context, a Assignment) (answer string, err error)

// Worker runs agents of the caller's. Takes and Handle are required.
type Worker struct {
	// Takes says whether this worker runs the agent with the given id.
	Takes  func(agentID string) bool
	Handle Handler
	// MaxRuns caps the runs at one time; 0 for 4. One that waits for another
	// agent's answer lends its place to that, so a cycle cannot starve.
	MaxRuns int
	Timeout time.Duration // of one run; 0 for an hour
	Log     *slog.Logger  // optional
}

// Serve makes this program the resident with the given name: handle is called for
// its messages, one at a time, and for its questions, which may come at any time.
// Create the agent first. It returns as Work does.
func (c *Client) Serve(ctx context.Context, agent string, handle Handler) error {
	self, err := call[Agent](ctx, c, request{method: http.MethodPut, path: path("/api/agents/%s/client", agent), body: wire.Hosting{Client: "program"}})
	if err != nil {
		return err
	}
	return c.Work(ctx, Worker{Takes: func(id string) bool { return id == self.ID }, Handle: handle})
}

// Work takes up the work of w's agents, and rides out the gateway's restarts. It
// returns once its runs have ended: nil if ctx has, and otherwise the refusal that
// stopped it.
func (c *Client) Work(ctx context.Context, w Worker) error {
	if w.Takes == nil || w.Handle == nil {
		return errors.New("the worker lacks Takes or Handle; set both")
	}
	w.Log, w.Timeout = cmp.Or(w.Log, slog.New(slog.DiscardHandler)), cmp.Or(w.Timeout, time.Hour)
	s := &shift{Worker: w, client: c, places: make(chan struct{}, cmp.Or(max(w.MaxRuns, 0), 4)), freed: make(chan struct{}, 1)}
	defer s.runs.Wait()
	working, stop := context.WithCancel(ctx)
	defer stop()
	for seen := ""; ; {
		offers, err := s.nextOffers(working, seen)
		if ctx.Err() != nil {
			return nil
		} else if err != nil {
			return err
		}
		seen = offers.Version
		for _, offer := range offers.Items {
			if s.Takes(offer.AgentID) {
				s.takeUp(working, offer)
			}
		}
	}
}

// shift is one call of Work.
type shift struct {
	Worker

	client *Client
	places chan struct{} // holds a token for each run that counts
	freed  chan struct{} // signals the end of a run
	// inTurn holds the agents whose turn is running. The gateway may count a run as
	// over before its handler has returned.
	inTurn sync.Map
	runs   sync.WaitGroup
}

// nextOffers waits for the offers to differ from those seen. It returns none if a
// run ends first, so that those which found no place are looked at again.
func (s *shift) nextOffers(ctx context.Context, seen string) (wire.Offers, error) {
	polling, stop := context.WithCancel(ctx)
	interrupted := make(chan bool)
	go func() {
		select {
		case <-s.freed:
			stop()
			interrupted <- true
		case <-polling.Done():
			interrupted <- false
		}
	}()
	query := Page{}.query("after", seen, "wait", offerWait.String())
	offers, err := persist[wire.Offers](polling, s, request{method: http.MethodGet, path: "/api/runs/offers", query: query, wait: offerWait})
	if stop(); <-interrupted {
		return wire.Offers{}, nil
	}
	return offers, err
}

// takeUp claims a turn only if there is a place for it, and a question at once.
func (s *shift) takeUp(ctx context.Context, offer wire.Offer) {
	leave := func() {}
	if offer.Question == "" {
		if _, busy := s.inTurn.Load(offer.AgentID); busy {
			return
		}
		select {
		case s.places <- struct{}{}:
		default:
			return
		}
		s.inTurn.Store(offer.AgentID, true)
		leave = func() { s.inTurn.Delete(offer.AgentID); <-s.places }
	}
	// A claim that is cut short may have succeeded, and must then be reported on.
	speaking, hush := outlast(ctx)
	claim := wire.Claim{Offer: offer, Secret: "coord_" + rand.Text()}
	a, err := persist[Assignment](speaking, s, request{method: http.MethodPost, path: "/api/runs", body: claim})
	if hush(); a.ID == "" || err != nil {
		if leave(); err != nil && ctx.Err() == nil {
			s.Log.Warn("a run could not be claimed", "agent", offer.AgentID, "error", err)
		}
		return
	}
	config := s.client.config
	config.Token, config.Agent = claim.Secret, a.Agent.ID
	a.Token, a.Client = claim.Secret, &Client{config: config}
	s.runs.Go(func() {
		s.run(ctx, a)
		leave()
		select {
		case s.freed <- struct{}{}:
		default:
		}
	})
}

// run sees an assignment through, under its lease.
func (s *shift) run(ctx context.Context, a Assignment) {
	log := s.Log.With("agent", a.Agent.Namespace+"/"+a.Agent.Name, "run", a.ID)
	log.Info("a run begins", "message", a.Message.MessageID, "kind", a.Message.Kind)
	running, stop := context.WithCancelCause(ctx)
	leased, endLease := context.WithCancel(context.WithoutCancel(ctx))
	var renewing sync.WaitGroup
	renewing.Go(func() { stop(s.keepLease(leased, a.ID)) })
	defer renewing.Wait()
	defer endLease()

	answer, err := s.handle(running, a)
	result := wire.RunResult{Answer: answer}
	if text := []rune(answer); len(text) > maxAnswer {
		result.Answer = string(text[:maxAnswer]) + "\n\n… (the rest was cut)"
	}
	if err != nil {
		if result.CutOff = ctx.Err() != nil; result.CutOff {
			err = errors.New("its runner was stopped")
		}
		text := err.Error()
		reason, output, _ := strings.Cut(text[:min(len(text), maxAnswer)], "\n")
		result.Answer, result.Error, result.Output = "", cmp.Or(strings.TrimSpace(reason), "no reason was given"), output
	}
	speaking, hush := outlast(ctx)
	defer hush()
	state, err := persist[wire.RunState](speaking, s, request{method: http.MethodPost, path: path("/api/runs/%s/result", a.ID), body: result})
	if err != nil {
		log.Warn("the end of a run could not be reported", "error", err)
		return
	}
	log.Info("a run has ended", "status", state.Status, "reason", state.Error)
}

// handle calls the handler within the cap and the time limit.
func (s *shift) handle(ctx context.Context, a Assignment) (answer string, err error) {
	if a.Question && !a.Nested {
		select {
		case s.places <- struct{}{}:
			defer func() { <-s.places }()
		case <-ctx.Done():
			return "", context.Cause(ctx)
		}
	}
	own, _ := time.ParseDuration(a.MaxRuntime) // 0 if there is none
	limit := cmp.Or(own, s.Timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it reached its time limit of %s", limit))
	defer cancel()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("its handler crashed\n%v", cause)
		} else if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
	}()
	return s.Handle(ctx, a)
}

// keepLease renews a run's lease, and returns why the run must stop. While the
// gateway is away the run goes on, for nobody else can be given its place.
func (s *shift) keepLease(ctx context.Context, id string) error {
	renewal := request{method: http.MethodPost, path: path("/api/runs/%s/lease", id), query: Page{}.query("wait", renewEvery.String()), wait: renewEvery}
	for {
		state, err := persist[wire.RunState](ctx, s, renewal)
		if err != nil {
			return err
		} else if state.Status != "running" {
			return errors.New(cmp.Or(state.Error, "the gateway has ended it"))
		}
	}
}

// persist repeats a request for as long as the gateway is unavailable.
func persist[T any](ctx context.Context, s *shift, r request) (T, error) {
	const first, longest = 50 * time.Millisecond, 2 * time.Second
	for pause := first; ; pause = min(2*pause, longest) {
		result, err := call[T](ctx, s.client, r)
		if !errors.Is(err, ErrUnavailable) {
			return result, err
		}
		if pause == first {
			s.Log.Warn("still trying", "error", err)
		}
		select {
		case <-ctx.Done():
			return result, err
		case <-time.After(pause):
		}
	}
}

// outlast returns a context that ends a little after ctx does.
func outlast(ctx context.Context) (context.Context, context.CancelFunc) {
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(lastWord, cancel) })
	return later, func() { stop(); cancel() }
}
