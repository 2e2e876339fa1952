// Package tui is the live view: a terminal's picture of a gateway, from which a
// person decides requests and writes to agents. It knows only package client.
//
// Text that others wrote reaches the screen through the functions of text.go, and
// is styled afterwards.
package tui

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	tea "charm.land/bubbletea/v2"

	"github.com/coordigent/coordigent/client"
)

// Terminal is where the view runs.
type Terminal struct {
	In      io.Reader
	Out     io.Writer
	Environ []string
	NoColor bool
}

// Run shows the view until the person leaves it. It fails if the gateway cannot be
// read at the start, or refuses the caller later; an outage it rides out.
func Run(ctx context.Context, c *client.Client, t Terminal) error {
	first, err := Load(ctx, c)
	if err != nil {
		return err
	}
	var following sync.WaitGroup
	defer following.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	m := newModel(ctx, c, first)
	environ := t.Environ
	if t.NoColor { // Bubble Tea heeds only some of the variable's values
		environ = append(slices.Clone(environ), "NO_COLOR=1")
	}
	program := tea.NewProgram(m, tea.WithInput(t.In), tea.WithOutput(t.Out), tea.WithEnvironment(environ))
	following.Go(func() { follow(ctx, c, program.Send) })
	if _, err := program.Run(); err != nil && !errors.Is(err, tea.ErrInterrupted) {
		return err
	}
	return m.fatal
}
