package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/gate"
	"github.com/coordigent/coordigent/internal/timers"
)

func (a *app) pairCommand() *cobra.Command {
	var noWait bool
	cmd := &cobra.Command{
		Use:   "pair [NAME]",
		Short: "Link a chat account to a person, with a one-time code",
		Long: `Make a one-time code, and wait until someone sends it to the bot. Their chat
account is then yours, or NAME's. The admin can name someone new, or anybody who
has neither an account nor a login yet. With COORD_DECIDE_FROM=chat, you then
confirm the account in your own chat.

Whoever has the code can decide as that person, so pass it on privately.

With --json, one line gives the code at once, and a second gives the account
once it is used. The exit status is 75 if the code expires first.`,
		Example: `coord pair
coord pair bob --no-wait`,
		Args: takes(0, 1),
		RunE: a.calling(func(ctx context.Context, c *client.Client, args []string) error {
			ctx, stop := interruptible(ctx)
			defer stop()
			pairing, err := c.CreatePairing(ctx, client.NewPairing{Person: strings.Join(args, "")})
			if err != nil {
				return err
			}
			if err := a.printPairing(pairing); err != nil || noWait {
				return err
			}
			if pairing, err = a.awaitPairing(ctx, c, pairing); err != nil {
				return err
			}
			return a.result(pairing, func() { a.print("Paired: %s is %s.", pairing.Account, pairing.Person) })
		}),
	}
	cmd.Flags().BoolVar(&noWait, "no-wait", false, "print the code, and do not wait for its use")
	return cmd
}

func (a *app) printPairing(pairing client.Pairing) error {
	return a.result(pairing, func() {
		a.print("To pair %s, use this code once, within %s: %s", pairing.Person, span(time.Until(pairing.ExpiresAt).Round(time.Minute)), pairing.Code)
		for _, invitation := range pairing.Invitations {
			a.print("\nIn %s:", platformTitle(invitation.Platform))
			if invitation.Link == "" {
				a.print("  send the bot     %s", invitation.Command)
				continue
			}
			a.print("  open             %s", invitation.Link)
			a.print("  or send the bot  %s", invitation.Command)
		}
		a.print("")
	})
}

func platformTitle(name string) string { return strings.ToUpper(name[:1]) + name[1:] }

// awaitPairing returns a pairing once its code is used. It rides out a restart of
// the gateway.
func (a *app) awaitPairing(ctx context.Context, c *client.Client, pairing client.Pairing) (client.Pairing, error) {
	a.say("waiting for the code to reach the bot")
	for down := false; ; {
		left := time.Until(pairing.ExpiresAt)
		now, err := c.WaitPairing(ctx, pairing.ID, min(max(left, time.Second), 30*time.Second))
		switch {
		case err == nil && now.Account != "":
			return now, nil
		case err == nil && now.ChangeID != "":
			change := client.PeopleChange{ID: now.ChangeID, Status: client.ChangePending, ExpiresAt: now.ExpiresAt}
			if _, err := a.awaitChange(ctx, change, func() (client.PeopleChange, error) { return c.WaitPeopleChange(ctx, change.ID, 30*time.Second) }); err != nil {
				return pairing, err
			}
			return c.WaitPairing(ctx, pairing.ID, 0)
		case ctx.Err() != nil:
			return pairing, fmt.Errorf("%w; the code works until %s", gate.ErrInterrupted, clock(pairing.ExpiresAt))
		case errors.Is(err, client.ErrUnavailable) && left > 0:
			if !down {
				a.say("%v; still trying", err)
			}
			timers.Sleep(ctx, 500*time.Millisecond)
		case err != nil:
			return pairing, err
		case time.Now().After(pairing.ExpiresAt):
			a.say("the code has expired unused; run the command again for a new one")
			return pairing, exit(exitNoDecision)
		}
		down = err != nil
	}
}
