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

const confirmHelp = `

With COORD_DECIDE_FROM=chat, it waits until you confirm in your private chat with
the bot. The exit status is then 77 if you refuse, and 75 if that expires.`

func (a *app) peopleCommand() *cobra.Command {
	return group("people", "Add, list and remove people",
		&cobra.Command{
			Use: "add NAME [ACCOUNT...]", Short: "Add a person (admin only)",
			Long:    "Add a person, with any chat accounts, by the platform's id." + confirmHelp,
			Example: "coord people add carol slack:U03 telegram:333", Args: takes(1, -1),
			RunE: a.calling(func(ctx context.Context, c *client.Client, args []string) error {
				next := "They can now run `coord login`."
				if len(args) == 1 {
					next = "Let them in with `coord pair NAME`, or `coord token --person NAME`."
				}
				change, err := c.AddPerson(ctx, client.NewPerson{Name: args[0], Accounts: args[1:]})
				if err != nil {
					return err
				}
				return a.finishChange(ctx, c, change, "Added "+change.Person+". "+next)
			}),
		},
		&cobra.Command{
			Use: "list", Short: "List people", Args: takes(0, 0),
			RunE: a.calling(func(ctx context.Context, c *client.Client, _ []string) error {
				list, err := c.People(ctx)
				if err != nil {
					return err
				}
				return a.result(list.Items, func() {
					table(a, list.Items, "there is nobody", "NAME\tADMIN\tHAS LOGGED IN\tFROM\tACCOUNTS", func(p client.Person) []string {
						return []string{p.Name, yesOrBlank(p.Admin), yesOrBlank(p.LoggedIn), p.Source, strings.Join(p.Accounts, " ")}
					})
				})
			}),
		},
		&cobra.Command{
			Use: "remove NAME", Short: "Remove a person, with their tokens, agents and tasks (admin only)",
			Long:    "Remove a person, with their tokens, agents and tasks. A restart does not bring them\nback, even if COORD_PEOPLE lists them." + confirmHelp,
			Example: "coord people remove carol", Args: takes(1, 1),
			RunE: a.calling(func(ctx context.Context, c *client.Client, args []string) error {
				change, err := c.RemovePerson(ctx, args[0])
				if err != nil {
					return err
				}
				return a.finishChange(ctx, c, change,
					"Removed "+change.Person+", with their tokens, agents and tasks. Take them out of any setting or policy that names them.")
			}),
		},
	)
}

func yesOrBlank(b bool) string {
	if b {
		return "yes"
	}
	return ""
}

func (a *app) finishChange(ctx context.Context, c *client.Client, change client.PeopleChange, done string) error {
	ctx, stop := interruptible(ctx)
	defer stop()
	final, err := a.awaitChange(ctx, change, func() (client.PeopleChange, error) { return c.WaitPeopleChange(ctx, change.ID, 30*time.Second) })
	if err != nil {
		return err
	}
	return a.result(final, func() { a.print("%s", done) })
}

// awaitChange returns a change once it is done. It rides out a restart of the gateway.
func (a *app) awaitChange(ctx context.Context, change client.PeopleChange, look func() (client.PeopleChange, error)) (client.PeopleChange, error) {
	if change.Status == client.ChangePending {
		a.say("waiting for you to confirm in chat")
	}
	for change.Status == client.ChangePending {
		if !timers.Sleep(ctx, 300*time.Millisecond) {
			return change, fmt.Errorf("%w; refuse it in chat, or let it expire at %s", gate.ErrInterrupted, clock(change.ExpiresAt))
		}
		switch now, err := look(); {
		case err == nil:
			change = now
		case ctx.Err() == nil && (!errors.Is(err, client.ErrUnavailable) || time.Now().After(change.ExpiresAt)):
			return change, err
		}
	}
	switch change.Status {
	case client.ChangeDone:
		return change, nil
	case client.ChangeRefused:
		a.say("it was refused in chat, and nothing was changed")
		return change, exit(exitDenied)
	}
	a.say("it has expired unconfirmed; run the command again")
	return change, exit(exitNoDecision)
}
