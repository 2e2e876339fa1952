package adapters

import (
	"context"
	"fmt"
	"time"

	"github.com/coordigent/coordigent/internal/store"
	"github.com/coordigent/coordigent/internal/timers"
)

// lineState is whether a platform's events are arriving. Only the gateway that
// leads knows, so it stores that for the others.
type lineState struct {
	Live bool    `json:"live,omitempty"`
	Down Finding `json:"down,omitzero"` // zero until the platform has failed
}

const lineStates = store.Table[string, lineState]("chat-line") // by platform

// Live implements Sink.
func (l *line) Live() {
	if was := l.setState(lineState{Live: true}); !was.Live {
		l.hub.Log.Info("connected", "platform", l.Platform.Name())
		l.hub.leading.Load().dispatcher.Nudge(l.serves)
	}
}

// Down implements Sink.
func (l *line) Down(why Finding) { l.setState(lineState{Down: why}) }

func (l *line) setState(state lineState) (was lineState) {
	l.mu.Lock()
	defer l.mu.Unlock()
	was, l.state = l.state, state
	select {
	case l.changed <- struct{}{}:
	default:
	}
	return was
}

// ownState is the zero state unless this gateway leads.
func (l *line) ownState() lineState {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.state
}

// shareState keeps the stored state current, until ctx ends.
func (l *line) shareState(ctx context.Context) {
	for ctx.Err() == nil {
		err := l.hub.Store.Update(ctx, func(tx *store.Tx) error {
			if stored, _ := lineStates.Get(tx, l.Platform.Name()); stored != l.ownState() {
				lineStates.Put(tx, l.Platform.Name(), l.ownState())
			}
			return nil
		})
		if err != nil {
			timers.Sleep(ctx, time.Second)
			continue
		}
		select {
		case <-ctx.Done():
		case <-l.changed:
		}
	}
}

// leadersState is the zero state if another gateway leads and the store fails.
func (l *line) leadersState(ctx context.Context) lineState {
	if l.hub.leading.Load() != nil {
		return l.ownState()
	}
	state, _ := store.Read(ctx, l.hub.Store, func(tx *store.Tx) (lineState, error) {
		state, _ := lineStates.Get(tx, l.Platform.Name())
		return state, nil
	})
	return state
}

// check reports on the bot's set-up and on whether its events are arriving.
func (l *line) check(ctx context.Context) []Finding {
	findings := l.Platform.Check(ctx)
	name, state := title(l.Platform.Name()), l.leadersState(ctx)
	switch {
	case state.Live:
		return append(findings, Finding{Level: LevelOK, Text: fmt.Sprintf("Replies from %s are arriving", name)})
	case state.Down.Text == "":
		return append(findings, Finding{LevelWarning, "Still connecting to " + name, "Run `coord doctor` again in a moment"})
	}
	for _, f := range findings {
		if f.Text == state.Down.Text {
			return findings
		}
	}
	return append(findings, state.Down)
}
