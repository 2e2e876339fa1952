package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/gate"
	"github.com/coordigent/coordigent/internal/home"
	"github.com/coordigent/coordigent/internal/inprocess"
	"github.com/coordigent/coordigent/internal/timers"
)

// flushPatience is how long a temporary gateway stays to bring the card up to date.
const flushPatience = 10 * time.Second

// gatewayUse is work to do with a gateway, which is temporary if it ends with
// this command.
type gatewayUse func(ctx context.Context, c *client.Client, temporary bool) error

// withGateway calls use once a gateway has the platform's bot.
func (s *setup) withGateway(ctx context.Context, use gatewayUse) error {
	c, health, err := s.probe(ctx)
	_, answered := errors.AsType[*client.Error](err)
	switch {
	case errors.Is(err, client.ErrUnavailable) && !answered && isLoopback(s.env.Values["COORD_URL"]):
		return s.withOwnGateway(ctx, use)
	case err != nil:
		return err
	case !s.serves(health):
		s.say("the gateway at %s is running without these settings; restart it with those in %s", c.URL(), s.env.Dir.Path(home.ConfigFile))
		s.say("waiting for that")
	}
	// Each look finds the gateway anew, since its port and token can change.
	for err != nil || !s.serves(health) {
		if !timers.Sleep(ctx, time.Second) {
			return fmt.Errorf("%w; the settings are saved, so restart the gateway and run this again", gate.ErrInterrupted)
		}
		c, health, err = s.probe(ctx)
	}
	return use(ctx, c, false)
}

// awaitConnection gives a gateway that has just started time to connect, since
// Slack drops a command that nobody is listening for. It then warns of whatever
// stands in a card's way.
func (s *setup) awaitConnection(ctx context.Context, c *client.Client) error {
	const tries = 10
	connecting := func(check client.Check) bool {
		return check.Text == "Still connecting to "+platformTitle(s.platform.name)
	}
	health, err := c.Health(ctx)
	for try := 1; try < tries && err == nil && slices.ContainsFunc(health.Checks, connecting); try++ {
		timers.Sleep(ctx, time.Second)
		health, err = c.Health(ctx)
	}
	for _, check := range health.Checks {
		if isProblem(check) || connecting(check) {
			s.say("warning: %s", describeCheck(check))
		}
	}
	return err
}

func (s *setup) probe(ctx context.Context) (*client.Client, client.Health, error) {
	c, err := s.connect()
	if err != nil {
		return nil, client.Health{}, err
	}
	health, err := c.Health(ctx)
	return c, health, err
}

// serves reports whether a gateway has working tokens for the platform, and for
// the very bot that was saved, if one was.
func (s *setup) serves(health client.Health) bool {
	sameBot := s.bot == ""
	for _, check := range health.Checks {
		sameBot = sameBot || check.Text == s.bot
		if isProblem(check) && slices.ContainsFunc(s.platform.secrets, func(secret setupSecret) bool { return secret.blames(check.Fix) }) {
			return false
		}
	}
	return sameBot && slices.Contains(health.Platforms, s.platform.name)
}

func (s *setup) withOwnGateway(ctx context.Context, use gatewayUse) error {
	settings, err := s.loadSettings(ctx, "")
	if err != nil {
		return err
	}
	g, err := inprocess.Start(ctx, settings)
	if err != nil {
		return err
	}
	s.say("no gateway is running, so one runs here until this is done")
	err = use(ctx, g.Client, true)

	flushing, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushPatience)
	defer cancel()
	if g.Flush(flushing) != nil {
		s.say("some posts have not reached the chat; `coord serve` will send them")
	}
	if stopErr := g.Stop(); stopErr != nil {
		return stopErr
	}
	return err
}
