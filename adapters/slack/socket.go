package slack

import (
	"context"
	"encoding/json"
	"sync"

	slackgo "github.com/slack-go/slack"
	"github.com/slack-go/slack/socketmode"

	"github.com/coordigent/coordigent/adapters"
)

// socket receives by Socket Mode.
type socket struct {
	*listener
	catchUp *catchUp
	retry   backoff
	// stopCatchUp ends the catch-up that belongs to the open connection, if any.
	stopCatchUp func()

	turnsMu sync.Mutex
	turns   map[string]chan struct{} // by channel: closed when its newest delivery is done
}

var reconnecting = adapters.Finding{
	Level: adapters.LevelWarning,
	Text:  "Slack closed the Socket Mode connection, and it is being opened again",
	Fix:   "Slack does this every few hours. If it keeps happening, check that Socket Mode is on and that no other program uses this app.",
}

func newSocket(l *listener) *socket {
	return &socket{listener: l, catchUp: newCatchUp(l.bot, l.sink), stopCatchUp: func() {}, turns: map[string]chan struct{}{}}
}

// run keeps a connection open until ctx ends. After a failure to connect it
// starts a new client, since slack-go's gives up on some errors and backs off
// for minutes on others.
func (s *socket) run(ctx context.Context) {
	for {
		err := s.serve(ctx)
		if ctx.Err() != nil {
			return
		}
		failure := s.bot.appTokenFailure(err)
		s.sink.Down(problem(failure))
		if !s.retry.wait(ctx, failure.RetryAfter) {
			return
		}
	}
}

// serve runs one client until it fails to connect, and returns why.
func (s *socket) serve(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	client := socketmode.New(s.bot.api, socketmode.OptionReadLimit(maxBodyBytes))
	ended := make(chan struct{})
	var runErr error
	go func() {
		defer close(ended)
		runErr = client.RunContext(ctx)
	}()
	defer func() {
		cancel()
		s.stopCatchUp()
		<-ended
	}()

	for {
		select {
		case event := <-client.Events:
			if err := s.observe(ctx, client, event); err != nil {
				return err
			}
		case <-ended:
			// A click that came just before the end will not come again.
			for len(client.Events) > 0 {
				_ = s.observe(ctx, client, <-client.Events)
			}
			return runErr
		}
	}
}

func (s *socket) observe(ctx context.Context, client *socketmode.Client, event socketmode.Event) error {
	frame := event.Request
	switch data := event.Data.(type) {
	case *slackgo.ConnectionErrorEvent:
		return data.ErrorObj
	case *slackgo.ConnectingEvent:
		if data.ConnectionCount > 0 {
			s.stopCatchUp()
			s.sink.Down(reconnecting)
		}
	case *socketmode.ErrorBadMessage:
		// slack-go fails a whole frame for one event type or block it does not know.
		var raw socketmode.Request
		if json.Unmarshal(data.Message, &raw) == nil {
			frame = &raw
		}
	}
	switch {
	case frame == nil:
	case frame.Type == socketmode.RequestTypeHello:
		s.greeted(ctx, frame.NumConnections)
	case frame.EnvelopeID != "":
		s.receive(ctx, client, frame)
	}
	return nil
}

func (s *socket) greeted(ctx context.Context, connections int) {
	s.retry = backoff{}
	s.bot.connections.Store(int64(connections))
	if connections > 1 {
		shared := sharedApp(connections)
		s.bot.log.Warn(shared.Text, "fix", shared.Fix)
	}

	s.stopCatchUp()
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { s.catchUp.run(ctx) })
	s.stopCatchUp = func() {
		cancel()
		running.Wait()
	}
}

// receive handles an envelope and then acknowledges it.
func (s *socket) receive(ctx context.Context, client *socketmode.Client, frame *socketmode.Request) {
	d, err := s.readFrame(frame)
	if err != nil {
		s.bot.log.Warn("a Slack payload was dropped", "type", frame.Type, "error", err)
		d = ignored // a retry would be no better
	}
	s.inTurn(d.channel, func() {
		r, ok := s.apply(d)
		if !ok {
			return
		}
		ack := socketmode.Response{EnvelopeID: frame.EnvelopeID}
		if r.body != nil {
			ack.Payload = r.body
		}
		// This fails only once the client has ended, and a retry is harmless.
		_ = client.SendCtx(ctx, ack)
		s.followUp(r)
	})
}

func (s *socket) readFrame(frame *socketmode.Request) (delivery, error) {
	switch frame.Type {
	case socketmode.RequestTypeEventsAPI:
		return s.readEvent(frame.Payload)
	case socketmode.RequestTypeInteractive:
		return s.readInteraction(frame.Payload)
	case socketmode.RequestTypeSlashCommands:
		var c command
		if json.Unmarshal(frame.Payload, &c) != nil {
			return delivery{}, errMalformed
		}
		return s.readCommand(c)
	}
	return ignored, nil
}

// inTurn runs f after the earlier work for the same channel, and beside that of
// other channels.
func (s *socket) inTurn(channel string, f func()) {
	done := make(chan struct{})
	s.turnsMu.Lock()
	earlier := s.turns[channel]
	s.turns[channel] = done
	s.turnsMu.Unlock()

	s.spawn(func() {
		defer close(done)
		if earlier != nil {
			<-earlier
		}
		f()
		s.turnsMu.Lock()
		defer s.turnsMu.Unlock()
		if s.turns[channel] == done {
			delete(s.turns, channel)
		}
	})
}

// appTokenFailure classifies a failure to open a socket.
func (b *Bot) appTokenFailure(err error) *adapters.Failure {
	f := b.failure("apps.connections.open", err)
	if !mayPass(f) && f.Fix != fixNetwork {
		f.Fix = fixAppToken
	}
	return f
}
