package cli

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/coordigent/coordigent/client"
	"github.com/coordigent/coordigent/internal/safetext"
	"github.com/coordigent/coordigent/internal/tui"
)

const liveHelp = `Park an agent until a person approves, and let agents and people talk.

With no command, coord shows the live view: pending approvals, agents and messages.
Press ? there for its keys. Piped, or with --json, it prints the same once.`

// summaryMessages is how many of the latest messages a summary has.
const summaryMessages = 10

// live is coord with no command.
func (a *app) live(ctx context.Context, c *client.Client, _ []string) (err error) {
	if a.json || !isTerminal(a.stdin) || !isTerminal(a.stdout) || a.getenv("TERM") == "dumb" {
		err = a.summary(ctx, c)
	} else {
		err = tui.Run(ctx, c, tui.Terminal{In: a.stdin, Out: a.stdout, Environ: a.environ, NoColor: a.getenv("NO_COLOR") != ""})
	}
	if errors.Is(err, client.ErrUnavailable) {
		a.say("the live view needs a gateway; `coord demo` is a tour without one, and `coord --help` lists the commands")
	}
	return err
}

func (a *app) summary(ctx context.Context, c *client.Client) error {
	now, err := tui.Load(ctx, c)
	if err != nil {
		return err
	}
	return a.result(now, func() {
		a.print("APPROVALS")
		if len(now.Approvals) == 0 {
			a.print("None pending.")
		}
		for i, r := range now.Approvals {
			if i > 0 {
				a.print("")
			}
			a.fields("Request", r.ID+", "+span(time.Until(r.ExpiresAt))+" left", "From", r.Namespace+"/"+r.Agent,
				"Title", safetext.Exact(r.Title), "Action", safetext.Exact(r.Action))
		}
		section(a, "AGENTS", now.Agents, "None yet. Run `coord init` in a repository, then start your coding agent.", "NAME\tSTATE\tMAIL\tTASK",
			func(agent client.Agent) []string {
				return []string{agent.Namespace + "/" + agent.Name, state(agent), mail(agent), cmp.Or(agent.Task, agent.Branch)}
			})
		section(a, "MESSAGES", now.Messages[:min(len(now.Messages), summaryMessages)], "None yet. `coord msg AGENT TEXT` sends one.", "SENT\tFROM\tTO\tTEXT",
			func(m client.Message) []string {
				return []string{clock(m.SentAt), sender(m.Stub), recipients(m, true), m.Text}
			})
	})
}

// section is a table under a title. That it is empty is part of the result.
func section[T any](a *app, title string, items []T, empty, header string, row func(T) []string) {
	a.print("\n%s", title)
	if len(items) == 0 {
		a.print("%s", empty)
		return
	}
	table(a, items, empty, header, row)
}
